cmake_minimum_required(VERSION 3.25)
project(tutorial CXX)
enable_testing()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

find_package(assay REQUIRED)
assay_add_subject(half_sum SOURCES half_sum.cu subject.cu REGRESSIONS regressions.cases)
