# The planner and the other parts that need no CUDA.
add_library(assay_planner STATIC
  src/checks.cpp
  src/dims.cpp
  src/dtype.cpp
  src/iteration.cpp
  src/overlap.cpp
  src/plan_map.cpp
  src/plan_reduce.cpp
  src/reduce_strategies.cpp
  src/softmax_strategies.cpp
  src/staged_strategies.cpp)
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
  src/context.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(ASSAY_LIBRARY_SOURCES ${sources} PARENT_SCOPE)

if(ASSAY_HAS_CUDA)
  add_library(assay STATIC ${sources})
  add_library(assay::assay ALIAS assay)
  target_include_directories(assay PRIVATE src)
  target_link_libraries(assay PUBLIC assay_planner CUDA::cudart_static)
endif()
