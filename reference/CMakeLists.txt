add_library(assay_reference STATIC
  arithmetic.cpp
  number.cpp
  operations.cpp
  reduction.cpp
  statistics.cpp
  sums.cpp)
target_include_directories(assay_reference PUBLIC ${PROJECT_SOURCE_DIR})
