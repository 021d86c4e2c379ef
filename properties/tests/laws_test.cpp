// One test for each law on each back end. Every run applies all the laws; each has its own seed,
// draws from the families that bear on its law, and fails if that law was seldom applied.
#include "properties/tests/backends.hpp"

namespace assay::properties {
namespace {

constexpr Index cases_for_a_law = 4000;

std::vector<Family> families_for(Law law) {
  if (law == Law::plan) return {Family::plan};
  if (law == Law::refusal) return {Family::misuse};
  if (law == Law::bounds || law == Law::untouched) return {Family::small, Family::span};
  return {Family::small, Family::large, Family::span};
}

class LawTest : public testing::Test {
 public:
  LawTest(Backend backend, Law law) : backend_(backend), law_(law) {}

  void TestBody() override {
    if (const auto obstacle = obstacle_to(backend_); obstacle && backend_ == Backend::gpu)
      GTEST_SKIP() << *obstacle;
    const Tally tally = run_campaign({.worker = settings_on(backend_),
                                      .selection = {.families = families_for(law_)},
                                      .seed = static_cast<std::uint64_t>(law_),
                                      .cases = cases_for_a_law});
    expect_no_failures(tally);
    EXPECT_EQ(tally.count(Verdict::unsupported), 0);
    EXPECT_GT(tally.laws_applied[static_cast<std::size_t>(law_)], cases_for_a_law / 10);
  }

 private:
  Backend backend_;
  Law law_;
};

bool register_laws() {
  for (const Backend backend : {Backend::emulator, Backend::gpu}) {
    for (std::size_t place = 0; place < laws.size(); ++place) {
      const auto law = static_cast<Law>(place);
      // Only a case line gives `want`, and only the emulator sees inside a kernel.
      if (law == Law::want || (backend == Backend::gpu && law >= Law::launch)) continue;
      testing::RegisterTest(backend == Backend::gpu ? "Gpu/Law" : "Emulator/Law",
                            laws[place].name.data(), nullptr, nullptr, __FILE__, __LINE__,
                            [=]() -> LawTest* { return new LawTest(backend, law); });
    }
  }
  return true;
}

const bool are_registered = register_laws();

}  // namespace
}  // namespace assay::properties
