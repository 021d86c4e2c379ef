assay_test(planner_test
  SOURCES planner/map_test.cpp planner/overlap_test.cpp planner/reduce_test.cpp planner/rowwise_test.cpp
          planner/tiling_test.cpp
  LIBRARIES assay_planner)
target_include_directories(planner_test PRIVATE ../src)

find_path(ASSAY_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
include_directories(SYSTEM ${ASSAY_DLPACK_INCLUDE_DIR})
if(ASSAY_HAS_CUDA)
  assay_test(api_test_gpu SOURCES api_test.cpp dlpack_test.cpp LIBRARIES assay::assay LABEL gpu)
  assay_test_on_ptx_emulator(emulator.Api api_test_gpu assay::assay GTest::gmock GTest::gtest_main)
else()
  assay_test(api_test_emulator SOURCES api_test.cpp dlpack_test.cpp LIBRARIES assay_emulated LABEL emulator)
endif()
assay_emulated_copy(expression_test.cu expression_test)
assay_test(expression_test SOURCES ${expression_test} ../src/context.cpp ../src/current_device.cpp
           LIBRARIES assay_planner assay_emulator LABEL emulator)
