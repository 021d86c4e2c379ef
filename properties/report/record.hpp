// A failure as it is stored, with what is needed to run it again elsewhere.
#pragma once

#include "properties/report/json.hpp"

namespace assay::properties {

struct Record {
  std::string subject;
  std::string backend;
  std::string device;
  // It names the device's limits, where they are not the emulator's.
  std::string line;
  std::string law;
  std::string detail;
  std::string got;
  std::string release;  // of the subject
  bool is_shrunk = true;
  std::vector<std::string> options{};  // such as --arch and -D
  std::vector<std::string> notes{};
};

bool looks_like_json(std::string_view text);
// From a failure record, or from a run's results. Throws BadInput.
std::vector<Record> records_in(const Json& document, const std::filesystem::path& path);

// With the limits that the case leaves to its device made explicit.
std::string line_under_limits(std::string line, Index multiprocessors, Index max_shared_bytes);
// `program` is a word for the shell already.
std::string replay_command_for(const std::string& program, const std::string& subject,
                               std::string_view backend, const std::string& line,
                               const std::vector<std::string>& options);

}  // namespace assay::properties
