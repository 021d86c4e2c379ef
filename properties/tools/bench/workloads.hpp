// What the benchmark times.
#pragma once

#include <string>

#include "properties/case/line.hpp"

namespace assay::properties {

struct Workload {
  std::string name;
  Case test;
};

std::vector<Workload> standard_workloads();
// Throws BadInput.
Workload find_workload(std::string_view name_or_line, const Catalogue& catalogue = {});
// Row and column sums of 1 GiB, around every power of two from 1 to 65,537 wide.
std::vector<Workload> width_workloads();

}  // namespace assay::properties
