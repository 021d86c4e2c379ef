#include "properties/cli/sources.hpp"

#include <fmt/format.h>

#include <set>

#include "fixtures/loader/loaded_subject.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {

using fixtures::BadInput;

// Arguments that are neither a file nor a whole line are the words of one unquoted line.
Sources::Sources(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {
  std::string words;
  for (const std::string& argument : arguments_) {
    std::error_code ignored;
    if (argument.find('=') == std::string::npos || std::filesystem::exists(argument, ignored)) {
      const std::string text = fixtures::read_file(argument);
      if (!looks_like_json(text)) {
        sources_.push_back({argument, text});
        continue;
      }
      for (const Record& record : records_in(parse_document(text, argument), argument))
        sources_.push_back({argument, record.line, record});
    } else if (argument.find_first_of(" \t") != std::string::npos) {
      sources_.push_back({"", argument});
    } else {
      words += argument + " ";
    }
  }
  if (!words.empty()) sources_.push_back({"", words});
}

std::vector<SourcedCase> Sources::cases() const {
  std::vector<SourcedCase> cases;
  for (const Source& source : sources_) {
    for (Case& test : source.file.empty() ? std::vector{parse_line(source.text)}
                                          : parse_cases(source.text, source.file)) {
      cases.push_back({std::move(test), source.record});
    }
  }
  if (cases.empty())
    throw BadInput(fmt::format("there is no case in {}", fmt::join(arguments_, " ")));
  return cases;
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

}  // namespace assay::properties
