// Runs of the command on fixtures/subjects/needles.
#pragma once

#include "properties/tests/command.hpp"

namespace assay::properties {

inline const std::string needles = fixtures::module_directory() / "tests" / "needles";

inline json check_needle(const std::string& op, int status, const Words& more = {}) {
  Words arguments{"check", "--subject", needles, "--op", op, "--seed", "1", "--max-failures", "1"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return assay_json(arguments, status);
}

inline json replay_needle(const std::string& line, int status) {
  return assay_json({"replay", "--subject", needles, line}, status)["results"][0];
}

}  // namespace assay::properties
