// What every JSON document of the command has in common.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "properties/case/case.hpp"

namespace assay::properties {

using Json = nlohmann::ordered_json;

inline constexpr int results_version = 1;

std::string json_text(const Json& document);
// Non-finite numbers and negative zero are strings.
Json json_number(Real value, DType dtype);
Json json_numbers(const std::vector<reference::Bits>& values, DType dtype);

// Writes a document whose one list may be too long to hold.
class JsonListWriter {
 public:
  JsonListWriter(std::FILE* stream, const Json& keys_before, std::string_view list);
  void add(const Json& entry);
  void close(const Json& keys_after);

 private:
  std::FILE* stream_;
  bool is_first_ = true;
};

// Throws BadInput for what is not JSON, and for a document from a later release.
Json parse_document(std::string_view text, const std::filesystem::path& path);

}  // namespace assay::properties
