add_library(assay_kernels INTERFACE)
target_include_directories(assay_kernels INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
