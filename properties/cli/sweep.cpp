#include "properties/tools/sweep/sweep.hpp"

#include <fmt/core.h>

#include <chrono>
#include <set>

#include "properties/case/line.hpp"
#include "properties/cli/commands.hpp"
#include "properties/report/output.hpp"

namespace assay::properties {

int sweep_command(const SweepOptions& options) {
  const auto sweeps_in = [&](const Catalogue& catalogue) {
    return sweeps_for(selection_from(options.operations, options.dtypes, catalogue), options.full,
                      catalogue);
  };
  const ChosenSubject chosen = choose_subject(options, sweeps_in);
  const std::vector<Sweep> sweeps = sweeps_in(chosen.catalogue());
  // An operation that the user named must really be swept.
  const std::vector<std::string> named =
      selection_from(options.operations, {}, chosen.catalogue()).operations;
  std::set<std::string> untried(named.begin(), named.end());
  const fixtures::LoadedSubject loaded = load_subject(
      chosen.settings.loaded_name(), chosen.settings.backend, chosen.settings.emulation);
  std::FILE* const text = options.json ? stderr : stdout;
  fmt::print(text, "Sweeping {} on {}\n", chosen.settings.subject, chosen.description());

  Json document = json_header(chosen);
  std::array<int, verdict_names.size()> counts{};
  Progress progress;
  const auto start = std::chrono::steady_clock::now();
  for (const Sweep& sweep : sweeps) {
    const std::string name = fmt::format("{:<8}{:>4} -> {:<4}", sweep.op->name,
                                         name_of(sweep.dtype), name_of(sweep.output));
    const SweepResult result =
        run_sweep(loaded, sweep, options.jobs > 0 ? options.jobs : usable_cores(), [&](Index done) {
          const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
          progress.show(elapsed.count(), fmt::format("{} {}%", name, 100 * done / sweep.inputs()));
        });
    progress.clear();
    ++counts[static_cast<std::size_t>(result.verdict)];
    if (result.inputs > 0) untried.erase(sweep.op->name);
    fmt::print(text, "{:<5}{} {:>10} inputs, worst {:.3f} ulp\n", name_of(result.verdict), name,
               result.inputs, result.worst_ulps);
    Json row{{"op", sweep.op->name},
             {"dtype", name_of(sweep.dtype)},
             {"out_dtype", name_of(sweep.output)},
             {"verdict", name_of(result.verdict)},
             {"inputs", result.inputs},
             {"failures", result.failures},
             {"worst_ulps", json_number(result.worst_ulps, DType::f64)},
             {"worst_case", to_line(sweep.case_at(result.worst_at))}};
    if (result.failures > 0) {
      row["case"] = to_line(sweep.case_at(result.first_failure));
      fmt::print(text, "  {} wrong; the first: {}\n", result.failures,
                 replay_command_for(sweep.case_at(result.first_failure), chosen));
    }
    std::fflush(text);
    document["sweeps"].push_back(row);
  }

  for (const std::string& op : untried) fmt::print(text, "GAP: {} was never tried\n", op);
  const auto [passed, failed, unsupported, skipped, expected] = counts;
  fmt::print(text, "{}: {} passed, {} failed, {} skipped\n",
             chosen.is_emulated() ? "emulated" : "gpu", passed, failed, unsupported + skipped);
  if (options.json) fmt::print("{}", json_text(document));
  if (failed > 0) return failure_found;
  return passed > 0 && untried.empty() ? all_passed : could_not_run;
}

}  // namespace assay::properties
