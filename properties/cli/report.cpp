#include <fmt/format.h>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/text.hpp"
#include "properties/cli/commands.hpp"
#include "properties/report/merged.hpp"
#include "properties/report/summary.hpp"

namespace assay::properties {
namespace {

void print_group(std::FILE* stream, const Group& group) {
  fmt::print(stream, "{}: {}\n", printable(group.title()), group.summary_of(group.totals()));
  for (const ReportedFailure& failure : group.failures)
    fmt::print(stream, "  FAILED law {}: {}\n", printable(failure.record.law), failure.replay());
  for (const std::string& line : group.unexpected_passes)
    fmt::print(stream, "  UNEXPECTED PASS: {}\n", printable(line));
  fmt::print(stream, "{}", shortfalls(group.gaps, group.caveats));
}

}  // namespace

int report_command(const ReportOptions& options) {
  const Merged merged = merge_results(options.folders);
  for (const std::string& cause : merged.unreadable)
    fmt::print(stderr, "Left out: {}\n", printable(cause));
  if (merged.groups.empty()) {
    throw fixtures::BadInput(
        fmt::format("there are no results in {}; `assay check --out DIR` writes them",
                    fmt::join(options.folders, " ")));
  }
  // Before the files, so that a full disk hides no failure.
  std::FILE* const text = options.json ? stderr : stdout;
  for (const Group& group : merged.groups) print_group(text, group);

  std::filesystem::path page = options.out;
  if (std::error_code ignored;
      is_directory(page, ignored) || (!page.has_filename() && create_directories(page, ignored)))
    page /= "report.html";
  fixtures::replace_file(page, html_report(merged));
  if (!options.junit.empty()) fixtures::replace_file(options.junit, junit_report(merged));

  fmt::print(text, "Wrote {}\n", printable(page.string()));
  if (options.json) fmt::print("{}", json_text(json_report(merged)));
  if (merged.has_failures()) return failure_found;
  return !merged.unreadable.empty() ? bad_usage : merged.has_gaps() ? could_not_run : all_passed;
}

}  // namespace assay::properties
