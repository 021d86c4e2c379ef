# The harness's dependencies, all from the distribution. ctest/run installs them.

set(Boost_USE_STATIC_LIBS ON)  # GPU runners need not have it
find_package(Boost CONFIG REQUIRED COMPONENTS context GLOBAL)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Threads REQUIRED)
foreach(library lz4 zstd)
  find_path(ASSAY_${library}_INCLUDE_DIR ${library}.h REQUIRED)
  find_library(ASSAY_${library}_LIBRARY ${library} REQUIRED)
  list(APPEND ASSAY_COMPRESSION_INCLUDE_DIRS ${ASSAY_${library}_INCLUDE_DIR})
  list(APPEND ASSAY_COMPRESSION_LIBRARIES ${ASSAY_${library}_LIBRARY})
endforeach()
find_path(ASSAY_MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(ASSAY_MPFR_LIBRARY mpfr REQUIRED)

add_library(assay_mpfr INTERFACE)
target_include_directories(assay_mpfr SYSTEM INTERFACE ${ASSAY_MPFR_INCLUDE_DIR})
target_link_libraries(assay_mpfr INTERFACE ${ASSAY_MPFR_LIBRARY})
