// Starting other programs, with no shell between.
#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

namespace assay::properties {

// Each pair gives the child one of our descriptors under another number. Throws CannotRun.
pid_t spawn(const std::vector<std::string>& arguments,
            const std::vector<std::pair<int, int>>& descriptors);
// Returns the wait status.
int wait_for(pid_t process);

struct Captured {
  int exit_status;  // -1 after a signal
  std::string output;
};
Captured run_and_capture(const std::vector<std::string>& arguments, bool with_errors = false);

}  // namespace assay::properties
