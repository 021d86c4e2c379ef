#include <fmt/core.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "properties/cli/commands.hpp"
#include "properties/report/output.hpp"
#include "properties/tools/bench/standing.hpp"
#include "properties/tools/bench/torch_peer.hpp"

namespace assay::properties {
namespace {

std::vector<Workload> chosen_workloads(const BenchOptions& options) {
  std::vector<Workload> workloads;
  for (const std::string& name : options.workloads) workloads.push_back(find_workload(name));
  if (options.widths) {
    if (std::count(options.workloads.begin(), options.workloads.end(), "sum_f32") == 0)
      workloads.push_back(find_workload("sum_f32"));  // the ceiling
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

std::vector<fixtures::LoadedSubject> chosen_subjects(const BenchOptions& options) {
  std::vector<std::string> names = options.subjects;
  if (names.empty()) {
    names = {"assay"};
    std::set<std::string> peers;
    for (const auto& entry : std::filesystem::directory_iterator(fixtures::module_directory())) {
      const std::filesystem::path name = entry.path().stem();
      if (name.string().starts_with("cub") && name.extension() == ".gpu") peers.insert(name.stem());
    }
    names.insert(names.end(), peers.begin(), peers.end());
  }
  std::erase(names, "torch");
  std::vector<fixtures::LoadedSubject> subjects;
  subjects.reserve(names.size());
  for (const std::string& name : names)
    subjects.push_back(load_subject(name, fixtures::Backend::gpu));
  return subjects;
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

// Asked for by name it must run; by default it joins in where it is installed.
std::vector<Timing> torch_timings(const BenchOptions& options,
                                  const std::vector<Workload>& workloads) {
  const bool is_named = std::count(options.subjects.begin(), options.subjects.end(), "torch") > 0;
  if (!is_named && (!options.subjects.empty() || options.widths)) return {};
  fmt::print(stderr, "Timing PyTorch, which compiles each workload first\n");
  try {
    return time_torch(workloads);
  } catch (const fixtures::CannotRun& lack) {
    if (is_named) throw;
    fmt::print(stderr, "Left out: {}\n", lack.what());
    return {};
  }
}

Json row_of(const Timing& timing) {
  Json row{{"workload", timing.workload}, {"subject", timing.subject}};
  if (timing.verdict == Verdict::pass) {
    row.update({{"microseconds", timing.microseconds},
                {"bytes", timing.bytes},
                {"spread", timing.spread}});
  } else {
    row.update({{"verdict", name_of(timing.verdict)}, {"detail", timing.detail}});
  }
  return row;
}

Json report_standing(std::FILE* stream, const Standing& standing) {
  Json row{{"workload", standing.workload}};
  fmt::print(stream, "{:<20}", standing.workload);
  if (standing.share_of_ceiling) {
    row["share_of_ceiling"] = *standing.share_of_ceiling;
    fmt::print(stream, " {:>4.0f}% of the ceiling", 100 * *standing.share_of_ceiling);
  }
  if (standing.speed_over_peer) {
    row.update(
        {{"fastest_peer", standing.fastest_peer}, {"speed_over_peer", *standing.speed_over_peer}});
    fmt::print(stream, " {:>7.2f} times the speed of {}", *standing.speed_over_peer,
               standing.fastest_peer);
  }
  fmt::print(stream, "\n");
  return row;
}

}  // namespace

int bench_command(const BenchOptions& options) {
  const std::vector<Workload> workloads = chosen_workloads(options);
  if (options.backend == "emulator")
    throw fixtures::CannotRun("bench needs a GPU: the emulator says nothing of speed");
  const std::vector<fixtures::LoadedSubject> subjects = chosen_subjects(options);
  const std::string device = fixtures::open_gpu().facts().name;
  std::FILE* const text = options.json ? stderr : stdout;
  fmt::print(text, "Timing on {}\n", device);

  Json document{{"version", results_version},
                {"device", device},
                {"rows", Json::array()},
                {"not_timed", Json::array()},
                {"standings", Json::array()}};
  std::vector<Timing> timings;
  const auto record = [&](const Timing& timing) {
    if (timing.verdict != Verdict::unsupported) print_row(text, timing);
    document[timing.verdict == Verdict::pass ? "rows" : "not_timed"].push_back(row_of(timing));
    timings.push_back(timing);
  };
  for (const Workload& workload : workloads) {
    for (const fixtures::LoadedSubject& loaded : subjects) record(time_subject(loaded, workload));
  }
  for (const Timing& timing : torch_timings(options, workloads)) record(timing);
  if (!subjects.empty()) {
    fmt::print(text, "\nWhere {} stands\n", subjects[0].subject->name);
    for (const Standing& standing : standings_of(subjects[0].subject->name, workloads, timings)) {
      document["standings"].push_back(report_standing(text, standing));
    }
  }

  if (options.json) fmt::print("{}", json_text(document));
  if (std::any_of(timings.begin(), timings.end(),
                  [](const Timing& timing) { return timing.verdict == Verdict::fail; }))
    return failure_found;
  return document["rows"].empty() ? could_not_run : all_passed;
}

}  // namespace assay::properties
