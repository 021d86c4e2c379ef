#include <fmt/core.h>

#include <set>

#include "fixtures/loader/compiled_source.hpp"
#include "fixtures/system/errors.hpp"
#include "properties/cli/commands.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/report/output.hpp"
#include "properties/tools/bench/real_shapes.hpp"
#include "properties/tools/bench/standing.hpp"
#include "properties/tools/bench/survey.hpp"
#include "properties/tools/bench/torch_peer.hpp"

namespace assay::properties {
namespace {

std::vector<Workload> workloads_of(const std::vector<std::string>& names_or_lines,
                                   const Catalogue& catalogue = {}) {
  std::vector<Workload> workloads;
  std::ranges::transform(names_or_lines, std::back_inserter(workloads),
                         [&](const std::string& each) { return find_workload(each, catalogue); });
  return workloads;
}

std::vector<Workload> survey_workloads(const BenchOptions& options) {
  Survey survey{options.survey_seed, options.survey};
  if (options.survey_bytes > 0) survey.least_bytes = survey.most_bytes = options.survey_bytes;
  return workloads_of(survey_lines(survey));
}

std::vector<Workload> chosen_workloads(const BenchOptions& options, const Catalogue& catalogue) {
  std::vector<Workload> workloads = workloads_of(options.workloads, catalogue);
  const auto add_ceiling = [&](const char* name) {
    if (std::count(options.workloads.begin(), options.workloads.end(), name) == 0)
      workloads.push_back(find_workload(name));
  };
  const bool has_any_kind = options.real_shapes || options.survey > 0;
  if (options.widths || has_any_kind) add_ceiling("sum_f32");
  if (has_any_kind) add_ceiling("add_f32");
  if (options.real_shapes)
    std::ranges::move(workloads_of(real_shape_lines()), std::back_inserter(workloads));
  if (options.widths) std::ranges::move(width_workloads(), std::back_inserter(workloads));
  std::ranges::move(survey_workloads(options), std::back_inserter(workloads));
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
  for (const std::string& name : names) {
    subjects.push_back(load_subject(
        fixtures::is_cuda_source(name)
            ? fixtures::compiled_module(name, fixtures::open_gpu().facts().architecture, {})
                  .string()
            : name,
        fixtures::Backend::gpu));
  }
  return subjects;
}

// A line with a signature's keys is read by the first subject's claims.
Catalogue catalogue_of_workloads(const BenchOptions& options) {
  const bool has_signatures = std::ranges::any_of(options.workloads, [](const std::string& line) {
    return line.find("dims=") != std::string::npos || line.find("batch=") != std::string::npos;
  });
  if (!has_signatures) return {};
  const std::vector<fixtures::LoadedSubject> subjects = chosen_subjects(options);
  if (subjects.empty())
    throw fixtures::BadInput("a line with dims needs a subject that gives its signature");
  return read_declaration(*subjects[0].subject).catalogue;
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

Json report_summary(std::FILE* stream, const Summary& summary) {
  Json row{{"compared", summary.compared}, {"beyond_cache", summary.beyond_cache}};
  if (summary.compared > 0) {
    row.update({{"mean_over_peer", summary.mean_over_peer},
                {"least_over_peer", summary.least_over_peer},
                {"level_with_peer", summary.level_with_peer}});
    fmt::print(
        stream,
        "{} beside a peer: geometric mean {:.2f} times the fastest, least {:.2f}; {} reach {}\n",
        summary.compared, summary.mean_over_peer, summary.least_over_peer, summary.level_with_peer,
        level_speed);
  }
  if (summary.beyond_cache > 0) {
    row.update({{"mean_share", summary.mean_share}, {"least_share", summary.least_share}});
    fmt::print(stream, "{} that move 200 MB or more: mean {:.0f}% of the ceiling, least {:.0f}%\n",
               summary.beyond_cache, 100 * summary.mean_share, 100 * summary.least_share);
  }
  return row;
}

}  // namespace

int bench_command(const BenchOptions& options) {
  const std::vector<Workload> workloads =
      chosen_workloads(options, catalogue_of_workloads(options));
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
    const bool is_a_peer = subjects.empty() || timing.subject != subjects[0].subject->name;
    if (timing.verdict != Verdict::unsupported || !is_a_peer) print_row(text, timing);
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
    const auto summarised = [&](const std::vector<Workload>& some) {
      return report_summary(text,
                            summary_of(standings_of(subjects[0].subject->name, some, timings)));
    };
    if (options.real_shapes) {
      fmt::print(text, "\nThe real shapes\n");
      document["real_shapes"] = summarised(workloads_of(real_shape_lines()));
    }
    if (options.survey > 0) {
      fmt::print(text, "\nThe survey, with seed {}\n", options.survey_seed);
      document["survey"] = summarised(survey_workloads(options));
      document["survey"]["seed"] = options.survey_seed;
    }
  }

  if (options.json) fmt::print("{}", json_text(document));
  if (std::any_of(timings.begin(), timings.end(),
                  [](const Timing& timing) { return timing.verdict == Verdict::fail; }))
    return failure_found;
  return document["rows"].empty() ? could_not_run : all_passed;
}

}  // namespace assay::properties
