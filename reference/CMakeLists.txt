assay_folder(numbers)
assay_folder(oracles USES numbers)
assay_folder(bounded USES oracles)
assay_folder(signature USES numbers)
assay_folder(catalogue USES oracles signature)

if(ASSAY_TESTS)
  assay_test(reference_test
    SOURCES
      bounded/bounded_test.cpp
      catalogue/expression_test.cpp
      catalogue/operations_test.cpp
      numbers/number_test.cpp
      oracles/reduction_test.cpp
      signature/signature_test.cpp
    LIBRARIES assay_bounded assay_catalogue assay_mpfr)
endif()
