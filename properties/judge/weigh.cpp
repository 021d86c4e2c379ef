#include "properties/judge/weigh.hpp"

#include "fixtures/system/deadline.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/arithmetic_interface.hpp"
#include "properties/judge/evaluation.hpp"

namespace assay::properties {

Outcome weigh(const Declaration& declaration, const Case& test, const Problem& problem,
              const JudgeOptions& options) {
  constexpr unsigned most_seconds = 5;
  const Claim& claim = *declaration.claim_for(test);
  if (claim.evaluate == nullptr) return {};
  const fixtures::Deadline deadline(std::min(options.timeout_seconds, most_seconds),
                                    reference_hung);
  const Index before = steps_taken();
  Outcome outcome;
  try {
    evaluate(claim, PrecisionWords(claim.definition.precision), test, problem,
             patterns_for(test, problem), zeros_for(problem));
  } catch (const BrokenReference&) {
    outcome.verdict = Verdict::skipped;
  } catch (const Unsupported&) {
    outcome.verdict = Verdict::unsupported;
  }
  outcome.cost = steps_taken() - before;
  return outcome;
}

}  // namespace assay::properties
