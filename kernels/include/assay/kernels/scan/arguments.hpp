// The arguments of the scan.
#pragma once

#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

// A row is one segment.
struct ScanGeometry {
  RowsGeometry rows;
  // The most elements between the start of an output pack and that of a split.
  int slack = 0;
  bool writes_packs = false;
  bool is_exclusive = false;
};

}  // namespace assay::detail
