add_library(assay_properties STATIC
  bench/timing.cpp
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
