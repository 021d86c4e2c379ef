#include <fmt/format.h>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/cli/commands.hpp"
#include "properties/ready/ready.hpp"
#include "properties/report/output.hpp"

namespace assay::properties {
namespace {

Json subjects() {
  std::map<std::string, std::vector<std::string>> backends;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(fixtures::module_directory(), ignored)) {
    const std::filesystem::path name = entry.path().stem();
    if (name.extension() == ".gpu" || name.extension() == ".emulator")
      backends[name.stem().string()].push_back(name.extension().string().substr(1));
  }
  constexpr std::string_view suffix = "_subject.py";
  for (const auto& entry :
       std::filesystem::directory_iterator(fixtures::module_directory() / "python", ignored)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(suffix)) backends[name.substr(0, name.size() - suffix.size())] = {"python"};
  }
  Json list = Json::array();
  for (auto& [name, forms] : backends) {
    std::sort(forms.begin(), forms.end());
    list.push_back({{"name", name}, {"backends", forms}});
  }
  return list;
}

Json ready() {
  Json list = Json::array();
  for (const ReadySignature& each : ready_signatures()) {
    list.push_back({{"name", each.name}, {"signature", each.signature}});
    if (*each.constraints != '\0') list.back()["where"] = each.constraints;
  }
  return list;
}

Json operations(const Declaration& subject) {
  Json list = Json::array();
  for (const reference::SharedOperation& op : subject.catalogue.operations()) {
    std::vector<std::string_view> dtypes;
    for (const DType dtype : reference::all_dtypes) {
      if (op->signature ? subject.find_claim(op->name, dtype, op->default_output(dtype)) != nullptr
                        : op->dtypes.has(dtype))
        dtypes.push_back(name_of(dtype));
    }
    list.push_back({{"name", op->name}, {"dtypes", dtypes}});
    if (op->is_fused()) list.back()["formula"] = op->formula;
  }
  return list;
}

template <class Entries>
Json described(const Entries& entries) {
  Json list = Json::array();
  for (const Described& entry : entries)
    list.push_back({{"name", entry.name}, {"meaning", entry.meaning}});
  return list;
}

// Also gives what the subject claims, from the first back end that can load it.
Json devices(CommonOptions options, Declaration& subject) {
  Json list = Json::array();
  const bool is_python = fixtures::is_python(options.subject.value_or("assay"));
  std::vector<const char*> backends{"gpu", "emulator"};
  if (is_python) backends.insert(backends.begin() + 1, "host");
  for (const char* backend : backends) {
    options.backend = backend;
    try {
      const ChosenSubject chosen = choose_subject(options);
      if (subject.claims.empty()) subject = chosen.declaration;
      list.push_back(
          {{"name", backend},
           {"available", true},
           {"description", options.backend == "host"
                               ? "arrays in host memory"
                               : fmt::format("{}, {} multiprocessors", chosen.device.name,
                                             chosen.device.multiprocessors)}});
    } catch (const fixtures::CannotRun& error) {
      list.push_back({{"name", backend}, {"available", false}, {"description", error.what()}});
    }
  }
  return list;
}

Json claimed(const std::vector<Claim>& claims) {
  std::map<std::string, std::vector<std::string>> dtypes;
  for (const Claim& claim : claims) {
    dtypes[claim.op].push_back(
        claim.dtype == claim.output
            ? std::string(name_of(claim.dtype))
            : fmt::format("{}>{}", name_of(claim.dtype), name_of(claim.output)));
  }
  Json list = Json::array();
  for (const auto& [op, names] : dtypes) list.push_back({{"name", op}, {"dtypes", names}});
  return list;
}

void print_entry(const Json& entry) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : entry.items()) {
    if (value.is_array())
      parts.push_back(fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), " ")));
    if (value.is_string() && key != "name") parts.push_back(value);
  }
  fmt::print("  {:<21}{}\n", entry["name"].get<std::string>(),
             printable(fmt::to_string(fmt::join(parts, ": "))));
}

}  // namespace

int list_command(const CommonOptions& options) {
  Declaration subject;
  const Json found_devices = devices(options, subject);
  Json document{{"subjects", subjects()},    {"operations", operations(subject)},
                {"signatures", ready()},     {"laws", described(laws)},
                {"edges", described(edges)}, {"devices", found_devices}};
  if (!subject.claims.empty() && !subject.claims_are_offers)
    document["claims"] = claimed(subject.claims);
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
