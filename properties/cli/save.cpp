#include <fmt/core.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/case_file.hpp"
#include "properties/cli/commands.hpp"
#include "properties/cli/sources.hpp"
#include "properties/report/output.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

std::filesystem::path destination_of(const SaveOptions& options, const Sources& sources,
                                     const Catalogue& catalogue) {
  if (!options.to.empty()) return options.to;
  bool is_the_library = true;
  sources.for_each_case(catalogue, [&](const Case&, const std::optional<Record>& record) {
    is_the_library =
        is_the_library && options.subject.value_or(record ? record->subject : "assay") == "assay";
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

std::string line_for(Case test, const std::optional<Record>& record, bool is_expected) {
  if (!is_expected) {
    test.fails.reset();
  } else if (record) {
    test.fails = parse_law(record->law);
  } else if (!test.fails) {
    throw BadInput("--expected needs a failure record, or a line with fails=LAW");
  }
  return to_line(test);
}

}  // namespace

int save_command(const SaveOptions& options) {
  const Catalogue catalogue = options.subject ? choose_subject(options).catalogue() : Catalogue();
  const Sources sources(options.sources);
  sources.validate(catalogue);
  const std::filesystem::path file = destination_of(options, sources, catalogue);
  const std::string old_text = exists(file) ? fixtures::read_file(file) : "";
  std::set<std::string> lines;
  for_each_case_in(old_text, file.string(), catalogue,
                   [&](const Case& test) { lines.insert(to_line(test)); });

  std::string added = old_text.empty() || old_text.ends_with('\n') ? "" : "\n";
  int saved = 0;
  int present = 0;
  sources.for_each_case(catalogue, [&](const Case& test, const std::optional<Record>& record) {
    const std::string line = line_for(test, record, options.expected);
    const bool is_new = lines.insert(line).second;
    ++(is_new ? saved : present);
    if (!is_new) return;
    if (record)
      added += printable(fmt::format("# On {}: {}", record->device, record->detail)) + "\n";
    added += line + "\n";
  });
  if (saved > 0) fixtures::append_to_file(file, added);
  if (options.json) {
    fmt::print(
        "{}", json_text({{"version", results_version}, {"file", file.string()}, {"saved", saved}}));
  } else {
    fmt::print("{}: {} saved, {} there already\n", printable(file.string()), saved, present);
  }
  return all_passed;
}

}  // namespace assay::properties
