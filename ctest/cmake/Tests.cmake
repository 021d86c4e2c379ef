# Registering GoogleTest programs with CTest.

include(GoogleTest)

# A test's own code takes longer to optimise fully than to run, and its headers longer to parse.
add_library(assay_test_settings INTERFACE)
target_link_libraries(assay_test_settings INTERFACE GTest::gmock fmt::fmt nlohmann_json::nlohmann_json)
target_link_options(assay_test_settings INTERFACE LINKER:--as-needed)
target_compile_definitions(assay_test_settings INTERFACE ASSAY_FOR_TESTS)
target_compile_options(assay_test_settings INTERFACE -O1 -fPIC)
file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
add_library(assay_test_headers OBJECT ${PROJECT_BINARY_DIR}/test_headers.cpp)
target_link_libraries(assay_test_headers PRIVATE assay_test_settings)
target_precompile_headers(assay_test_headers PRIVATE ${CMAKE_CURRENT_LIST_DIR}/common_headers.hpp)

# assay_test(NAME SOURCES file... LIBRARIES target... [NEEDS target...] [LABEL label])
# Without LABEL, a test's label follows from its name: gpu if it starts with Gpu, huge if it has Huge
# in it, emulator if it starts with Emulator, and otherwise unit.
function(assay_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Kernels for the source emulator need its flags.
  if(NOT arg_LIBRARIES MATCHES "assay_emulat(or|ed)(;|$)")
    target_link_libraries(${name} PRIVATE assay_test_settings)
    target_precompile_headers(${name} REUSE_FROM assay_test_headers)
  endif()
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  if(arg_LABEL)
    gtest_discover_tests(${name} TEST_PREFIX ${arg_LABEL}. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${arg_LABEL})
    return()
  endif()
  foreach(labelled "gpu=Gpu*" "huge=*Huge*-Gpu*" "emulator=Emulator*-*Huge*" "unit=-Gpu*:Emulator*:*Huge*")
    string(REGEX MATCH "(.*)=(.*)" labelled ${labelled})
    gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 TEST_FILTER ${CMAKE_MATCH_2}
                         PROPERTIES LABELS ${CMAKE_MATCH_1})
  endforeach()
endfunction()

# assay_test_on_ptx_emulator(TEST PROGRAM LIBRARIES...) runs a GPU program's objects under `assay run`.
function(assay_test_on_ptx_emulator test program)
  add_executable(${program}_emulated $<TARGET_OBJECTS:${program}>)
  assay_link_ptx_emulator(${program}_emulated ${ARGN})
  add_test(NAME ${test} COMMAND assay_command run -- $<TARGET_FILE:${program}_emulated>)
  set_tests_properties(${test} PROPERTIES LABELS emulator FAIL_REGULAR_EXPRESSION "SKIPPED|no kernel ran")
endfunction()

# A module that only tests load, as lib/assay/tests/NAME.emulator.so and NAME.gpu.so. It is for the PTX
# emulator where there is CUDA, unless SOURCE_EMULATOR is given.
function(assay_test_module name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg SOURCE_EMULATOR "" LIBRARIES)
  add_custom_target(assay_${name} DEPENDS assay_${name}_emulated)
  if(ASSAY_HAS_CUDA AND NOT arg_SOURCE_EMULATOR)
    assay_cuda_modules(assay_${name} tests/${name} SOURCES ${source} LIBRARIES ${arg_LIBRARIES})
  else()
    assay_source_emulator_module(${name} ${source})
  endif()
  if(ASSAY_HAS_CUDA AND arg_SOURCE_EMULATOR)
    assay_module(assay_${name}_gpu tests/${name}.gpu ${source})
  endif()
  if(ASSAY_HAS_CUDA)
    add_dependencies(assay_${name} assay_${name}_gpu)
  endif()
endfunction()

function(assay_source_emulator_module name source)
  assay_emulated_copy(${source} emulated)
  assay_module(assay_${name}_emulated tests/${name}.emulator ${emulated})
  target_link_libraries(assay_${name}_emulated PRIVATE assay_emulator)
endfunction()
