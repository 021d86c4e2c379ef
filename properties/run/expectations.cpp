#include "properties/run/expectations.hpp"

#include <fmt/core.h>

#include "fixtures/core/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/run/shrinker.hpp"

namespace assay::properties {

bool Expectations::cover(const Signature& failure) const {
  return std::any_of(signatures.begin(), signatures.end(),
                     [&](const Signature& known) { return known.covers(failure); });
}

std::vector<Case> read_expectations(const std::filesystem::path& path) {
  std::vector<Case> lines = read_case_file(path);
  for (const Case& line : lines) {
    if (!line.fails)
      throw fixtures::BadInput(
          fmt::format("{}: an expected failure needs fails=LAW: {}", path.string(), to_line(line)));
  }
  return lines;
}

Expectations try_expectations(const std::vector<Case>& lines, const Selection& selection,
                              const WorkerSettings& settings) {
  Expectations expectations;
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
      expectations.signatures.push_back(runner.signature_of(line, law, [] { return false; }));
    }
  }
  return expectations;
}

}  // namespace assay::properties
