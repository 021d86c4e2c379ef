#include "properties/report/record.hpp"

#include <fmt/core.h>

#include "fixtures/buffers/gpu.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"

namespace assay::properties {
namespace {

std::string numbers_text(const Json& numbers) {
  std::string text;
  for (const Json& number : numbers) {
    text += (text.empty() ? "" : " ") +
            (number.is_string() ? number.get<std::string>() : number.dump());
  }
  return text;
}

Record record_of(const Json& run, const Json& failure) {
  const Json none = Json::object();
  return {run.at("subject"),
          run.at("backend"),
          run.at("device"),
          line_under_limits(failure.at("case"), run.value("multiprocessors", 0),
                            run.value("limits", none).value("max_shared_bytes", 0)),
          failure.at("law"),
          failure.value("detail", ""),
          numbers_text(failure.value("got", Json::array())),
          run.value("versions", none).value("subject", ""),
          failure.value("shrunk", true),
          run.value("options", std::vector<std::string>{}),
          failure.value("notes", std::vector<std::string>{})};
}

}  // namespace

bool looks_like_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string_view::npos && text[first] == '{';
}

std::vector<Record> records_in(const Json& document, const std::filesystem::path& path) {
  try {
    if (!document.contains("failures")) return {record_of(document, document)};
    std::vector<Record> records;
    for (const Json& failure : document.at("failures"))
      records.push_back(record_of(document, failure));
    return records;
  } catch (const Json::exception& error) {
    throw fixtures::BadInput(fmt::format("{} is neither a failure record nor a run's results: {}",
                                         path.string(), error.what()));
  }
}

std::string line_under_limits(std::string line, Index multiprocessors, Index max_shared_bytes) {
  const auto pin = [&](std::string_view key, Index value, Index emulators) {
    if (value > 0 && value != emulators && line.find(key) == std::string::npos)
      line += fmt::format("{}{}", key, value);
  };
  pin(" sms=", multiprocessors, fixtures::DeviceFacts{}.multiprocessors);
  pin(" shared=", max_shared_bytes, fixtures::DeviceFacts{}.max_shared_bytes);
  return line;
}

std::string replay_command_for(const std::string& program, const std::string& subject,
                               std::string_view backend, const std::string& line,
                               const std::vector<std::string>& options) {
  std::string command = program + " replay";
  // What failed on a GPU is left to find one, or else the emulator.
  if (backend != "gpu") command += " --backend " + shell_word(backend);
  if (subject != "assay")
    command += (subject.starts_with('-') ? " --subject=" : " --subject ") + shell_word(subject);
  for (const std::string& option : options) command += " " + shell_word(option);
  return command + (line.starts_with('-') ? " -- " : " ") + shell_word(line);
}

}  // namespace assay::properties
