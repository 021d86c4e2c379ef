#include <fmt/format.h>

#include "fixtures/core/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/case/problem.hpp"
#include "properties/command/output.hpp"
#include "properties/run/worker.hpp"

namespace assay::properties {
namespace {

// Arguments that are neither a file nor a whole line are the words of one unquoted line.
std::vector<Case> cases_from(const std::vector<std::string>& sources) {
  std::vector<Case> cases;
  std::string words;
  for (const std::string& source : sources) {
    std::error_code ignored;
    if (source.find('=') == std::string::npos || std::filesystem::exists(source, ignored)) {
      for (Case& test : read_case_file(source)) cases.push_back(std::move(test));
    } else if (source.find_first_of(" \t") != std::string::npos) {
      cases.push_back(parse_line(source));
    } else {
      words += source + " ";
    }
  }
  if (!words.empty()) cases.push_back(parse_line(words));
  if (cases.empty())
    throw fixtures::BadInput(fmt::format("there is no case in {}", fmt::join(sources, " ")));
  return cases;
}

Json values_json(const std::vector<reference::Bits>& values, DType dtype) {
  Json list = Json::array();
  for (const reference::Bits bits : values) list.push_back(json_number(decode(dtype, bits), dtype));
  return list;
}

void print_values(const char* label, const std::vector<reference::Bits>& values,
                  const Problem& problem) {
  if (values.empty()) return;
  fmt::print("  {:<7}", label);
  for (const reference::Bits bits : values)
    fmt::print(" {}", number_text(decode(problem.output_dtype, bits), problem.output_dtype));
  fmt::print("{}\n", problem.output.count() > shown_outputs ? " ..." : "");
}

}  // namespace

int replay_command(const ReplayOptions& options) {
  const std::vector<Case> cases = cases_from(options.sources);
  Placement placement = place(options);
  placement.settings.judging.record_outputs = true;
  fmt::print(options.json ? stderr : stdout, "Replaying on {}\n", placement.description());

  Worker worker(placement.settings);
  Json document = json_header(placement);
  std::array<int, verdict_names.size()> counts{};
  for (const Case& test : cases) {
    std::fflush(stdout);
    const Outcome outcome = worker.run(test);
    const Problem problem = resolve(test);
    ++counts[static_cast<std::size_t>(outcome.verdict)];
    Json result{{"case", to_line(test)},
                {"verdict", name_of(outcome.verdict)},
                {"got", values_json(outcome.got, problem.output_dtype)},
                {"want", values_json(outcome.want, problem.output_dtype)},
                {"detail", outcome.detail},
                {"digest", fmt::format("{:016x}", outcome.digest)}};
    if (!options.json) {
      fmt::print("{:<9} {}\n", name_of(outcome.verdict), to_line(test));
      print_values("got:", outcome.got, problem);
      print_values("want:", outcome.want, problem);
      if (outcome.verdict != Verdict::fail && !outcome.detail.empty())
        fmt::print("  {}\n", outcome.detail);
    }
    if (outcome.verdict == Verdict::fail) {
      const Failure failure =
          shrink_failure(placement.settings, {test, 0, test, outcome.law, outcome.detail},
                         options.shrink ? CheckOptions{}.shrink_seconds : 0);
      result.update({{"law", name_of(failure.law)}, {"detail", failure.detail}});
      if (options.shrink) result["shrunk"] = to_line(failure.shrunk);
      if (!options.json) fmt::print("{}", describe_failure(failure, placement));
    }
    document["results"].push_back(result);
  }

  const auto [passed, failed, unsupported, skipped] = counts;
  if (options.json) {
    fmt::print("{}", json_text(document));
  } else {
    fmt::print("{}: {} passed, {} failed, {} skipped\n",
               placement.is_emulated() ? "emulated" : "gpu", passed, failed, unsupported + skipped);
  }
  if (failed > 0) return failure_found;
  return skipped > 0 || passed == 0 ? could_not_run : all_passed;
}

}  // namespace assay::properties
