#include "properties/cli/bench_report.hpp"

#include <fmt/core.h>

#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/program.hpp"
#include "fixtures/system/text.hpp"
#include "properties/tools/bench/standing.hpp"

namespace assay::properties {
namespace {

using enum fixtures::ExitStatus;

void print_row(std::FILE* stream, const Timing& timing) {
  fmt::print(stream, "{:<20} {:<14}", timing.workload, timing.subject);
  if (timing.verdict == Verdict::pass) {
    fmt::print(stream, "{:>10.2f} us {:>7.0f} GB/s\n", timing.microseconds,
               timing.gigabytes_per_second());
  } else {
    fmt::print(stream, "not timed ({}): {}\n", name_of(timing.verdict), timing.detail);
  }
  std::fflush(stream);
}

Json row_of(const Timing& timing) {
  Json row{{"workload", timing.workload}, {"subject", timing.subject}};
  if (timing.verdict == Verdict::pass) {
    row.update({{"microseconds", timing.microseconds},
                {"bytes", timing.bytes},
                {"spread", timing.spread}});
  } else {
    row.update({{"verdict", name_of(timing.verdict)}, {"detail", timing.detail}});
  }
  return row;
}

Json report_standing(std::FILE* stream, const Standing& standing) {
  Json row{{"workload", standing.workload}};
  fmt::print(stream, "{:<20}", standing.workload);
  if (standing.share_of_ceiling) {
    row["share_of_ceiling"] = *standing.share_of_ceiling;
    fmt::print(stream, " {:>4.0f}% of the ceiling", 100 * *standing.share_of_ceiling);
  }
  if (standing.speed_over_peer) {
    row.update(
        {{"fastest_peer", standing.fastest_peer}, {"speed_over_peer", *standing.speed_over_peer}});
    fmt::print(stream, " {:>7.2f} times the speed of {}", *standing.speed_over_peer,
               standing.fastest_peer);
  }
  fmt::print(stream, "\n");
  return row;
}

Json report_summary(std::FILE* stream, const Summary& summary) {
  Json row{{"compared", summary.compared}, {"beyond_cache", summary.beyond_cache}};
  if (summary.compared > 0) {
    row.update({{"mean_over_peer", summary.mean_over_peer},
                {"least_over_peer", summary.least_over_peer},
                {"level_with_peer", summary.level_with_peer}});
    fmt::print(
        stream,
        "{} beside a peer: geometric mean {:.2f} times the fastest, least {:.2f}; {} reach {}\n",
        summary.compared, summary.mean_over_peer, summary.least_over_peer, summary.level_with_peer,
        level_speed);
  }
  if (summary.beyond_cache > 0) {
    row.update({{"mean_share", summary.mean_share}, {"least_share", summary.least_share}});
    fmt::print(stream, "{} that move 200 MB or more: mean {:.0f}% of the ceiling, least {:.0f}%\n",
               summary.beyond_cache, 100 * summary.mean_share, 100 * summary.least_share);
  }
  return row;
}

}  // namespace

BenchReport::BenchReport(const std::string& heading, const std::string& device, bool prints_json)
    : prints_json_(prints_json),
      document_{{"version", results_version},
                {"device", device},
                {"rows", Json::array()},
                {"not_timed", Json::array()},
                {"standings", Json::array()}} {
  fmt::print(text_, "{}\n", heading);
}

void BenchReport::add(const Timing& timing, const std::string& own_subject) {
  if (timing.verdict != Verdict::unsupported || timing.subject == own_subject)
    print_row(text_, timing);
  document_[timing.verdict == Verdict::pass ? "rows" : "not_timed"].push_back(row_of(timing));
  timings_.push_back(timing);
}

void BenchReport::add(const Planning& planning) {
  const Timing& timing = planning.timing;
  if (timing.verdict != Verdict::pass) return add(timing, timing.subject);
  Json row{{"workload", timing.workload},
           {"host_microseconds", timing.microseconds},
           {"launches", Json::array()}};
  fmt::print(text_, "{:<20} {:>7.2f} us on the host\n", timing.workload, timing.microseconds);
  for (const auto& [kernel, blocks, threads, shared_bytes] : planning.launches) {
    row["launches"].push_back({{"kernel", kernel},
                               {"blocks", blocks},
                               {"threads", threads},
                               {"shared_bytes", shared_bytes}});
    fmt::print(text_, "    {} <<<{}, {}, {}>>>\n", printable(kernel), blocks, threads,
               shared_bytes);
  }
  document_["plans"].push_back(row);
  timings_.push_back(timing);
}

void BenchReport::add_standings(const std::string& subject,
                                const std::vector<Workload>& workloads) {
  fmt::print(text_, "\nWhere {} stands\n", subject);
  for (const Standing& standing : standings_of(subject, workloads, timings_))
    document_["standings"].push_back(report_standing(text_, standing));
}

Json& BenchReport::add_summary(const char* key, const std::string& heading,
                               const std::string& subject, const std::vector<Workload>& workloads) {
  fmt::print(text_, "\n{}\n", heading);
  return document_[key] =
             report_summary(text_, summary_of(standings_of(subject, workloads, timings_)));
}

void BenchReport::add_summary_of_planning() {
  std::vector<Timing> timed = timings_;
  std::erase_if(timed, [](const Timing& timing) { return timing.verdict != Verdict::pass; });
  if (timed.size() < 2) return;
  std::ranges::sort(timed, {}, &Timing::microseconds);
  fmt::print(text_, "\n{} plans: the median takes {:.2f} us, and the slowest {:.2f} ({})\n",
             timed.size(), timed[timed.size() / 2].microseconds, timed.back().microseconds,
             timed.back().workload);
}

int BenchReport::finish() {
  const auto has = [&](Verdict verdict) {
    return std::ranges::count(timings_, verdict, &Timing::verdict) > 0;
  };
  document_["complete"] = !fixtures::is_interrupted();
  if (fixtures::is_interrupted()) fmt::print(text_, "GAP: the run was interrupted\n");
  if (prints_json_) fmt::print("{}", json_text(document_));
  if (has(Verdict::fail)) return failure_found;
  return has(Verdict::pass) ? all_passed : could_not_run;
}

}  // namespace assay::properties
