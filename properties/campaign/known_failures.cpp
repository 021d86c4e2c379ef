#include "properties/campaign/known_failures.hpp"

#include <fmt/core.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "properties/campaign/shrinker.hpp"
#include "properties/case/case_file.hpp"

namespace assay::properties {

KnownFailures try_known_failures(const std::filesystem::path& file,
                                 const reference::Catalogue& catalogue, const Selection& selection,
                                 const WorkerSettings& settings) {
  KnownFailures known;
  Shrinker runner(settings);
  std::set<std::string> tried;
  for_each_case_in(file, catalogue, [&](const Case& test) {
    const std::string line = to_line(test);
    if (!test.fails)
      throw fixtures::BadInput(
          fmt::format("{}: an expected failure needs fails=LAW: {}", file.string(), line));
    const Law law = *test.fails;
    if (!allows(selection.operations, test.op->name) || !tried.insert(line).second) return;
    if (needs_the_emulator(law) && settings.backend != fixtures::Backend::emulator) {
      known.unconfirmed.emplace_back(line, "only the emulator applies its law");
      return;
    }
    const Outcome outcome = runner.run_until_it_fails(test);
    if (outcome.verdict == Verdict::pass) {
      known.unexpected_passes.push_back(line);
    } else if (outcome.verdict != Verdict::fail) {
      known.unconfirmed.emplace_back(line, outcome.detail);
    } else if (kind_of(outcome.law) != kind_of(law)) {
      known.unconfirmed.emplace_back(
          line, fmt::format("it breaks the law {} first", name_of(outcome.law)));
    } else {
      known.confirmed.push_back({test, runner.fingerprint_of(test, law, [] { return false; }),
                                 outcome.severity == Severity::slight && !outcome.remedy.empty()});
    }
  });
  return known;
}

}  // namespace assay::properties
