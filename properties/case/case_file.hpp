// Files of case lines. A case is far larger than its line, so they are visited one at a time.
#pragma once

#include <filesystem>

#include "properties/case/line.hpp"

namespace assay::properties {

using CaseVisitor = std::function<void(const Case&)>;

// These throw BadInput, naming the file and the line.
void for_each_case_in(const std::filesystem::path& file, const Catalogue& catalogue,
                      const CaseVisitor& visit);
void for_each_case_in(std::string_view text, const std::string& source, const Catalogue& catalogue,
                      const CaseVisitor& visit);

}  // namespace assay::properties
