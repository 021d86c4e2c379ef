add_library(assay_properties STATIC
  bench/standing.cpp
  bench/timing.cpp
  bench/torch_peer.cpp
  bench/workloads.cpp
  case/format_line.cpp
  case/parse_line.cpp
  case/problem.cpp
  case/traits.cpp
  case/values.cpp
  case/words.cpp
  claim/declaration.cpp
  claim/scope.cpp
  generate/data.cpp
  generate/generator.cpp
  generate/layouts.cpp
  generate/reshape.cpp
  generate/shapes.cpp
  generate/shrink.cpp
  judge/allowance.cpp
  judge/call.cpp
  judge/edge_classes.cpp
  judge/expectation.cpp
  judge/judge.cpp
  judge/plan_laws.cpp
  judge/trial.cpp
  report/bound_plot.cpp
  report/html_report.cpp
  report/json.cpp
  report/json_report.cpp
  report/junit_report.cpp
  report/merged.cpp
  report/record.cpp
  report/text.cpp
  run/campaign.cpp
  run/expectations.cpp
  run/process.cpp
  run/protocol.cpp
  run/serve.cpp
  run/shrinker.cpp
  run/source_lines.cpp
  run/tally.cpp
  run/triage.cpp
  run/worker.cpp
  sweep/precise.cpp
  sweep/sweep.cpp
  sweep/value_judge.cpp)
target_link_libraries(assay_properties
  PUBLIC assay_fixtures assay_reference nlohmann_json::nlohmann_json
  PRIVATE assay_mpfr Boost::headers pugixml::pugixml rapidcheck Threads::Threads)

add_library(assay_presentation STATIC command/output.cpp command/placement.cpp)
target_compile_definitions(assay_presentation PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_presentation PUBLIC assay_properties)

add_executable(assay_command
  command/bench.cpp
  command/check.cpp
  command/list.cpp
  command/main.cpp
  command/replay.cpp
  command/report.cpp
  command/results.cpp
  command/save.cpp
  command/sources.cpp
  command/sweep.cpp)
set_target_properties(assay_command PROPERTIES OUTPUT_NAME assay)
target_link_libraries(assay_command PRIVATE assay_presentation CLI11::CLI11)
assay_export_as(assay_command command)

add_executable(assay_suite suite/main.cpp)
set_target_properties(assay_suite PROPERTIES OUTPUT_NAME assay-tests)
target_link_libraries(assay_suite PRIVATE assay_presentation CLI11::CLI11 GTest::gtest)
add_dependencies(assay_suite assay_command)
assay_export_as(assay_suite tests)

assay_module(assay_python_worker python_worker run/python_worker.cpp INSTALLED)
target_link_libraries(assay_python_worker PRIVATE assay_properties)
target_link_options(assay_python_worker PRIVATE LINKER:--as-needed)

add_custom_target(assay_emulated_form DEPENDS assay_command assay_subject_emulated assay_python_worker)
add_custom_target(assay_programs DEPENDS assay_emulated_form assay_suite assay_emulate)
if(ASSAY_HAS_CUDA)
  add_dependencies(assay_programs assay_gpu_runtime assay_subject_gpu assay)
endif()

if(ASSAY_TESTS)
  assay_test(properties_test
    SOURCES
      bench/standing_test.cpp
      case/line_test.cpp
      generate/generator_test.cpp
      judge/expectation_test.cpp
      tests/command_test.cpp
      tests/harness_test.cpp
      tests/laws_test.cpp
      tests/library_test.cpp
      tests/python_test.cpp
      tests/subject_test.cpp
      tests/travel_test.cpp
    LIBRARIES assay_properties pugixml::pugixml
    NEEDS assay_programs assay_faulty assay_declared)

  function(require_numpy result python)
    execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(ASSAY_TEST_PYTHON python3 VALIDATOR require_numpy)
  set_source_files_properties(tests/python_test.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_TEST_PYTHON="${ASSAY_TEST_PYTHON}")

  # `ctest/run fuzz` links it; it is built here so that it cannot rot.
  add_library(assay_line_fuzzer OBJECT case/line_fuzzer.cpp)
  target_link_libraries(assay_line_fuzzer PRIVATE assay_properties)

  add_executable(assay_mutation mutation/main.cpp mutation/mutants.cpp)
  target_compile_definitions(assay_mutation PRIVATE
    ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASSAY_BINARY_DIR="${PROJECT_BINARY_DIR}" ASSAY_CMAKE="${CMAKE_COMMAND}")
  target_link_libraries(assay_mutation PRIVATE assay_properties CLI11::CLI11)
  add_dependencies(assay_mutation assay_command)
  # Alone, because it builds in this directory.
  add_test(NAME mutation.founding_faults COMMAND assay_mutation founding --seeds 1)
  set_tests_properties(mutation.founding_faults PROPERTIES LABELS mutation RUN_SERIAL ON)
endif()
