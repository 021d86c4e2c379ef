# Read by CTest, not by CMake.

# Gives a test one GPU of those in CTest's resource file, where there is such a file.
function(assay_use_a_gpu test)
  set_tests_properties(${test} PROPERTIES LABELS gpu RESOURCE_GROUPS gpus:1)
endfunction()
set(ASSAY_ON_GPU sh ${CMAKE_CURRENT_LIST_DIR}/on-gpu)

# assay_add_law_tests(PREFIX PROGRAM ARGUMENTS...) adds each test that assay-tests lists.
function(assay_add_law_tests prefix program)
  execute_process(COMMAND ${program} ${ARGN} --gtest_list_tests OUTPUT_VARIABLE listing RESULT_VARIABLE failed)
  if(failed)
    add_test(${prefix}.NOT_BUILT ${program} ${ARGN})
    return()
  endif()
  execute_process(COMMAND mkdir -p Testing/Temporary ERROR_QUIET)
  string(REGEX MATCHALL "[a-z_]+\\.?" words "${listing}")
  foreach(word IN LISTS words)
    if(word MATCHES "(.*)\\.$")
      set(backend ${CMAKE_MATCH_1})
      # The tests of a back end share one run, which lasts no longer than this call of CTest.
      get_filename_component(shared_run Testing/Temporary/${prefix}.${backend}.json ABSOLUTE)
      file(REMOVE ${shared_run})
      continue()
    endif()
    set(test ${prefix}.${backend}.${word})
    if(backend STREQUAL "gpu")
      add_test(${test} ${ASSAY_ON_GPU} ${program} ${ARGN} --gtest_filter=gpu.${word})
      assay_use_a_gpu(${test})
    else()
      add_test(${test} ${program} ${ARGN} --gtest_filter=${backend}.${word})
      set_tests_properties(${test} PROPERTIES LABELS ${backend})
    endif()
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]"
                         ENVIRONMENT "ASSAY_SHARED_RUN=${shared_run}")
  endforeach()
endfunction()
