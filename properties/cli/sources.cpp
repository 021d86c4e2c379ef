#include "properties/cli/sources.hpp"

#include <fmt/format.h>

#include <set>

#include "fixtures/loader/loaded_subject.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/case_file.hpp"

namespace assay::properties {

using fixtures::BadInput;

// Arguments that are neither a file nor a whole line are the words of one unquoted line.
Sources::Sources(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {
  std::string words;
  for (const std::string& argument : arguments_) {
    std::error_code ignored;
    if (argument.find('=') == std::string::npos || std::filesystem::exists(argument, ignored)) {
      add_file(argument);
    } else if (argument.find_first_of(" \t") != std::string::npos) {
      sources_.push_back({"", argument});
    } else {
      words += argument + " ";
    }
  }
  if (!words.empty()) sources_.push_back({"", words});
}

void Sources::add_file(const std::string& file) {
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    std::string start;
    fixtures::read_blocks(file, [&](std::string_view block) {
      if (start.empty()) start = block;
    });
    if (!looks_like_json(start)) return sources_.push_back({file, std::nullopt});
  }
  std::string text = fixtures::read_file(file);
  if (!looks_like_json(text)) return sources_.push_back({file, std::move(text)});
  for (const Record& record : records_in(parse_document(text, file), file))
    sources_.push_back({file, record.line, record});
}

void Sources::validate(const Catalogue& catalogue) const {
  bool has_a_case = false;
  for_each_case(catalogue, [&](const Case&, const std::optional<Record>&) { has_a_case = true; });
  if (!has_a_case)
    throw BadInput(fmt::format("there is no case in {}", fmt::join(arguments_, " ")));
}

void Sources::for_each_case(const Catalogue& catalogue, const Visitor& visit) const {
  for (const Source& source : sources_) {
    const auto take = [&](const Case& test) { visit(test, source.record); };
    if (!source.text) {
      for_each_case_in(source.file, catalogue, take);
    } else if (source.file.empty()) {
      take(parse_line(*source.text, catalogue));
    } else {
      for_each_case_in(*source.text, source.file, catalogue, take);
    }
  }
}

std::string Sources::subject(const std::optional<std::string>& given) const {
  if (given) return *given;
  std::set<std::string> named;
  for (const Source& source : sources_)
    named.insert(source.record ? source.record->subject : "assay");
  if (named.size() > 1)
    throw BadInput(fmt::format("the cases are of several subjects ({}): choose one with --subject",
                               fmt::join(named, ", ")));
  std::string subject = named.empty() ? "assay" : *named.begin();
  if (!fixtures::is_a_name(subject)) {
    throw BadInput(fmt::format(
        "the record is of a subject that is not built in: name your copy of it, as in --subject {}",
        shell_word(subject)));
  }
  return subject;
}

bool Sources::are_of_the_library() const {
  return std::ranges::all_of(sources_, [](const Source& source) {
    return !source.record || source.record->subject == "assay";
  });
}

}  // namespace assay::properties
