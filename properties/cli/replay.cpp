#include <fmt/format.h>

#include "fixtures/system/stopwatch.hpp"
#include "fixtures/system/text.hpp"
#include "properties/campaign/shrinker.hpp"
#include "properties/case/line.hpp"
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
  if (record.backend == "gpu" && chosen.is_emulated())
    fmt::print(
        "  The emulator runs neither nvcc's code nor the hardware's maths, so try a GPU too.\n");
}

Failure failure_of(const Case& test, const Outcome& outcome, const ChosenSubject& chosen,
                   bool shrinks) {
  Failure failure{test, 0, test, outcome.law, with_source_lines(outcome.detail)};
  if (!shrinks) return failure;
  const fixtures::Stopwatch stopwatch;
  return Shrinker(chosen.settings).shrink(failure, [&] {
    return stopwatch.seconds() > CheckOptions{}.shrink_seconds;
  });
}

}  // namespace

int replay_command(const ReplayOptions& options) {
  const Sources sources(options.sources);
  const std::string subject = sources.subject(options.subject);
  // Bad input is named even where nothing can run, unless it takes the subject to read it.
  if (fixtures::is_a_name(subject)) static_cast<void>(sources.cases());
  ChosenSubject chosen = choose_subject(options, subject);
  const std::vector<SourcedCase> cases = sources.cases();
  chosen.settings.judging.record_outputs = true;
  fmt::print(options.json ? stderr : stdout, "Replaying on {}\n", chosen.description());

  Worker worker(chosen.settings);
  Json document = json_header(chosen);
  VerdictCounts counts{};
  for (const auto& [test, record] : cases) {
    std::fflush(stdout);
    const Outcome outcome = worker.run(test);
    const DType output = resolve(test).output_dtype;
    ++counts[static_cast<std::size_t>(outcome.verdict)];
    Json result{{"case", to_line(test)},
                {"verdict", name_of(outcome.verdict)},
                {"got", json_numbers(outcome.got, output)},
                {"want", json_numbers(outcome.want, output)},
                {"detail", outcome.detail},
                {"digest", fmt::format("{:016x}", outcome.digest)}};
    if (!options.json) print_outcome(test, outcome);
    if (outcome.verdict == Verdict::fail) {
      const Failure failure = failure_of(test, outcome, chosen, options.shrink);
      result.update({{"law", name_of(failure.law)}, {"detail", failure.detail}});
      if (options.shrink) result["shrunk"] = to_line(failure.shrunk);
      if (!options.json) fmt::print("{}", describe_failure(failure, chosen));
    }
    if (record) result["reproduced"] = outcome.verdict == Verdict::fail;
    if (record && !options.json) print_comparison(*record, outcome, chosen);
    document["results"].push_back(result);
  }

  const auto [passed, failed, unsupported, skipped, expected] = counts;
  if (options.json) {
    fmt::print("{}", json_text(document));
  } else {
    fmt::print("{}: {} passed, {} failed, {} skipped\n",
               chosen.is_emulated() ? "emulated" : name_of(chosen.settings.backend), passed, failed,
               unsupported + skipped);
  }
  if (failed > 0) return failure_found;
  return skipped > 0 || passed == 0 ? could_not_run : all_passed;
}

}  // namespace assay::properties
