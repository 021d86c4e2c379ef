# The shared modules that the assay command loads.

# assay_module(TARGET FILE_NAME SOURCES... [INSTALLED]) builds lib/assay/FILE_NAME.so.
function(assay_module target file_name)
  cmake_parse_arguments(PARSE_ARGV 2 arg INSTALLED "" "")
  add_library(${target} MODULE ${arg_UNPARSED_ARGUMENTS})
  if(arg_INSTALLED AND ASSAY_INSTALL)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/runtime)
    install(TARGETS ${target} DESTINATION lib/assay COMPONENT harness)
  endif()
  cmake_path(SET path ${ASSAY_MODULE_DIR}/${file_name})
  cmake_path(GET path PARENT_PATH directory)
  cmake_path(GET path FILENAME name)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY $<1:${directory}>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE assay_subject_interface)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic $<$<NOT:$<BOOL:${ASSAY_SANITIZE}>>:LINKER:--no-undefined>)
endfunction()

# assay_cuda_modules(NAME FILE_NAME SOURCES file... [LIBRARIES target...] [INSTALLED]) compiles once, and
# links twice: NAME_gpu with NVIDIA's static runtime, and NAME_emulated with the PTX emulator.
function(assay_cuda_modules name file_name)
  cmake_parse_arguments(PARSE_ARGV 2 arg INSTALLED "" "SOURCES;LIBRARIES")
  if(arg_INSTALLED)
    set(installed INSTALLED)
  endif()
  assay_module(${name}_gpu ${file_name}.gpu ${arg_SOURCES} ${installed})
  target_link_libraries(${name}_gpu PRIVATE ${arg_LIBRARIES})
  assay_module(${name}_emulated ${file_name}.emulator $<TARGET_OBJECTS:${name}_gpu> ${installed})
  assay_link_ptx_emulator(${name}_emulated ${arg_LIBRARIES})
endfunction()

# The stand-in comes first, so nothing is taken from a static runtime that the libraries name.
function(assay_link_ptx_emulator target)
  target_link_libraries(${target} PRIVATE assay_cudart ${ARGN})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  add_dependencies(${target} assay_stand_ins)
endfunction()

# Has the host compiler build these .cu files, for the source emulator, in the calling directory.
function(assay_emulate_sources)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
endfunction()

# For a .cu file that nvcc also builds in the calling directory: a C++ file that includes it.
function(assay_emulated_copy source result)
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(path ${source} ABSOLUTE)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
  set(${result} ${wrapper} PARENT_SCOPE)
endfunction()

# Gives a target the name assay::NAME, in this build and once installed.
function(assay_export_as target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(assay::${name} ALIAS ${target})
  else()
    add_library(assay::${name} ALIAS ${target})
  endif()
endfunction()
