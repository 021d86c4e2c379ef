// The cases that a command's arguments name: lines, files of lines, and failure records.
#pragma once

#include "properties/report/record.hpp"

namespace assay::properties {

struct SourcedCase {
  Case test;
  std::optional<Record> record;
};

// Reading and parsing are two steps: a record names its subject, which may define the operation.
class Sources {
 public:
  // These throw BadInput.
  explicit Sources(std::vector<std::string> arguments);
  [[nodiscard]] std::vector<SourcedCase> cases() const;
  // The given subject, or else the one that the records agree on. A path in a record is never
  // loaded unasked, since loading runs its code.
  [[nodiscard]] std::string subject(const std::optional<std::string>& given) const;

 private:
  struct Source {
    std::string file;  // empty for a line
    std::string text;
    std::optional<Record> record{};
  };

  std::vector<std::string> arguments_;
  std::vector<Source> sources_;
};

}  // namespace assay::properties
