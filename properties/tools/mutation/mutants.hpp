// The planted faults: reading their records, building them, and hunting each.
#pragma once

#include <filesystem>

#include "properties/campaign/campaign.hpp"

namespace assay::properties {

struct Mutant {
  std::string name;
  std::string fault_class;
  std::string op;
  DType dtype = DType::f32;
  // No small case can show it, so its shrunk size is left out of the median.
  bool needs_size = false;
  // For the fault that is about compiling: what the compiler's error must mention.
  std::string must_not_compile;
  // It works on every GPU, so only --strict makes it a failure.
  bool is_a_warning = false;

  [[nodiscard]] std::string target() const { return "mutant_" + name; }
  [[nodiscard]] std::string control_target() const;
};

struct Hunt {
  bool caught = false;
  std::string problem{};                  // why not
  std::vector<Index> cases_to_failure{};  // for each seed that caught it
  std::vector<Index> shrunk_elements{};
  std::string law{};  // these two on the first seed
  std::string line{};
};

std::vector<Mutant> read_mutants(const std::filesystem::path& folder);

// Throws CannotRun if one does not build: a compile error is no catch.
void build_mutants(const std::vector<Mutant>& mutants, int jobs);

// Whether the unedited copy passes. Returns the failure, if any.
std::optional<std::string> check_control(const Mutant& mutant);

// Searches with generated cases alone, knowing only the operation and the dtype.
Hunt hunt(const Mutant& mutant, const std::vector<std::uint64_t>& seeds);

}  // namespace assay::properties
