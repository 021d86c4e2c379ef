#include <fmt/format.h>

#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/stopwatch.hpp"
#include "fixtures/system/text.hpp"
#include "properties/campaign/shrinker.hpp"
#include "properties/case/line.hpp"
#include "properties/cli/commands.hpp"
#include "properties/cli/sources.hpp"
#include "properties/report/output.hpp"
#include "properties/worker/source_lines.hpp"

namespace assay::properties {
namespace {

void print_values(const char* label, const std::vector<reference::Bits>& values,
                  const Problem& problem) {
  if (values.empty()) return;
  fmt::print("  {:<7}", label);
  for (const reference::Bits bits : values)
    fmt::print(" {}", number_text(decode(problem.output_dtype, bits), problem.output_dtype));
  fmt::print("{}\n", problem.output.count() > shown_outputs ? " ..." : "");
}

void print_outcome(const Case& test, const Outcome& outcome) {
  fmt::print("{:<9} {}\n", name_of(outcome.verdict), to_line(test));
  print_values("got:", outcome.got, resolve(test));
  print_values("want:", outcome.want, resolve(test));
  if (outcome.verdict != Verdict::fail && !outcome.detail.empty())
    fmt::print("  {}\n", printable(outcome.detail));
  if (!outcome.warning.empty()) fmt::print("  warning: {}\n", printable(outcome.warning));
  if (!outcome.let_through.detail.empty())
    fmt::print("  only by its allowances: {}\n", outcome.let_through.detail);
}

void print_comparison(const Record& record, const Outcome& outcome, const ChosenSubject& chosen) {
  fmt::print("{}\n", printable(fmt::format("  record: on {}, law {}: {}", record.device, record.law,
                                           record.detail)));
  if (!record.got.empty()) fmt::print("  then:   {}\n", printable(record.got));
  if (outcome.verdict == Verdict::fail) {
    fmt::print("  The failure reproduces{}.\n",
               name_of(outcome.law) == record.law
                   ? ""
                   : fmt::format(", under the law {}", name_of(outcome.law)));
    return;
  }
  fmt::print("  The failure DOES NOT REPRODUCE here: {}.\n",
             outcome.verdict == Verdict::pass ? "the case passes" : "the case could not be run");
  if (const std::string& release = chosen.declaration.release;
      !record.release.empty() && release != record.release) {
    fmt::print("  The subject was version {}, and is {} here.\n", printable(record.release),
               printable(release));
  }
  if (record.options != chosen.options) {
    fmt::print("  The record was made with {}.\n",
               record.options.empty() ? "none of --arch, --strict, -D and -I"
                                      : printable(fmt::to_string(fmt::join(record.options, " "))));
  }
  if (record.backend == "gpu" && chosen.is_emulated())
    fmt::print(
        "  An emulator has neither a GPU's machine code nor its timing, so try a GPU too.\n");
}

Failure failure_of(const Case& test, const Outcome& outcome, const ChosenSubject& chosen,
                   bool shrinks) {
  Failure failure{test, 0, test, outcome.law, with_source_lines(outcome.detail)};
  failure.severity = outcome.severity;
  failure.notes = outcome.notes;
  if (!shrinks) return failure;
  const fixtures::Stopwatch stopwatch;
  return Shrinker(chosen.settings).shrink(failure, [&] {
    return stopwatch.seconds() > CheckOptions{}.shrink_seconds;
  });
}

// Prints the case's part of the text, or else returns its part of the JSON.
Json report_case(const Case& test, const std::optional<Record>& record, const Outcome& outcome,
                 const ChosenSubject& chosen, const ReplayOptions& options) {
  Json result{{"case", to_line(test)},
              {"verdict", name_of(outcome.verdict)},
              {"got", json_numbers(outcome.got, test.output_dtype())},
              {"want", json_numbers(outcome.want, test.output_dtype())},
              {"detail", outcome.detail},
              {"digest", fmt::format("{:016x}", outcome.digest)}};
  if (outcome.was_sampled) result["sampled"] = true;
  if (!outcome.warning.empty()) result["warning"] = outcome.warning;
  if (!outcome.let_through.detail.empty()) result["let_through"] = outcome.let_through.detail;
  if (!options.json) print_outcome(test, outcome);
  if (outcome.verdict == Verdict::fail) {
    const Failure failure = failure_of(test, outcome, chosen, options.shrink);
    result.update(
        {{"law", name_of(failure.law)}, {"detail", failure.detail}, {"notes", failure.notes}});
    if (options.shrink) result["shrunk"] = to_line(failure.shrunk);
    if (!options.json) fmt::print("{}", describe_failure(failure, chosen));
  }
  if (record) result["reproduced"] = outcome.verdict == Verdict::fail;
  if (record && !options.json) print_comparison(*record, outcome, chosen);
  return result;
}

}  // namespace

int replay_command(const ReplayOptions& options) {
  const Sources sources(options.sources);
  SubjectOptions named = options;
  named.subject = sources.subject(options.subject);
  ChosenSubject chosen =
      choose_subject(named, [&](const Catalogue& catalogue) { sources.validate(catalogue); });
  sources.validate(chosen.catalogue());
  chosen.settings.judging.record_outputs = true;
  fmt::print(options.json ? stderr : stdout, "Replaying on {}\n", chosen.description());

  fixtures::defer_interrupts();
  Worker worker(chosen.settings);
  std::optional<JsonListWriter> results;
  if (options.json) results.emplace(stdout, json_header(chosen), "results");
  VerdictCounts counts{};
  try {
    sources.for_each_case(chosen.catalogue(),
                          [&](const Case& test, const std::optional<Record>& record) {
                            std::fflush(stdout);
                            const Outcome outcome = worker.run(test);
                            ++counts[static_cast<std::size_t>(outcome.verdict)];
                            const Json result = report_case(test, record, outcome, chosen, options);
                            if (results) results->add(result);
                          });
  } catch (const fixtures::Interrupted&) {
    fmt::print(options.json ? stderr : stdout, "GAP: interrupted after {} cases\n",
               drawn_among(counts));
  }

  const auto [passed, failed, unsupported, skipped, expected] = counts;
  if (unsupported > 0)
    fmt::print(options.json ? stderr : stdout,
               "CAVEAT: cases that the subject does not claim, and that did not run: {}\n",
               unsupported);
  if (results) {
    results->close({{"complete", !fixtures::is_interrupted()}});
  } else {
    fmt::print("{}: {} passed, {} failed, {} skipped\n",
               chosen.is_emulated() ? "emulated" : name_of(chosen.settings.backend), passed, failed,
               unsupported + skipped);
  }
  if (failed > 0) return failure_found;
  return skipped > 0 || passed == 0 ? could_not_run : all_passed;
}

}  // namespace assay::properties
