#include "properties/judge/sample.hpp"

#include <fmt/core.h>

#include "fixtures/system/errors.hpp"
#include "properties/judge/costs.hpp"

namespace assay::properties {
namespace {

// A sample cannot see that no block writes an output. These are the signs that no right kernel has.
void check_for_lost_outputs(GuardedCall& prepared, const fixtures::SampleReport& sample,
                            Outcome& outcome) {
  const auto fail = [&](std::string detail) {
    outcome.apply(Law::written);
    Violation violation{Law::written, std::move(detail)};
    if (!outcome.warning.empty()) violation.notes = {outcome.warning};
    throw Violation(violation);
  };
  // An unsigned index wraps for the load and the store alike, so every value written is right.
  if (sample.has_stored_twice && !prepared.has_written_the_ends()) {
    fail(
        "an index wraps at 2^32: blocks far apart write the same outputs, and the grid's last "
        "blocks do not write the last one");
  }
  // With fewer outputs than blocks, the few that have work could be anywhere.
  if (sample.launch.was_idle && prepared.outputs_to_write() >= sample.launch.blocks) {
    fail(fmt::format(
        "none of {} blocks, from all over a grid of {}, touches an operand: a count may have "
        "wrapped",
        sample.launch.blocks_run, sample.launch.blocks));
  }
  for (const fixtures::LostTail& tail : sample.lost_tails) {
    if (const std::optional<std::string> loss = prepared.loss_in(tail)) fail(*loss);
  }
}

}  // namespace

void judge_sample(GuardedCall& prepared, const Problem& problem,
                  const fixtures::SampleReport& sample, Index instructions, bool explains,
                  Outcome& outcome) {
  outcome.was_sampled = true;
  const Index judged = sample.doubt == nullptr ? prepared.check_written(outcome, explains) : 0;
  outcome.apply(Law::untouched);
  prepared.check_untouched();
  if (sample.doubt == nullptr) check_for_lost_outputs(prepared, sample, outcome);
  const fixtures::SampledLaunch& launch = sample.launch;
  if (launch.blocks_run > 0 && (judged == 0 || !prepared.has_written_the_ends())) {
    const Index for_a_block = std::min<Index>(instructions / launch.blocks_run, 1 << 24);
    outcome.cost_of_whole =
        for_a_block * launch.blocks * cost_of_an_instruction + problem.count * cost_of_an_element;
  }
  if (judged == 0) {
    throw fixtures::CannotRun(fmt::format(
        "its sample was checked only for faults of memory: {}",
        sample.doubt != nullptr ? sample.doubt
                                : "the reference cannot judge what those blocks wrote"));
  }
  outcome.detail = fmt::format("sampled: {} of {} blocks ran, and {} outputs were judged",
                               launch.blocks_run, launch.blocks, judged);
}

}  // namespace assay::properties
