#include "properties/tools/mutation/mutants.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/process.hpp"
#include "properties/case/line.hpp"
#include "properties/case/problem.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

WorkerSettings settings_for(const Mutant& mutant, const std::string& target) {
  WorkerSettings settings{fmt::format("{}/mutants/{}.so", ASSAY_BINARY_DIR, target),
                          fixtures::Backend::emulator};
  settings.emulation.is_strict = mutant.is_a_warning;
  return settings;
}

std::vector<std::string> build_command() { return {ASSAY_CMAKE, "--build", ASSAY_BINARY_DIR}; }

CampaignSettings search_for(const Mutant& mutant, const std::string& target, std::uint64_t seed,
                            Index cases) {
  return {.worker = settings_for(mutant, target),
          .selection = {{mutant.op}, {mutant.dtype}},
          .seed = seed,
          .budget = {cases},
          .jobs = 1,
          .max_failures = 1,
          .shrink_seconds = 10};
}

Hunt hunt_by_compiling(const Mutant& mutant) {
  std::vector<std::string> command = build_command();
  command.insert(command.end(), {"--target", mutant.target()});
  const fixtures::Captured build = fixtures::run_and_capture(command, true);
  if (build.exit_status == 0) return {.problem = "it compiles"};
  if (build.output.find(mutant.must_not_compile) == std::string::npos) {
    return {.problem = "it fails to compile for another reason:\n" + build.output};
  }
  return {.caught = true, .law = "compile"};
}

}  // namespace

std::string Mutant::control_target() const {
  return fmt::format("control_{}_{}", op, name_of(dtype));
}

std::vector<Mutant> read_mutants(const std::filesystem::path& folder) {
  std::vector<Mutant> mutants;
  for (const auto& file : std::set(begin(std::filesystem::directory_iterator(folder)),
                                   std::filesystem::directory_iterator())) {
    if (file.path().extension() != ".json") continue;
    for (const nlohmann::json& record : nlohmann::json::parse(std::ifstream(file.path()))) {
      mutants.push_back({record.at("name"), file.path().stem(), record.at("op"),
                         parse_dtype(record.at("dtype").get<std::string>()),
                         record.value("needs_size", false), record.value("must_not_compile", ""),
                         record.value("is_a_warning", false)});
    }
  }
  return mutants;
}

void build_mutants(const std::vector<Mutant>& mutants, int jobs) {
  std::vector<std::string> command = build_command();
  // The unedited compile test is the control of the mutant that must not compile.
  command.insert(command.end(),
                 {"--parallel", std::to_string(jobs), "--target", "control_every_type"});
  for (const Mutant& mutant : mutants) {
    if (mutant.must_not_compile.empty())
      command.insert(command.end(), {mutant.target(), mutant.control_target()});
  }
  if (fixtures::wait_for(fixtures::spawn(command, {{STDERR_FILENO, STDOUT_FILENO}})) != 0)
    throw fixtures::CannotRun("the mutants did not all build");
}

std::optional<std::string> check_control(const Mutant& mutant) {
  constexpr Index cases = 500;
  CampaignSettings settings = search_for(mutant, mutant.control_target(), 0, cases);
  settings.search = SearchMode::off;  // each line that catches the mutant is tried on it too
  const Tally tally = run_campaign(settings);
  if (!tally.failures.empty()) return to_line(tally.failures[0].shrunk);
  return tally.count(Verdict::pass) > 0 ? std::nullopt : std::optional<std::string>("no case ran");
}

Hunt hunt(const Mutant& mutant, const std::vector<std::uint64_t>& seeds) {
  if (!mutant.must_not_compile.empty()) return hunt_by_compiling(mutant);
  Hunt result;
  for (const std::uint64_t seed : seeds) {
    const Tally tally = run_campaign(search_for(mutant, mutant.target(), seed, default_cases));
    if (tally.failures.empty()) {
      result.problem = fmt::format("it survives {} cases of seed {}", tally.executed(), seed);
      return result;
    }
    const Failure& failure = tally.failures[0];
    const std::string line = to_line(failure.shrunk);
    const auto verdict_on = [&](const std::string& target) {
      Worker worker(settings_for(mutant, target));
      return worker.run(parse_line(line, worker.greeting().declaration.catalogue)).verdict;
    };
    // A sample may show a fault of memory where its values cannot be judged.
    const Verdict control = verdict_on(mutant.control_target());
    if (verdict_on(mutant.target()) != Verdict::fail ||
        (control != Verdict::pass && !(control == Verdict::skipped && failure.shrunk.is_sampled))) {
      result.problem = "this line does not fail on it and pass on the control: " + line;
      return result;
    }
    result.cases_to_failure.push_back(failure.cases_before + 1);
    result.shrunk_elements.push_back(resolve(failure.shrunk).count);
    if (result.line.empty()) {
      result.law = name_of(failure.law);
      result.line = line;
    }
  }
  result.caught = true;
  return result;
}

}  // namespace assay::properties
