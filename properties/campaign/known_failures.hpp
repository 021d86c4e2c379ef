// An expectations file: case lines that say which law they break.
#pragma once

#include <filesystem>

#include "properties/campaign/failure.hpp"
#include "properties/generate/selection.hpp"
#include "properties/worker/protocol.hpp"

namespace assay::properties {

struct KnownFailures {
  struct Confirmed {
    Case line;
    Fingerprint fingerprint;
    bool is_of_rounding = false;
  };

  std::vector<Confirmed> confirmed;
  // Lines that should fail and pass.
  std::vector<std::string> unexpected_passes;
  // Lines that could not show whether they still fail, each with the reason.
  std::vector<std::pair<std::string, std::string>> unconfirmed;
};

// Runs the file's lines of the selected operations. Throws BadInput for a line with no `fails`.
KnownFailures try_known_failures(const std::filesystem::path& file,
                                 const reference::Catalogue& catalogue, const Selection& selection,
                                 const WorkerSettings& settings);

}  // namespace assay::properties
