// What passes between the command and its workers: one line of JSON a message.
#pragma once

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/judge/judge.hpp"

namespace assay::properties {

// Not standard output, which a subject may print to.
inline constexpr int worker_channel = 3;

// Before a case line, it asks only for the steps of the case's reference, as an outcome's cost.
inline constexpr std::string_view weighing_word = "weigh ";

struct WorkerSettings {
  std::string subject = "assay";
  fixtures::Backend backend = fixtures::Backend::emulator;
  bool for_sanitizer = false;
  JudgeOptions judging{false, 20};
  fixtures::EmulatorOptions emulation{};
  // What a CUDA source was compiled to.
  std::string module{};
  // The worker only describes the GPU, for which the source is yet to be compiled.
  bool loads_no_subject = false;
  // The greeting has the map of the subject's device code.
  bool maps_code = false;

  [[nodiscard]] const std::string& loaded_name() const { return module.empty() ? subject : module; }
};

// A worker's first message.
struct Greeting {
  enum class State : std::uint8_t { ready, bad_input, cannot_run };

  State state = State::ready;
  std::string cause{};
  fixtures::DeviceFacts device{};
  Declaration declaration{};
  bool can_sample = false;
  fixtures::CodeMap code{};
};

std::string encode(const WorkerSettings& settings);
std::string encode(const Greeting& greeting);
std::string encode(const Outcome& outcome);
WorkerSettings decode_settings(std::string_view message);
Greeting decode_greeting(std::string_view message);
Outcome decode_outcome(std::string_view message);

// A stream socket that carries lines.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] int socket() const { return socket_; }
  // A closed peer is noticed by the next receive.
  void send(std::string line) const;
  [[nodiscard]] bool has_line() const { return received_.find('\n') != std::string::npos; }
  // Whether a line has begun to arrive, or the peer has gone.
  [[nodiscard]] bool is_ready(int wait_milliseconds) const;
  // Waits for a line; nothing once the peer has gone.
  std::optional<std::string> receive();

 private:
  int socket_;
  std::string received_;
};

}  // namespace assay::properties
