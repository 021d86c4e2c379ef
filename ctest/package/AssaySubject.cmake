# assay_add_subject(NAME SOURCES file...
#                   [INCLUDE_DIRECTORIES dir...] [COMPILE_DEFINITIONS def...] [LINK_LIBRARIES target...]
#                   [REGRESSIONS file] [EXPECTATIONS file] [CASES count] [NO_TESTS])
#
# Builds NAME.emulator.so, and NAME.gpu.so if the project has enabled CUDA, in the current binary
# folder, and adds a test NAME.BACKEND.LAW for each law.
function(assay_add_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_TESTS "REGRESSIONS;EXPECTATIONS;CASES"
                        "SOURCES;INCLUDE_DIRECTORIES;COMPILE_DEFINITIONS;LINK_LIBRARIES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "assay_add_subject(${name}) needs SOURCES, and knows no '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT TARGET assay::emulator)
    message(FATAL_ERROR "assay_add_subject needs Assay's harness: install it, or set ASSAY_HARNESS=ON before fetching Assay")
  endif()
  if(NOT TARGET Boost::context)
    set(Boost_USE_STATIC_LIBS ON)
    find_package(Boost CONFIG REQUIRED COMPONENTS context)
  endif()
  find_package(Threads REQUIRED)

  # CMake gives a file one language in a folder, so the host compiler gets files that include them.
  set(wrappers)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    list(LENGTH wrappers place)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}.emulator/${place}.cpp)
    file(CONFIGURE OUTPUT ${wrapper} @ONLY CONTENT
      "#include <cuda_runtime.h>\n#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
    list(APPEND wrappers ${wrapper})
  endforeach()
  add_library(${name}_emulator MODULE ${wrappers})
  target_link_libraries(${name}_emulator PRIVATE assay::emulator)
  target_compile_options(${name}_emulator PRIVATE $<$<CONFIG:>:-O2>)
  get_property(launcher GLOBAL PROPERTY ASSAY_EMULATE_PROGRAM)
  set_target_properties(${name}_emulator PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}")
  add_dependencies(${name}_emulator assay::emulate)

  set(backends emulator)
  if(CMAKE_CUDA_COMPILER_LOADED)
    list(APPEND backends gpu)
    add_library(${name}_gpu MODULE ${arg_SOURCES})
    target_link_libraries(${name}_gpu PRIVATE assay::subject)
    target_compile_features(${name}_gpu PRIVATE cuda_std_17)
  endif()

  foreach(backend IN LISTS backends)
    set(target ${name}_${backend})
    set_target_properties(${target} PROPERTIES
      PREFIX "" OUTPUT_NAME ${name}.${backend} LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
      CXX_SCAN_FOR_MODULES OFF)  # GCC crashes when asked to scan what assay-emulate has preprocessed
    target_include_directories(${target} PRIVATE ${arg_INCLUDE_DIRECTORIES})
    target_compile_definitions(${target} PRIVATE ${arg_COMPILE_DEFINITIONS})
    target_link_libraries(${target} PRIVATE ${arg_LINK_LIBRARIES})
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
    # Clang leaves a sanitizer's symbols to the program that loads the module.
    if(NOT ASSAY_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize=)
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
  endforeach()
  if(arg_NO_TESTS)
    return()
  endif()

  list(JOIN backends , backends)
  set(arguments "--subject [==[${CMAKE_CURRENT_BINARY_DIR}/${name}]==] --backend ${backends}")
  foreach(option regressions expectations)
    string(TOUPPER ${option} keyword)
    if(arg_${keyword})
      cmake_path(ABSOLUTE_PATH arg_${keyword})
      string(APPEND arguments " --${option} [==[${arg_${keyword}}]==]")
    endif()
  endforeach()
  if(arg_CASES)
    string(APPEND arguments " --cases ${arg_CASES}")
  endif()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.tests.cmake)
  file(GENERATE OUTPUT ${script} CONTENT
    "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AssayLawTests.cmake]==])
assay_add_law_tests(${name} [==[$<TARGET_FILE:assay::tests>]==] ${arguments})\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()
