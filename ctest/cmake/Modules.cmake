# The shared modules that the assay command loads.

# assay_module(TARGET FILE_NAME SOURCES...) builds lib/assay/FILE_NAME.so.
function(assay_module target file_name)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/assay)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE assay_subject_interface)
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic)
endfunction()

# Has the host compiler build these .cu files, for the emulator, in the calling directory.
function(assay_emulate_sources)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
endfunction()
