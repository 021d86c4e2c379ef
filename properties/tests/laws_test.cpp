// The library under every law, on generated cases.
#include "properties/contract/offers.hpp"
#include "properties/tests/backends.hpp"

namespace assay::properties {
namespace {

class Laws : public OnBackend {
 protected:
  // Fails if one of the laws was seldom applied.
  static void check(std::vector<Family> families, std::uint64_t seed, Index cases,
                    const std::vector<Law>& applied) {
    const Tally tally = run_campaign({.worker = settings_on(GetParam()),
                                      .selection = {.families = std::move(families)},
                                      .seed = seed,
                                      .budget = {cases},
                                      .jobs = 1});
    expect_no_failures(tally);
    // A norm whose sums overflow has no bound. Every other case must be judged.
    const auto unbounded = tally.objections.find("its reference bounds no output for these values");
    const Index unjudged = unbounded == tally.objections.end() ? 0 : unbounded->second;
    EXPECT_EQ(tally.executed() + unjudged, cases);
    EXPECT_LE(unjudged, cases / 10000);
    EXPECT_EQ(tally.untried_claims(), std::vector<std::string>{});
    for (const Law law : applied) {
      if (needs_the_emulator(law) && GetParam() != Backend::emulator) continue;
      // Only a thread that polls can deadlock, and the library polls only in compare-and-swap
      // loops.
      const Index one_in = law == Law::deadlock ? 100 : needs_the_emulator(law) ? 50 : 10;
      EXPECT_GT(tally.laws_applied[static_cast<std::size_t>(law)], cases / one_in) << name_of(law);
    }
  }

  static void check_real_memory(std::uint64_t seed) {
    using enum Law;
    check({Family::small, Family::large, Family::span}, seed, 32000,
          {status, exact, bound, written, untouched, repeatable, crash, hang, launch, bounds,
           alignment, uninitialised, race, barrier, warp_mask, deadlock});
  }
};

TEST_P(Laws, HoldOfPlans) { check({Family::plan}, 0, 4000, {Law::plan}); }
TEST_P(Laws, HoldOfInvalidCalls) { check({Family::misuse}, 2, 4000, {Law::refusal}); }
TEST_P(Laws, HoldOfValidCalls) { check_real_memory(1); }
TEST_P(Laws, HoldOfValidCallsOnAnotherSeed) { check_real_memory(3); }

TEST_P(Laws, AreClaimedForEveryCallThatTheLibraryHasReleased) {
  const Declaration library = Worker(settings_on(GetParam())).greeting().declaration;
  EXPECT_FALSE(library.claims_are_offers);
  for (const Claim& offer : offers_to("").claims)
    EXPECT_NE(library.find_claim(offer.op, offer.dtype, offer.output), nullptr) << offer.name();
  for (const reference::SharedOperation& op : reference::built_in_operations()) {
    for (const DType dtype : reference::all_dtypes)
      EXPECT_EQ(library.find_claim(op->name, dtype, op->default_output(dtype)) != nullptr,
                op->dtypes.has(dtype))
          << op->name << " " << name_of(dtype);
  }
}

ASSAY_ON_BOTH_BACKENDS(Laws);

}  // namespace
}  // namespace assay::properties
