#include <fmt/format.h>

#include "fixtures/core/errors.hpp"
#include "properties/command/output.hpp"

namespace assay::properties {
namespace {

Json subjects() {
  std::map<std::string, std::vector<std::string>> backends;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(fixtures::module_directory(), ignored)) {
    const std::filesystem::path name = entry.path().stem();
    if (name.has_extension())
      backends[name.stem().string()].push_back(name.extension().string().substr(1));
  }
  Json list = Json::array();
  for (auto& [name, forms] : backends) {
    std::sort(forms.begin(), forms.end());
    list.push_back({{"name", name}, {"backends", forms}});
  }
  return list;
}

Json operations() {
  Json list = Json::array();
  for (const reference::Operation& op : reference::operations()) {
    std::vector<std::string_view> dtypes;
    for (const DType dtype : reference::all_dtypes) {
      if (op.dtypes.has(dtype)) dtypes.push_back(name_of(dtype));
    }
    list.push_back({{"name", op.name}, {"dtypes", dtypes}});
    if (op.is_fused()) list.back()["formula"] = op.formula;
  }
  return list;
}

Json described(std::span<const Described> entries) {
  Json list = Json::array();
  for (const Described& entry : entries)
    list.push_back({{"name", entry.name}, {"meaning", entry.meaning}});
  return list;
}

Json devices(CommonOptions options) {
  Json list = Json::array();
  for (const char* backend : {"gpu", "emulator"}) {
    options.backend = backend;
    try {
      const Placement placement = place(options);
      list.push_back({{"name", backend},
                      {"available", true},
                      {"description", fmt::format("{}, {} multiprocessors", placement.device,
                                                  placement.multiprocessors)}});
    } catch (const fixtures::CannotRun& error) {
      list.push_back({{"name", backend}, {"available", false}, {"description", error.what()}});
    }
  }
  return list;
}

void print_entry(const Json& entry) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : entry.items()) {
    if (value.is_array())
      parts.push_back(fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), " ")));
    if (value.is_string() && key != "name") parts.push_back(value);
  }
  fmt::print("  {:<21}{}\n", entry["name"].get<std::string>(), fmt::join(parts, ": "));
}

}  // namespace

int list_command(const CommonOptions& options) {
  const Json document{{"subjects", subjects()},
                      {"operations", operations()},
                      {"laws", described(laws)},
                      {"edges", described(edges)},
                      {"devices", devices(options)}};
  if (options.json) {
    fmt::print("{}", json_text(document));
    return all_passed;
  }
  for (const auto& [heading, entries] : document.items()) {
    fmt::print("{}\n", heading);
    for (const Json& entry : entries) print_entry(entry);
  }
  return all_passed;
}

}  // namespace assay::properties
