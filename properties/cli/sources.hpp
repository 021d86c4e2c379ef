// The cases that a command's arguments name: lines, files of lines, and failure records.
#pragma once

#include "properties/case/line.hpp"
#include "properties/report/record.hpp"

namespace assay::properties {

// Reading and parsing are two steps: a record names its subject, which may define the operation.
class Sources {
 public:
  using Visitor = std::function<void(const Case&, const std::optional<Record>&)>;

  // These throw BadInput.
  explicit Sources(std::vector<std::string> arguments);
  // Parses them all, so that a bad line is refused before any is used.
  void validate(const Catalogue& catalogue) const;
  void for_each_case(const Catalogue& catalogue, const Visitor& visit) const;
  // The given subject, or else the one that the records agree on. A path in a record is never
  // loaded unasked, since loading runs its code.
  [[nodiscard]] std::string subject(const std::optional<std::string>& given) const;
  // Whether no record names another subject.
  [[nodiscard]] bool are_of_the_library() const;

 private:
  struct Source {
    std::string file;                 // empty for a line
    std::optional<std::string> text;  // none for a file that can be read again
    std::optional<Record> record{};
  };

  void add_file(const std::string& file);

  std::vector<std::string> arguments_;
  std::vector<Source> sources_;
};

}  // namespace assay::properties
