# The planner and the other parts that need no CUDA.
add_library(assay_planner STATIC
  src/dims.cpp
  src/dtype.cpp
  src/plan/across_rows.cpp
  src/plan/checks.cpp
  src/plan/columns.cpp
  src/plan/companions.cpp
  src/plan/dense.cpp
  src/plan/few_rows.cpp
  src/plan/held_rows.cpp
  src/plan/iteration.cpp
  src/plan/lines.cpp
  src/plan/map.cpp
  src/plan/overlap.cpp
  src/plan/packed.cpp
  src/plan/packed_columns.cpp
  src/plan/reduce.cpp
  src/plan/reduction.cpp
  src/plan/rows.cpp
  src/plan/rowwise.cpp
  src/plan/rowwise_columns.cpp
  src/plan/rowwise_copied.cpp
  src/plan/rowwise_lanes.cpp
  src/plan/rowwise_lie.cpp
  src/plan/rowwise_long.cpp
  src/plan/rowwise_own.cpp
  src/plan/rowwise_packs.cpp
  src/plan/rowwise_permuted.cpp
  src/plan/rowwise_short.cpp
  src/plan/rowwise_spread.cpp
  src/plan/rowwise_staged.cpp
  src/plan/rowwise_strips.cpp
  src/plan/scan.cpp
  src/plan/scan_spread.cpp
  src/plan/short_rows.cpp
  src/plan/sides.cpp
  src/plan/small_matrices.cpp
  src/plan/splitting.cpp
  src/plan/spread.cpp
  src/plan/squares.cpp
  src/plan/strided.cpp
  src/plan/strip_steps.cpp
  src/plan/tiled.cpp
  src/plan/turned.cpp
  src/plan/turned_outputs.cpp)
target_include_directories(assay_planner PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(assay_planner PUBLIC assay_kernels)
target_compile_features(assay_planner PUBLIC cxx_std_20)

# Built here by nvcc, and again in fixtures/subjects/assay for the emulator. Slowest first.
set(sources
  src/named/extremes.cu
  src/named/moves.cu
  src/named/totals.cu
  src/named/comparing.cu
  src/named/math.cu
  src/named/arithmetic.cu
  src/named/statistics.cu
  src/named/signs.cu
  src/named/softmax.cu
  src/named/norms.cu
  src/named/scan.cu
  src/current_device.cpp
  src/context.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(ASSAY_LIBRARY_SOURCES ${sources} PARENT_SCOPE)

if(ASSAY_HAS_CUDA)
  add_library(assay STATIC ${sources})
  add_library(assay::assay ALIAS assay)
  target_link_libraries(assay PUBLIC assay_planner CUDA::cudart_static)
endif()
