assay_folder(case USES catalogue buffers)
assay_folder(ready LIBRARIES assay_subject_interface)
assay_folder(contract USES case bounded ready)
assay_folder(generate USES contract LIBRARIES rapidcheck)
assay_folder(shrink USES case LIBRARIES rapidcheck)
assay_folder(judge USES contract loader)
assay_folder(worker USES judge LIBRARIES nlohmann_json::nlohmann_json)
assay_folder(search USES generate shrink)
assay_folder(campaign USES worker search)
assay_folder(report USES campaign LIBRARIES pugixml::pugixml)
target_compile_definitions(assay_report PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")
assay_folder(tools/bench USES judge generate shrink LIBRARIES nlohmann_json::nlohmann_json)
assay_folder(tools/sweep USES judge generate LIBRARIES assay_mpfr)
assay_folder(cli USES report bench sweep LIBRARIES CLI11::CLI11)

add_executable(assay_command cli/main.cpp)
set_target_properties(assay_command PROPERTIES OUTPUT_NAME assay)
target_link_libraries(assay_command PRIVATE assay_cli)
assay_export_as(assay_command command)

assay_folder(gtest USES report)
add_executable(assay_suite gtest/main.cpp)
set_target_properties(assay_suite PROPERTIES OUTPUT_NAME assay-tests)
target_link_libraries(assay_suite PRIVATE assay_gtest CLI11::CLI11 GTest::gtest)
add_dependencies(assay_suite assay_command)
assay_export_as(assay_suite tests)

assay_module(assay_python_worker python_worker python/python_worker.cpp INSTALLED)
target_link_libraries(assay_python_worker PRIVATE assay_worker)
target_link_options(assay_python_worker PRIVATE LINKER:--as-needed)

add_custom_target(assay_emulated_form DEPENDS assay_command assay_python_worker)
add_custom_target(assay_programs DEPENDS assay_emulated_form assay_suite assay_emulate)
if(ASSAY_HAS_CUDA)
  add_dependencies(assay_emulated_form assay_stand_ins)
  add_dependencies(assay_programs assay_gpu_runtime)
endif()
if(ASSAY_LIBRARY)
  add_dependencies(assay_emulated_form assay_subject_emulated)
endif()
if(ASSAY_LIBRARY AND ASSAY_HAS_CUDA)
  add_dependencies(assay_programs assay_subject_gpu assay)
endif()

if(ASSAY_TESTS)
  assay_test(properties_test
    SOURCES
      case/line_test.cpp
      generate/generator_test.cpp
      judge/allowed_outputs_test.cpp
      tests/bench_test.cpp
      tests/command_test.cpp
      tests/ending_test.cpp
      tests/gtest_runner_test.cpp
      tests/harness_test.cpp
      tests/laws_test.cpp
      tests/library_test.cpp
      tests/planted_laws_test.cpp
      tests/python_test.cpp
      tests/python_verdicts_test.cpp
      tests/signature_test.cpp
      tests/subject_test.cpp
      tests/travel_test.cpp
      tools/bench/standing_test.cpp
      tools/sweep/sweep_test.cpp
    LIBRARIES assay_report assay_bench assay_sweep
    NEEDS assay_programs assay_faulty assay_one_for_each_law assay_one_for_each_law_as_source_emulated
          assay_declared assay_definitions assay_liberties assay_signatures)

  if(ASSAY_HAS_CUDA)
    assay_test(ptx_subject_test
      SOURCES tests/invariance_test.cpp tests/ptx_subject_test.cpp tests/ready_test.cpp tests/sample_test.cpp
              tests/search_test.cpp tests/structure_test.cpp tests/teaching_test.cpp
      LIBRARIES assay_campaign
      NEEDS assay_command assay_device_habits assay_invariance assay_layers assay_nearly_right assay_needles
            assay_structures)
  endif()

  function(require_numpy result python)
    execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(ASSAY_TEST_PYTHON python3 VALIDATOR require_numpy)
  set_source_files_properties(tests/python_test.cpp tests/python_verdicts_test.cpp
                              PROPERTIES COMPILE_DEFINITIONS ASSAY_TEST_PYTHON="${ASSAY_TEST_PYTHON}")

  # `ctest/run fuzz` links it; it is built here so that it cannot rot.
  add_library(assay_line_fuzzer OBJECT case/line_fuzzer.cpp)
  target_link_libraries(assay_line_fuzzer PRIVATE assay_case)

  add_executable(assay_mutation tools/mutation/main.cpp tools/mutation/mutants.cpp)
  target_compile_definitions(assay_mutation PRIVATE
    ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASSAY_BINARY_DIR="${PROJECT_BINARY_DIR}" ASSAY_CMAKE="${CMAKE_COMMAND}")
  target_link_libraries(assay_mutation PRIVATE assay_campaign CLI11::CLI11)
  add_dependencies(assay_mutation assay_command)
  if(ASSAY_HAS_CUDA)
    # Alone, because it builds in this directory.
    add_test(NAME mutation.founding_faults COMMAND assay_mutation founding --seeds 1)
    set_tests_properties(mutation.founding_faults PROPERTIES LABELS mutation RUN_SERIAL ON)
  endif()
endif()
