#include "properties/worker/protocol.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AssayContract, takes, allows, nan, empty, alignment, ulps,
                                   ulps_of_one, max_elements, max_magnitude)

namespace assay::fixtures {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFacts, name, multiprocessors, max_shared_bytes,
                                   memory_bytes, architecture, driver, runtime, emulator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EmulatorOptions, architecture, is_strict)
}  // namespace assay::fixtures

namespace assay::properties {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JudgeOptions, record_outputs, timeout_seconds, traces)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerSettings, subject, backend, for_sanitizer, judging,
                                   emulation, module, loads_no_subject, maps_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Definition, expression, form, inputs, signature, constraints,
                                   precision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LetThrough, detail, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Claim, op, dtype, output, contract, definition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Declaration, name, release, claims, claims_are_offers)

namespace {

using nlohmann::json;

// A subject's messages and file names need not be UTF-8.
std::string line_of(const json& message) {
  return message.dump(-1, ' ', false, json::error_handler_t::replace);
}

// A trace follows the JSON, after tabs, in hexadecimal. Inside it, it would cost more than a
// small case does.
template <class Item>
void append_packed(std::string& line, const std::vector<Item>& items) {
  line += '\t';
  const auto* const bytes = reinterpret_cast<const char*>(items.data());
  const std::size_t count = items.size() * sizeof(Item);
  line.resize(line.size() + 2 * count);
  boost::algorithm::hex(bytes, bytes + count, line.data() + line.size() - 2 * count);
}

// Removes the last such part from the line.
template <class Item>
std::vector<Item> take_packed(std::string_view& line) {
  const std::size_t tab = line.rfind('\t');
  if (tab == std::string_view::npos) return {};
  const std::string_view letters = line.substr(tab + 1);
  line = line.substr(0, tab);
  std::vector<Item> items(letters.size() / 2 / sizeof(Item));
  boost::algorithm::unhex(letters.data(), letters.data() + 2 * items.size() * sizeof(Item),
                          reinterpret_cast<char*>(items.data()));
  return items;
}

}  // namespace

std::string encode(const WorkerSettings& settings) { return line_of(settings); }

WorkerSettings decode_settings(std::string_view message) { return json::parse(message); }

std::string encode(const Greeting& greeting) {
  return line_of({greeting.state, greeting.cause, greeting.device, greeting.declaration,
                  greeting.can_sample, greeting.code.files});
}

Greeting decode_greeting(std::string_view message) {
  const json fields = json::parse(message);
  Greeting greeting{fields.at(0), fields.at(1), fields.at(2), fields.at(3), fields.at(4)};
  fields.at(5).get_to(greeting.code.files);
  greeting.declaration.catalogue = catalogue_for(greeting.declaration.claims);
  return greeting;
}

std::string encode(const Outcome& outcome) {
  std::string line = line_of({outcome.verdict,
                              outcome.law,
                              outcome.detail,
                              outcome.laws_applied.to_ulong(),
                              outcome.reached.bits.to_ulong(),
                              outcome.digest,
                              outcome.got,
                              outcome.want,
                              outcome.spoils_process,
                              outcome.bound_used,
                              outcome.warning,
                              outcome.was_refused,
                              outcome.is_provisional,
                              outcome.severity,
                              outcome.notes,
                              outcome.let_through,
                              outcome.reach,
                              outcome.was_sampled,
                              outcome.cost,
                              outcome.cost_of_whole,
                              outcome.trace.reached.lines,
                              outcome.trace.reached.directions,
                              outcome.remedy});
  append_packed(line, outcome.trace.comparisons);
  append_packed(line, outcome.trace.paths);
  return line;
}

Outcome decode_outcome(std::string_view message) {
  auto paths = take_packed<fixtures::CodePlace>(message);
  auto comparisons = take_packed<fixtures::Comparison>(message);
  const json fields = json::parse(message);
  return {fields.at(0),
          fields.at(1),
          fields.at(2),
          fields.at(3).get<unsigned long>(),
          {fields.at(4).get<unsigned long>()},
          fields.at(5),
          fields.at(6),
          fields.at(7),
          fields.at(8),
          fields.at(9),
          fields.at(10),
          fields.at(11),
          fields.at(12),
          fields.at(13),
          fields.at(14),
          fields.at(15),
          fields.at(16),
          fields.at(17),
          fields.at(18),
          fields.at(19),
          {std::move(paths), std::move(comparisons), {fields.at(20), fields.at(21)}},
          fields.at(22)};
}

Channel::~Channel() { close(socket_); }

void Channel::send(std::string line) const {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

bool Channel::is_ready(int wait_milliseconds) const {
  pollfd peer{socket_, POLLIN, 0};
  return has_line() || poll(&peer, 1, wait_milliseconds) > 0;
}

std::optional<std::string> Channel::receive() {
  while (!has_line()) {
    std::array<char, 16384> bytes;
    const ssize_t count = read(socket_, bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    received_.append(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

}  // namespace assay::properties
