#include "properties/report/json.hpp"

#include <fmt/core.h>

#include <utility>

#include "fixtures/system/errors.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {

std::string json_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json json_number(Real value, DType dtype) {
  if (!std::isfinite(value) || (value == 0 && std::signbit(value))) return number_text(value);
  if (dtype == DType::u64) return static_cast<std::uint64_t>(value);
  if (!is_float(dtype)) return static_cast<std::int64_t>(value);
  return static_cast<double>(value);
}

Json json_numbers(const std::vector<reference::Bits>& values, DType dtype) {
  Json list = Json::array();
  for (const reference::Bits bits : values) list.push_back(json_number(decode(dtype, bits), dtype));
  return list;
}

JsonListWriter::JsonListWriter(std::FILE* stream, const Json& keys_before, std::string_view list)
    : stream_(stream) {
  const std::string text = json_text(keys_before);
  fmt::print(stream_, "{},\n  \"{}\": [", text.substr(0, text.rfind("\n}")), list);
}

void JsonListWriter::add(const Json& entry) {
  fmt::print(stream_, "{}\n    {}", std::exchange(is_first_, false) ? "" : ",",
             entry.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void JsonListWriter::close(const Json& keys_after) {
  fmt::print(stream_, "\n  ],{}", json_text(keys_after).substr(1));
}

Json parse_document(std::string_view text, const std::filesystem::path& path) {
  constexpr int deepest = 16;
  const auto refusal = [&](std::string_view cause) {
    return fixtures::BadInput(fmt::format("{}: {}", path.string(), cause));
  };
  try {
    Json document = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > deepest) throw refusal("it is nested too deeply to be assay's");
      return true;
    });
    // Other programs' files have versions too.
    if (document.contains("subject") && document.value("version", 1) > results_version)
      throw refusal("it needs a newer assay");
    return document;
  } catch (const Json::exception& error) {
    throw refusal(error.what());
  }
}

}  // namespace assay::properties
