#include "properties/campaign/known_failures.hpp"

#include <fmt/core.h>

#include "fixtures/system/errors.hpp"
#include "properties/campaign/shrinker.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {

bool KnownFailures::cover(const Fingerprint& failure) const {
  return std::any_of(fingerprints.begin(), fingerprints.end(),
                     [&](const Fingerprint& known) { return known.covers(failure); });
}

std::vector<Case> read_known_failures(const std::filesystem::path& path) {
  std::vector<Case> lines = read_case_file(path);
  for (const Case& line : lines) {
    if (!line.fails)
      throw fixtures::BadInput(
          fmt::format("{}: an expected failure needs fails=LAW: {}", path.string(), to_line(line)));
  }
  return lines;
}

KnownFailures try_known_failures(const std::vector<Case>& lines, const Selection& selection,
                                 const WorkerSettings& settings) {
  KnownFailures expectations;
  Shrinker runner(settings);
  for (const Case& line : lines) {
    const Law law = line.fails.value_or(Law::exact);
    if (!allows(selection.operations, line.op)) continue;
    if (needs_the_emulator(law) && settings.backend != fixtures::Backend::emulator) {
      expectations.untried.emplace_back(line, "only the emulator applies its law");
      continue;
    }
    const Outcome outcome = runner.run_until_it_fails(line);
    if (outcome.verdict == Verdict::pass) {
      expectations.unexpected_passes.push_back(line);
    } else if (outcome.verdict != Verdict::fail) {
      expectations.untried.emplace_back(line, outcome.detail);
    } else if (kind_of(outcome.law) != kind_of(law)) {
      expectations.untried.emplace_back(
          line, fmt::format("it breaks the law {} first", name_of(outcome.law)));
    } else {
      expectations.fingerprints.push_back(runner.fingerprint_of(line, law, [] { return false; }));
    }
  }
  return expectations;
}

}  // namespace assay::properties
