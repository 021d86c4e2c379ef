#include "properties/run/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "fixtures/core/errors.hpp"

namespace assay::properties {

pid_t spawn(const std::vector<std::string>& arguments,
            const std::vector<std::pair<int, int>>& descriptors) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments)
    words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw fixtures::CannotRun("cannot start " + arguments[0] + ": " + std::strerror(error));
  return process;
}

int wait_for(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

Captured run_and_capture(const std::vector<std::string>& arguments, bool with_errors) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw fixtures::CannotRun(std::string("cannot make a pipe: ") + std::strerror(errno));
  std::vector<std::pair<int, int>> descriptors{{ends[1], STDOUT_FILENO}};
  if (with_errors) descriptors.emplace_back(ends[1], STDERR_FILENO);
  pid_t process = 0;
  try {
    process = spawn(arguments, descriptors);
  } catch (const fixtures::CannotRun&) {
    for (const int end : ends) close(end);
    throw;
  }
  close(ends[1]);
  std::string output;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(ends[0], bytes.data(), bytes.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    output.append(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
  close(ends[0]);
  const int status = wait_for(process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

}  // namespace assay::properties
