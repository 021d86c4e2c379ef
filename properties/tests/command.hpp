// Running the assay command as scripts do.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "fixtures/loader/loaded_subject.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/process.hpp"

namespace assay::properties {

using fixtures::Captured;
using fixtures::run_and_capture;
using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

inline const std::string program =
    std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay");
inline const std::string faulty = fixtures::module_directory() / "tests" / "faulty.emulator.so";
inline const std::string declared = fixtures::module_directory() / "tests" / "declared";

// On the emulator, unless the arguments choose.
inline Captured assay(Words arguments, bool with_errors = true) {
  if (arguments[0] != "report" &&
      std::count(arguments.begin(), arguments.end(), "--backend") == 0) {
    arguments.insert(arguments.end(), {"--backend", "emulator"});
  }
  arguments.insert(arguments.begin(), program);
  return run_and_capture(arguments, with_errors);
}

inline json assay_json(Words arguments, int status) {
  arguments.emplace_back("--json");
  const Captured captured = assay(arguments, false);
  EXPECT_EQ(captured.exit_status, status) << captured.output;
  return json::parse(captured.output);
}

inline void expect_output(const Words& arguments, int status, const std::string& text) {
  const Captured captured = assay(arguments);
  EXPECT_EQ(captured.exit_status, status) << captured.output;
  EXPECT_THAT(captured.output, HasSubstr(text));
}

inline Words failing_lines(const json& results) {
  Words lines;
  for (const json& failure : results["failures"]) lines.push_back(failure["case"]);
  return lines;
}

class Folder {
 public:
  Folder() { create_directories(path_); }
  ~Folder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::string with(const std::string& name, std::string_view contents) const {
    fixtures::replace_file(path_ / name, contents);
    return path_ / name;
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::path(testing::TempDir()) / ("assay results " + std::to_string(getpid()));
};

}  // namespace assay::properties
