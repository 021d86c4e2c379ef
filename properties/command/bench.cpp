#include <fmt/core.h>

#include "fixtures/core/errors.hpp"
#include "properties/bench/timing.hpp"
#include "properties/command/output.hpp"

namespace assay::properties {
namespace {

std::vector<Workload> chosen_workloads(const BenchOptions& options) {
  std::vector<Workload> workloads;
  for (const std::string& name : options.workloads) workloads.push_back(find_workload(name));
  if (options.widths) {
    for (Workload& workload : width_workloads()) workloads.push_back(std::move(workload));
  }
  for (const Workload& workload : workloads) {
    if (workload.test.plan_only || workload.test.misuse != Misuse::none ||
        bytes_moved(workload.test) == 0) {
      throw fixtures::BadInput(
          fmt::format("'{}' runs no kernel, so it cannot be timed", workload.name));
    }
  }
  return workloads.empty() ? standard_workloads() : workloads;
}

std::vector<fixtures::Testbed> chosen_subjects(const BenchOptions& options) {
  std::vector<std::string> names = options.subjects;
  if (names.empty()) {
    names = {"assay"};
    if (exists(subject_path("cub", fixtures::Backend::gpu))) names.emplace_back("cub");
  }
  std::vector<fixtures::Testbed> testbeds;
  testbeds.reserve(names.size());
  for (const std::string& name : names)
    testbeds.push_back(open_testbed(name, fixtures::Backend::gpu));
  return testbeds;
}

void print_row(std::FILE* stream, const Timing& timing) {
  fmt::print(stream, "{:<20} {:<14}", timing.workload, timing.subject);
  if (timing.verdict == Verdict::pass) {
    fmt::print(stream, "{:>10.2f} us {:>7.0f} GB/s\n", timing.microseconds,
               timing.gigabytes_per_second());
  } else {
    fmt::print(stream, "not timed ({}): {}\n", name_of(timing.verdict), timing.detail);
  }
  std::fflush(stream);
}

}  // namespace

int bench_command(const BenchOptions& options) {
  const std::vector<Workload> workloads = chosen_workloads(options);
  if (options.backend == "emulator")
    throw fixtures::CannotRun("bench needs a GPU: the emulator says nothing of speed");
  const std::vector<fixtures::Testbed> testbeds = chosen_subjects(options);
  std::FILE* const text = options.json ? stderr : stdout;
  fmt::print(text, "Timing on {}\n", testbeds[0].device_name());

  Json document{{"version", results_version},
                {"device", testbeds[0].device_name()},
                {"rows", Json::array()},
                {"not_timed", Json::array()}};
  bool any_wrong = false;
  for (const Workload& workload : workloads) {
    for (const fixtures::Testbed& testbed : testbeds) {
      const Timing timing = time_subject(testbed, workload);
      if (timing.verdict != Verdict::unsupported) print_row(text, timing);
      Json row{{"workload", timing.workload}, {"subject", timing.subject}};
      if (timing.verdict == Verdict::pass) {
        row.update({{"microseconds", timing.microseconds},
                    {"bytes", timing.bytes},
                    {"spread", timing.spread}});
      } else {
        row.update({{"verdict", name_of(timing.verdict)}, {"detail", timing.detail}});
      }
      document[timing.verdict == Verdict::pass ? "rows" : "not_timed"].push_back(row);
      any_wrong = any_wrong || timing.verdict == Verdict::fail;
    }
  }
  if (options.json) fmt::print("{}", json_text(document));
  if (any_wrong) return failure_found;
  return document["rows"].empty() ? could_not_run : all_passed;
}

}  // namespace assay::properties
