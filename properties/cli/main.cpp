// The assay command: its options, and the exit status for each way of ending.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "fixtures/loader/emulators.hpp"
#include "properties/cli/commands.hpp"
#include "properties/cli/run.hpp"
#include "properties/worker/serve.hpp"

namespace assay::properties {
namespace {

const CLI::Range seconds_range(0.0, 1e9);

void add_subject_options(CLI::App& command, SubjectOptions& options) {
  command
      .add_option("--arch", options.emulation.architecture,
                  "The device to emulate, and what a .cu file is compiled for")
      ->check(CLI::IsMember(fixtures::emulated_architectures));
  command.add_flag("--strict", options.emulation.is_strict, "The emulator's warnings fail too");
  command.add_option("-I", options.include_directories, "A folder of headers for a .cu file")
      ->allow_extra_args(false);
  command.add_option("-D", options.definitions, "A macro for a .cu file")->allow_extra_args(false);
}

template <class Options>
CLI::App& add_command(CLI::App& app, const char* name, const char* purpose, Options& options) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.add_option("--backend", options.backend, "auto takes a GPU where there is one")
      ->check(CLI::IsMember({"auto", "gpu", "emulator", "host"}))
      ->capture_default_str();
  if constexpr (requires { options.subjects; }) {
    command
        .add_option("--subject", options.subjects, "Names or module paths [every one available]")
        ->delimiter(',')
        ->allow_extra_args(false);
  } else {
    command.add_option("--subject", options.subject,
                       "A name, a .cu file, the path of a module, or a Python file [assay]");
    add_subject_options(command, options);
  }
  command.add_flag("--json", options.json, "Print one JSON document");
  return command;
}

void add_judging_options(CLI::App& command, CommonOptions& options) {
  command
      .add_option("--timeout", options.timeout,
                  "Seconds before a small case is a hang; 0 for never")
      ->check(CLI::Range(0, 1000000))
      ->capture_default_str();
  command.add_flag("--for-sanitizer", options.for_sanitizer,
                   "Allocate each GPU buffer exactly, for a run under compute-sanitizer");
}

template <class Options>
void add_selection_options(CLI::App& command, Options& options) {
  command.add_option("--op", options.operations, "Only these operations")->delimiter(',');
  command.add_option("--dtype", options.dtypes, "Only these dtypes")->delimiter(',');
  command.add_option("--jobs", options.jobs, "How many to run at once [by the cores]")
      ->check(CLI::Range(1, 1024));
}

CLI::App& add_check(CLI::App& app, CheckOptions& options) {
  CLI::App& command = add_command(
      app, "check", "Generate cases, run them, judge them, shrink the failures", options);
  add_selection_options(command, options);
  command
      .add_option("--family", options.families,
                  "Only these of small, large, span, plan, misuse, huge")
      ->delimiter(',');
  command.add_option("--seed", options.seed, "Of the case stream [random; 0 with --shard]");
  command
      .add_option(
          "--cases", options.cases,
          fmt::format("How many, over all shards [{} for the library, unless --time is given]",
                      default_cases))
      ->check(CLI::Range(Index{1}, Index{1} << 62));
  command
      .add_option("--time", options.seconds,
                  "Start no case after this many seconds, and cut the last ones off 8 s later")
      ->check(seconds_range);
  command.add_option("--shard", options.shard, "I/N runs every Nth case, from case I (0 to N - 1)");
  command.add_option("--out", options.out, "A folder for the results and the failures' records");
  command
      .add_option("--search", options.search,
                  "What is added to the stream of cases; off with --family")
      ->check(CLI::IsMember({"guided", "sizes", "off"}))
      ->capture_default_str();
  command.add_option("--corpus", options.corpus,
                     "A case file to start from, and to add the useful cases to");
  command.add_option("--lcov", options.lcov, "A file for the coverage of device code");
  command.add_option("--expectations", options.expectations, "A file of known failures");
  command
      .add_option("--max-failures", options.max_failures, "Stop after this many distinct failures")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  command.add_option("--shrink-time", options.shrink_seconds, "Seconds for shrinking each failure")
      ->check(seconds_range)
      ->capture_default_str();
  add_judging_options(command, options);
  return command;
}

CLI::App& add_save(CLI::App& app, SaveOptions& options) {
  CLI::App& command = add_command(
      app, "save", "Keep failures as regressions, which CTest runs from then on", options);
  command.add_option("record-or-line", options.sources, "Failure records, results, or case lines")
      ->required();
  command.add_option("--to", options.to,
                     "The case file [the checkout's fixtures/regressions/found.cases]");
  command.add_flag("--expected", options.expected,
                   "Keep them as known failures, for --expectations");
  return command;
}

CLI::App& add_report(CLI::App& app, ReportOptions& options) {
  CLI::App& command = *app.add_subcommand("report", "Merge results into one HTML page");
  command.add_option("folder", options.folders, "Where `assay check --out` wrote")->required();
  command.add_option("--out", options.out, "The page, or a folder for it")->capture_default_str();
  command.add_option("--junit", options.junit, "Also write JUnit XML to this file");
  command.add_flag("--json", options.json, "Print one JSON document");
  return command;
}

int run(int count, char** arguments) {
  CLI::App app(
      "Checks CUDA kernels against host references, on a GPU or on an emulator.\n"
      "Exit status: 0 passed, 1 a failure was found, 2 bad usage or input, 77 could not run.",
      "assay");
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.require_subcommand(0, 1);

  CheckOptions check_options;
  const CLI::App& check = add_check(app, check_options);

  ReplayOptions replay_options;
  CLI::App& replay = add_command(app, "replay", "Run exactly these cases and show got against want",
                                 replay_options);
  replay
      .add_option("line-or-file", replay_options.sources,
                  "Case lines, files of them, or failure records")
      ->required();
  replay.add_flag("--shrink", replay_options.shrink, "Shrink each case that fails");
  add_judging_options(replay, replay_options);

  SaveOptions save_options;
  const CLI::App& save = add_save(app, save_options);
  ReportOptions report_options;
  const CLI::App& report = add_report(app, report_options);

  SweepOptions sweep_options;
  CLI::App& sweep = add_command(
      app, "sweep", "Run every 8- and 16-bit float through the unary operations and casts",
      sweep_options);
  add_selection_options(sweep, sweep_options);
  sweep.add_flag("--full", sweep_options.full,
                 "Also every f32 input, and every pair of f16 through add, mul and div");

  BenchOptions bench_options;
  CLI::App& bench = add_command(app, "bench", "Time subjects side by side on a GPU", bench_options);
  bench.add_option("workload", bench_options.workloads,
                   "Workload names or case lines [every workload]");
  bench.add_flag("--plans", bench_options.plans,
                 "Run nothing: show one subject's launches, and the host's time to plan them");
  bench.add_flag("--widths", bench_options.widths,
                 "Time row and column sums over widths from 1 to 65,537");
  bench.add_flag("--real-shapes", bench_options.real_shapes,
                 "Time shapes from common networks, and random ones that were slow");
  CLI::Option* const survey =
      bench.add_option("--survey", bench_options.survey, "Time this many random workloads")
          ->check(CLI::Range(1, 100000));
  bench.add_option("--seed", bench_options.survey_seed, "Of the survey [0]")->needs(survey);
  bench
      .add_option("--bytes", bench_options.survey_bytes,
                  "The size of each input of the survey [from 100 KB to 512 MiB]")
      ->check(CLI::Range(std::int64_t{1024}, std::int64_t{1} << 40))
      ->needs(survey);

  RunOptions run_options;
  const CLI::App& run_program = add_run(app, run_options);

  CommonOptions list_options;
  const CLI::App& list =
      add_command(app, "list", "Show subjects, operations, laws and devices", list_options);
  const CLI::App& worker = *app.add_subcommand("worker")->group("");

  fixtures::read_numbers_as_decimal(app);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? all_passed : bad_usage;
  }
  if (check.parsed()) return check_command(check_options);
  if (replay.parsed()) return replay_command(replay_options);
  if (save.parsed()) return save_command(save_options);
  if (report.parsed()) return report_command(report_options);
  if (sweep.parsed()) return sweep_command(sweep_options);
  if (bench.parsed()) return bench_command(bench_options);
  if (run_program.parsed()) return run_command(run_options);
  if (list.parsed()) return list_command(list_options);
  if (worker.parsed()) return serve_as_worker();
  fmt::print(stderr, "{}", app.help());
  return bad_usage;
}

}  // namespace
}  // namespace assay::properties

int main(int count, char** arguments) {
  return assay::fixtures::run_program("assay",
                                      [&] { return assay::properties::run(count, arguments); });
}
