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

struct Addition {
  std::filesystem::path file;
  std::string text{};
  int saved = 0;
  int present = 0;
};

std::filesystem::path destination_of(const SaveOptions& options, const Sources& sources) {
  if (!options.to.empty()) return options.to;
  const bool is_the_library =
      options.subject ? *options.subject == "assay" : sources.are_of_the_library();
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

Addition addition_for(const SaveOptions& options, const Sources& sources,
                      const Catalogue& catalogue) {
  sources.validate(catalogue);
  Addition addition{destination_of(options, sources)};
  const std::string old_text = exists(addition.file) ? fixtures::read_file(addition.file) : "";
  std::set<std::string> lines;
  for_each_case_in(old_text, addition.file.string(), catalogue,
                   [&](const Case& test) { lines.insert(to_line(test)); });

  if (!old_text.empty() && !old_text.ends_with('\n')) addition.text += '\n';
  sources.for_each_case(catalogue, [&](const Case& test, const std::optional<Record>& record) {
    const std::string line = line_for(test, record, options.expected);
    const bool is_new = lines.insert(line).second;
    ++(is_new ? addition.saved : addition.present);
    if (!is_new) return;
    if (record)
      addition.text += printable(fmt::format("# On {}: {}", record->device, record->detail)) + "\n";
    addition.text += line + "\n";
  });
  return addition;
}

// Unless it is named, the library is loaded only for the operations that it defines itself, such as
// the norms. So the others can be saved where nothing can run.
Addition addition_for(const SaveOptions& options, const Sources& sources) {
  const auto read_with = [&](const Catalogue& catalogue) {
    return addition_for(options, sources, catalogue);
  };
  if (!options.subject) {
    try {
      return read_with({});
    } catch (const BadInput&) {
      if (!sources.are_of_the_library()) throw;
    }
  }
  return read_with(choose_subject(options, read_with).catalogue());
}

}  // namespace

int save_command(const SaveOptions& options) {
  const auto [file, text, saved, present] = addition_for(options, Sources(options.sources));
  if (saved > 0) fixtures::append_to_file(file, text);
  if (options.json) {
    fmt::print(
        "{}", json_text({{"version", results_version}, {"file", file.string()}, {"saved", saved}}));
  } else {
    fmt::print("{}: {} saved, {} there already\n", printable(file.string()), saved, present);
  }
  return all_passed;
}

}  // namespace assay::properties
