// The file of useful cases that one run leaves for the next.
#pragma once

#include <filesystem>

#include "properties/search/guide.hpp"

namespace assay::properties {

// These throw BadInput. The first makes the file if there is none.
std::vector<Case> read_corpus(const std::filesystem::path& file,
                              const reference::Catalogue& catalogue);
// Appends those that the file lacks, and returns how many. Runs may share the file.
Index extend_corpus(const std::filesystem::path& file, const std::vector<Guide::Shared>& cases);

}  // namespace assay::properties
