# A user's project, written against release 0.1.0. Nothing in this folder follows later changes.
cmake_minimum_required(VERSION 3.25)
project(user_of_assay C CXX)
enable_testing()

set(components harness)
set(targets command tests emulate subject emulator emulator_runtime)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  list(APPEND components library)
  list(APPEND targets assay planner kernels)
endif()
find_package(assay 0.1 REQUIRED COMPONENTS ${components})
foreach(target IN LISTS targets)
  if(NOT TARGET assay::${target})
    message(SEND_ERROR "The target assay::${target} is gone")
  endif()
endforeach()

add_subdirectory(modules)

assay_add_subject(half_sum SOURCES examples/tutorial/half_sum.cu examples/tutorial/subject.cu NO_TESTS)

add_library(row_threads INTERFACE)
target_compile_definitions(row_threads INTERFACE ROW_THREADS=32)
assay_add_subject(mine SOURCES snippets/subject.cu
  INCLUDE_DIRECTORIES snippets COMPILE_DEFINITIONS SUBJECT_RELEASE="7.1" LINK_LIBRARIES row_threads
  REGRESSIONS stored/mine.cases EXPECTATIONS stored/mine-known.cases CASES 100)

if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_STANDARD 20)
  foreach(source examples/named.cpp examples/fused.cu examples/ecosystem.cu snippets/library.cpp snippets/fusion.cu)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE assay::assay)
  endforeach()
endif()
