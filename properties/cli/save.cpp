#include <fmt/core.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/line.hpp"
#include "properties/cli/sources.hpp"
#include "properties/report/output.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

std::filesystem::path destination_of(const SaveOptions& options,
                                     const std::vector<SourcedCase>& cases) {
  if (!options.to.empty()) return options.to;
  const bool is_the_library = std::all_of(cases.begin(), cases.end(), [&](const SourcedCase& each) {
    return options.subject.value_or(each.record ? each.record->subject : "assay") == "assay";
  });
  for (auto folder = std::filesystem::current_path();
       is_the_library && !options.expected && folder.has_relative_path();
       folder = folder.parent_path()) {
    if (auto file = folder / "fixtures/regressions/found.cases"; exists(file)) return file;
  }
  throw BadInput(
      "name the file with --to: only the library's regressions, in its checkout, have a place of "
      "their own");
}

std::string line_for(SourcedCase sourced, bool is_expected) {
  if (!is_expected) {
    sourced.test.fails.reset();
  } else if (sourced.record) {
    sourced.test.fails = parse_law(sourced.record->law);
  } else if (!sourced.test.fails) {
    throw BadInput("--expected needs a failure record, or a line with fails=LAW");
  }
  return to_line(sourced.test);
}

}  // namespace

int save_command(const SaveOptions& options) {
  if (options.subject)
    choose_subject(options, *options.subject);  // for the operations that it defines
  const std::vector<SourcedCase> cases = Sources(options.sources).cases();
  const std::filesystem::path file = destination_of(options, cases);
  const std::string old_text = exists(file) ? fixtures::read_file(file) : "";
  std::set<std::string> lines;
  for (const Case& test : parse_cases(old_text, file.string())) lines.insert(to_line(test));

  std::string added = old_text.empty() || old_text.ends_with('\n') ? "" : "\n";
  int saved = 0;
  for (const SourcedCase& each : cases) {
    const std::string line = line_for(each, options.expected);
    if (!lines.insert(line).second) continue;
    if (each.record)
      added +=
          printable(fmt::format("# On {}: {}", each.record->device, each.record->detail)) + "\n";
    added += line + "\n";
    ++saved;
  }
  if (saved > 0) fixtures::append_to_file(file, added);
  if (options.json) {
    fmt::print(
        "{}", json_text({{"version", results_version}, {"file", file.string()}, {"saved", saved}}));
  } else {
    fmt::print("{}: {} saved, {} there already\n", printable(file.string()), saved,
               std::ssize(cases) - saved);
  }
  return all_passed;
}

}  // namespace assay::properties
