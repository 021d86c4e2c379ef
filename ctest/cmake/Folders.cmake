# One library for each folder of the harness, so that the linker enforces who may use whom.

# assay_folder(FOLDER [USES folder...] [LIBRARIES target...]) makes the target assay_<FOLDER's last
# name> of the folder's sources, less its tests and programs.
function(assay_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzzer|/main)\\.cpp$")
  list(TRANSFORM arg_USES PREPEND assay_)
  add_library(assay_${name} STATIC ${sources})
  target_include_directories(assay_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(assay_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})

  # A program links every folder and so hides a forbidden call. This link has only what is named.
  if(ASSAY_TESTS AND NOT ASSAY_SANITIZE)
    add_library(assay_${name}_alone MODULE $<TARGET_OBJECTS:assay_${name}>)
    target_link_libraries(assay_${name}_alone PRIVATE ${arg_USES} ${arg_LIBRARIES})
    target_link_options(assay_${name}_alone PRIVATE LINKER:--no-undefined)
    set_target_properties(assay_${name}_alone PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endfunction()
