assay_test(planner_test SOURCES planner_test.cpp LIBRARIES assay_planner)
target_include_directories(planner_test PRIVATE ../src)

find_path(ASSAY_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
include_directories(SYSTEM ${ASSAY_DLPACK_INCLUDE_DIR})
assay_test(api_test_emulator SOURCES api_test.cpp LIBRARIES assay_emulated LABEL emulator)
if(ASSAY_HAS_CUDA)
  assay_test(api_test_gpu SOURCES api_test.cpp LIBRARIES assay::assay LABEL gpu)
endif()
