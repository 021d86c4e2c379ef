add_library(assay_properties STATIC
  bench/standing.cpp
  bench/timing.cpp
  bench/torch_peer.cpp
  bench/workloads.cpp
  case/format_line.cpp
  case/parse_line.cpp
  case/problem.cpp
  case/values.cpp
  case/words.cpp
  generate/data.cpp
  generate/generator.cpp
  generate/layouts.cpp
  generate/shapes.cpp
  generate/shrink.cpp
  judge/call.cpp
  judge/edge_classes.cpp
  judge/expectation.cpp
  judge/judge.cpp
  judge/plan_laws.cpp
  judge/trial.cpp
  run/campaign.cpp
  run/process.cpp
  run/protocol.cpp
  run/source_lines.cpp
  run/worker.cpp
  sweep/precise.cpp
  sweep/sweep.cpp
  sweep/value_judge.cpp)
target_link_libraries(assay_properties
  PUBLIC assay_fixtures assay_reference nlohmann_json::nlohmann_json
  PRIVATE assay_mpfr rapidcheck Threads::Threads)

add_executable(assay_command
  command/bench.cpp
  command/check.cpp
  command/list.cpp
  command/main.cpp
  command/output.cpp
  command/placement.cpp
  command/replay.cpp
  command/sweep.cpp)
set_target_properties(assay_command PROPERTIES OUTPUT_NAME assay)
target_compile_definitions(assay_command PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_command PRIVATE assay_properties CLI11::CLI11)

add_custom_target(assay_emulated_form DEPENDS assay_command assay_subject_emulated)
add_custom_target(assay_programs DEPENDS assay_emulated_form)
if(ASSAY_HAS_CUDA)
  add_dependencies(assay_programs assay_gpu_runtime assay_subject_gpu assay_subject_cub)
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
    LIBRARIES assay_properties
    NEEDS assay_programs assay_faulty)

  add_executable(assay_mutation mutation/main.cpp mutation/mutants.cpp)
  target_compile_definitions(assay_mutation PRIVATE
    ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASSAY_BINARY_DIR="${PROJECT_BINARY_DIR}" ASSAY_CMAKE="${CMAKE_COMMAND}")
  target_link_libraries(assay_mutation PRIVATE assay_properties CLI11::CLI11)
  add_dependencies(assay_mutation assay_command)
  # Alone, because it builds in this directory.
  add_test(NAME mutation.founding_faults COMMAND assay_mutation founding --seeds 1)
  set_tests_properties(mutation.founding_faults PROPERTIES LABELS mutation RUN_SERIAL ON)
endif()
