#include "properties/report/merged.hpp"

namespace assay::properties {
namespace {

Json counts_json(const Group& group, const VerdictCounts& counts) {
  Json object{{"passed", 0}, {"emulated", 0}, {"on_host", 0}};
  for (std::size_t verdict = 0; verdict < counts.size(); ++verdict) {
    std::string key = group.word_for(static_cast<Verdict>(verdict));
    std::replace(key.begin(), key.end(), ' ', '_');
    object[key] = counts[verdict];
  }
  return object;
}

Json group_json(const Group& group) {
  Json object{{"subject", group.subject},
              {"release", group.release},
              {"backend", group.backend},
              {"device", group.device},
              {"totals", counts_json(group, group.totals())},
              {"gaps", group.gaps},
              {"caveats", group.caveats},
              {"failures", Json::array()},
              {"unexpected_passes", group.unexpected_passes},
              {"edges", group.edges}};
  for (const ReportedFailure& failure : group.failures) {
    object["failures"].push_back({{"case", failure.record.line},
                                  {"law", failure.record.law},
                                  {"detail", failure.record.detail},
                                  {"notes", failure.record.notes},
                                  {"replay", failure.replay()},
                                  {"runs", failure.runs}});
  }
  for (const Run& run : group.runs) {
    object["runs"].push_back(
        {{"file", run.file},
         {"runner", run.runner},
         {"seed", run.seed},
         {"shard", std::to_string(run.shard) + "/" + std::to_string(run.shards)},
         {"cases", run.cases},
         {"complete", run.is_complete}});
  }
  for (const auto& [path, file] : group.coverage)
    object["coverage"][path] = {{"lines", file.lines}, {"unreached", file.unreached}};
  for (const auto& [claim, counts] : group.claims)
    object["claims"][claim] = counts_json(group, counts);
  for (const auto& [op, row] : group.cells) {
    for (const auto& [dtype, counts] : row)
      object["operations"][op][dtype] = counts_json(group, counts);
  }
  return object;
}

}  // namespace

Json json_report(const Merged& merged) {
  Json report{
      {"version", results_version}, {"groups", Json::array()}, {"unreadable", merged.unreadable}};
  for (const Group& group : merged.groups) report["groups"].push_back(group_json(group));
  return report;
}

}  // namespace assay::properties
