// Known failures: case lines that say which law they break.
#pragma once

#include <filesystem>

#include "properties/campaign/failure.hpp"
#include "properties/generate/generator.hpp"
#include "properties/worker/protocol.hpp"

namespace assay::properties {

struct KnownFailures {
  std::vector<Fingerprint> fingerprints;
  // Lines that should fail and pass.
  std::vector<Case> unexpected_passes;
  // Lines that could not show whether they still fail, each with the reason.
  std::vector<std::pair<Case, std::string>> untried;

  [[nodiscard]] bool cover(const Fingerprint& failure) const;
};

// Throws BadInput for a line with no `fails`.
std::vector<Case> read_known_failures(const std::filesystem::path& path);

// Runs the selected lines. One that still fails as it says stands for the failures like it.
KnownFailures try_known_failures(const std::vector<Case>& lines, const Selection& selection,
                                 const WorkerSettings& settings);

}  // namespace assay::properties
