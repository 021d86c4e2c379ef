// Each ready signature passes a right kernel, and catches the same kernel with a flaw.
#include "properties/ready/ready.hpp"

#include "properties/tests/backends.hpp"

namespace assay::properties {
namespace {

class ReadySignatures : public OnBackend {
 protected:
  static WorkerSettings layers() {
    return settings_on(GetParam(), fixtures::module_directory() / "tests" / "layers");
  }

  static bool is_ready(const std::string& name) {
    return std::ranges::count(ready_signatures(), name, &ReadySignature::name) > 0;
  }
};

TEST_P(ReadySignatures, PassARightKernel) {
  Selection selection{.families = {Family::small}};
  for (const ReadySignature& ready : ready_signatures())
    selection.operations.emplace_back(ready.name);
  const Tally tally =
      run_campaign({.worker = layers(), .selection = selection, .seed = 1, .budget = {2000}});
  expect_no_failures(tally);
  EXPECT_EQ(tally.untried_claims(), std::vector<std::string>{});
  EXPECT_GT(tally.count(Verdict::pass), 1900);
}

TEST_P(ReadySignatures, CatchEveryPlantedFlaw) {
  constexpr Index most_cases = 100;
  Worker worker(layers());
  const Declaration subject = worker.greeting().declaration;
  int flaws = 0;
  for (const Claim& claim : subject.claims) {
    if (is_ready(claim.op)) continue;
    ++flaws;
    const Generator generator(subject, {.operations = {claim.op}, .families = {Family::small}}, 1);
    Outcome outcome;
    for (Index index = 0; index < most_cases && outcome.verdict != Verdict::fail; ++index)
      outcome = worker.run(generator.at(index));
    EXPECT_EQ(name_of(outcome.verdict), "fail") << claim.op;
    EXPECT_EQ(name_of(kind_of(outcome.law)), "exact") << claim.op << ": " << outcome.detail;
  }
  EXPECT_GE(flaws, 3 * std::ssize(ready_signatures()));
}

ASSAY_ON_BOTH_BACKENDS(ReadySignatures);

}  // namespace
}  // namespace assay::properties
