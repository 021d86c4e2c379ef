add_library(assay_reference STATIC
  arithmetic.cpp
  expression.cpp
  number.cpp
  operations.cpp
  reduction.cpp
  statistics.cpp
  steps.cpp
  sums.cpp)
target_include_directories(assay_reference PUBLIC ${PROJECT_SOURCE_DIR})

if(ASSAY_TESTS)
  assay_test(reference_test
    SOURCES expression_test.cpp number_test.cpp operations_test.cpp reduction_test.cpp
    LIBRARIES assay_reference assay_mpfr)
endif()
