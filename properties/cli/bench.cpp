#include <fmt/core.h>

#include <set>

#include "fixtures/loader/compiled_source.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/interrupt.hpp"
#include "properties/cli/bench_report.hpp"
#include "properties/cli/commands.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/tools/bench/real_shapes.hpp"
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
    if (!options.plans && std::ranges::count(options.workloads, name) == 0)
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

// Asked for by name it must run; by default it joins in where it is installed.
std::vector<Timing> torch_timings(const BenchOptions& options,
                                  const std::vector<Workload>& workloads) {
  const bool is_named = std::count(options.subjects.begin(), options.subjects.end(), "torch") > 0;
  if (fixtures::is_interrupted() || (!is_named && (!options.subjects.empty() || options.widths)))
    return {};
  fmt::print(stderr, "Timing PyTorch, which compiles each workload first\n");
  try {
    return time_torch(workloads);
  } catch (const fixtures::CannotRun& lack) {
    if (is_named) throw;
    fmt::print(stderr, "Left out: {}\n", lack.what());
    return {};
  }
}

void report_standings(const BenchOptions& options, const std::string& subject,
                      const std::vector<Workload>& workloads, BenchReport& report) {
  report.add_standings(subject, workloads);
  if (options.real_shapes)
    report.add_summary("real_shapes", "The real shapes", subject, workloads_of(real_shape_lines()));
  if (options.survey > 0) {
    report.add_summary("survey", fmt::format("The survey, with seed {}", options.survey_seed),
                       subject, survey_workloads(options))["seed"] = options.survey_seed;
  }
}

int time_kernels(const BenchOptions& options) {
  const std::vector<Workload> workloads =
      chosen_workloads(options, catalogue_of_workloads(options));
  if (options.backend == "emulator")
    throw fixtures::CannotRun("bench needs a GPU: the emulator says nothing of speed");
  const std::vector<fixtures::LoadedSubject> subjects = chosen_subjects(options);
  const std::string own = subjects.empty() ? "" : subjects[0].subject->name;
  const std::string device = fixtures::open_gpu().facts().name;
  BenchReport report("Timing on " + device, device, options.json);

  fixtures::defer_interrupts();
  for (const Workload& workload : workloads) {
    for (const fixtures::LoadedSubject& loaded : subjects) {
      if (!fixtures::is_interrupted()) report.add(time_subject(loaded, workload), own);
    }
  }
  for (const Timing& timing : torch_timings(options, workloads)) report.add(timing, own);
  // Beside only some of its peers, a subject would look too fast.
  if (!subjects.empty() && !fixtures::is_interrupted())
    report_standings(options, own, workloads, report);
  return report.finish();
}

int time_plans(const BenchOptions& options) {
  if (options.subjects.size() > 1) throw fixtures::BadInput("--plans takes one subject");
  SubjectOptions named = options;
  if (!options.subjects.empty()) named.subject = options.subjects[0];
  if (fixtures::is_python(named.subject.value_or("assay")))
    throw fixtures::BadInput("--plans needs a compiled subject");
  const ChosenSubject chosen = choose_subject(
      named, [&](const Catalogue& catalogue) { chosen_workloads(options, catalogue); });
  const std::vector<Workload> workloads = chosen_workloads(options, chosen.catalogue());
  const fixtures::LoadedSubject loaded = load_subject(
      chosen.settings.loaded_name(), chosen.settings.backend, chosen.settings.emulation);
  const Declaration subject = read_declaration(*loaded.subject);
  BenchReport report("Planning for " + chosen.description(), chosen.device.name, options.json);

  fixtures::defer_interrupts();
  for (const Workload& workload : workloads) {
    if (!fixtures::is_interrupted()) report.add(time_planning(loaded, subject, workload));
  }
  report.add_summary_of_planning();
  return report.finish();
}

}  // namespace

int bench_command(const BenchOptions& options) {
  return options.plans ? time_plans(options) : time_kernels(options);
}

}  // namespace assay::properties
