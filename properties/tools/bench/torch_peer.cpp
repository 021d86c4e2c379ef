#include "properties/tools/bench/torch_peer.hpp"

#include <nlohmann/json.hpp>
#include <span>
#include <sstream>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/process.hpp"
#include "properties/case/problem.hpp"

namespace assay::properties {
namespace {

using nlohmann::json;

json describe(const Workload& workload) {
  const Case& test = workload.test;
  const Problem problem = resolve(test);
  json description{{"name", workload.name},         {"op", test.op->name},
                   {"dtype", name_of(test.dtype)},  {"out_dtype", name_of(problem.output_dtype)},
                   {"correction", test.correction}, {"calls", calls_per_graph(bytes_moved(test))},
                   {"replays", timed_replays},      {"axes", json::array()},
                   {"inputs", json::array()}};
  const auto add_input = [&](const fixtures::Layout& layout) {
    description["inputs"].push_back({{"shape", layout.shape},
                                     {"strides", layout.strides},
                                     {"offset", layout.offset},
                                     {"span", layout.span()}});
  };
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    if (!operand.is_input || operand.is_scalar) continue;
    add_input(problem.operands[place].layout);
    description["names"].push_back(operand.name);
  }
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (problem.reduced[axis]) description["axes"].push_back(axis);
  }
  for (const Input& input : problem.inputs) add_input(input.layout);
  return description;
}

std::vector<Timing> time_batch(std::span<const Workload> workloads) {
  json request = json::array();
  std::map<std::string, Index> bytes;
  for (const Workload& workload : workloads) {
    request.push_back(describe(workload));
    bytes[workload.name] = bytes_moved(workload.test);
  }
  const fixtures::Captured script = fixtures::run_and_capture(
      {"python3", fixtures::module_directory() / "torch_peer.py", request.dump()});
  if (script.exit_status != 0 && script.output.empty() && !fixtures::is_interrupted())
    throw fixtures::CannotRun("python3 has no PyTorch that can use a GPU");

  std::vector<Timing> timings;
  std::istringstream lines(script.output);
  for (std::string line; std::getline(lines, line);) {
    const json row = json::parse(line, nullptr, false);
    if (!row.is_object()) continue;  // PyTorch's own output
    timings.push_back({row.at("workload"), row.at("subject"),
                       row.contains("detail") ? Verdict::skipped : Verdict::pass,
                       row.value("detail", ""), row.value("microseconds", 0.0),
                       row.value("spread", 0.0), bytes.at(row.at("workload"))});
  }
  if (script.exit_status != 0)
    timings.push_back({"the rest", "torch", Verdict::skipped, "its script stopped early"});
  return timings;
}

}  // namespace

std::vector<Timing> time_torch(const std::vector<Workload>& workloads) {
  // The request is one argument, which Linux limits to 128 KiB.
  constexpr std::size_t batch = 100;
  std::vector<Timing> timings;
  for (std::size_t first = 0; first < workloads.size() && !fixtures::is_interrupted();
       first += batch) {
    std::ranges::move(
        time_batch(std::span(workloads).subspan(first, std::min(batch, workloads.size() - first))),
        std::back_inserter(timings));
  }
  return timings;
}

}  // namespace assay::properties
