assay_folder(numbers)
assay_folder(oracles USES numbers)
assay_folder(catalogue USES oracles)

if(ASSAY_TESTS)
  assay_test(reference_test
    SOURCES
      catalogue/expression_test.cpp
      catalogue/operations_test.cpp
      numbers/number_test.cpp
      oracles/reduction_test.cpp
    LIBRARIES assay_catalogue assay_mpfr)
endif()
