#include "properties/report/gaps.hpp"

#include <fmt/format.h>

namespace assay::properties {
namespace {

void note_missing_shards(const std::vector<Run>& stream, Group& group) {
  const Run& first = stream.front();
  std::set<Index> present{first.shards};
  for (const Run& run : stream) present.insert(run.shard);
  Index expected = 0;
  for (const Index shard : present) {
    if (shard == expected + 1)
      group.gaps.push_back(
          fmt::format("shard {}/{} of seed {} is missing", expected, first.shards, first.seed));
    if (shard > expected + 1)
      group.gaps.push_back(fmt::format("shards {} to {} of {}, seed {}, are missing", expected,
                                       shard - 1, first.shards, first.seed));
    expected = shard + 1;
  }
}

// A shard may have been run again, so it is enough that one count was given to all of them.
void note_unequal_shards(const std::vector<Run>& stream, Group& group) {
  std::set<Index> present;
  std::map<std::string, std::set<Index>> shards_by_count;
  for (const Run& run : stream) {
    if (run.ending.empty() || run.ending == "running") continue;
    present.insert(run.shard);
    const std::string count = run.asked     ? fmt::to_string(*run.asked)
                              : run.planned ? "the default"
                                            : "no limit";
    shards_by_count[count].insert(run.shard);
  }
  std::vector<std::string> counts;
  for (const auto& [count, shards] : shards_by_count) {
    if (shards == present) return;
    counts.push_back(count);
  }
  if (!counts.empty())
    group.gaps.push_back(
        fmt::format("the shards of seed {} do not add up: they had different --cases ({})",
                    stream.front().seed, fmt::join(counts, ", ")));
}

void note_ending(const Run& run, Group& group) {
  const bool was_made_good = std::ranges::any_of(group.runs, [&](const Run& each) {
    return each.stream == run.stream && each.shard == run.shard && each.is_complete &&
           each.cases > 0 && !each.was_cut_short() &&
           (!run.was_cut_short() || each.drawn >= run.planned);
  });
  if (was_made_good) return;
  const std::string shard = fmt::format("shard {}/{} of seed {}", run.shard, run.shards, run.seed);
  if (!run.is_complete || run.cases == 0) {
    group.gaps.push_back(shard + (run.is_complete ? " executed no case" : " did not finish"));
    return;
  }
  if (run.drawn >= run.planned) {
    group.caveats.push_back(shard + " ended before its search did");
    return;
  }
  // A budget that the user did not set is only an aim.
  (run.asked ? group.gaps : group.caveats)
      .push_back(fmt::format("{} was cut short by {}, after {} of {} cases", shard,
                             run.ending == "time" ? "its time" : "--max-failures", run.drawn,
                             run.planned.value_or(0)));
}

void note_claims(Group& group) {
  constexpr std::size_t most_named = 40;
  constexpr Index enough_to_tell = 20;
  std::vector<std::string> undrawn;
  for (const auto& [claim, counts] : group.claims) {
    const Index executed = executed_among(counts);
    const Index drawn = drawn_among(counts);
    if (drawn == 0) {
      undrawn.push_back(claim);
    } else if (executed == 0) {
      group.gaps.push_back(fmt::format("{} was never tried: {}", claim, group.summary_of(counts)));
    } else if (drawn >= enough_to_tell && 2 * executed < drawn) {
      group.caveats.push_back(
          fmt::format("{} ran only {} of its {} cases", claim, executed, drawn));
    }
  }
  if (undrawn.empty()) return;
  const std::size_t more = undrawn.size() - std::min(undrawn.size(), most_named);
  undrawn.resize(undrawn.size() - more);
  group.gaps.push_back(fmt::format("never tried, since the run ended first: {}{}",
                                   fmt::join(undrawn, ", "),
                                   more > 0 ? fmt::format(", and {} more", more) : ""));
}

void note_laws(Group& group) {
  std::vector<std::string_view> idle;
  for (std::size_t place = 0; place < laws.size(); ++place) {
    const auto applied = group.laws.find(std::string(laws[place].name));
    // Only a case line gives `want`.
    const auto law = static_cast<Law>(place);
    if (law != Law::want && !must_be_claimed(law) && applied != group.laws.end() &&
        applied->second == 0)
      idle.push_back(laws[place].name);
  }
  if (!idle.empty())
    group.caveats.push_back(
        fmt::format("no case came under these laws: {}", fmt::join(idle, ", ")));
}

void note_search(Group& group) {
  for (const std::string& line : group.unfinished)
    group.gaps.push_back("a small case had run for seconds when the time ended, so it may hang: " +
                         line);
  if (group.sampled > 0)
    group.caveats.push_back(
        fmt::format("{} large cases passed on a sample of their blocks or outputs", group.sampled));
  for (const auto& [reason, cases] : group.search_lacks)
    group.caveats.push_back(
        fmt::format("{} cases of the search have no verdict: {}", cases, reason));
}

void note_emulation(Group& group) {
  for (const auto& [reason, cases] : group.refusals)
    group.gaps.push_back(fmt::format("{} cases did not run: {}", cases, reason));
  for (const std::string& warning : group.warnings)
    group.caveats.push_back("a warning, which --strict makes a failure: " + warning);
  if (group.used_source_emulator) {
    group.caveats.emplace_back(
        "the source emulator ran this, not nvcc's code. It cannot see __CUDA_ARCH__ branches, a "
        "GPU's conversions and fast maths, launch bounds, streams, or races in large buffers and "
        "grids. Build the subject with CUDA enabled to check those");
  }
}

}  // namespace

void note_gaps_between_shards(Group& group) {
  std::map<std::string, std::vector<Run>> streams;
  for (const Run& run : group.runs) streams[run.stream].push_back(run);
  for (const auto& [name, stream] : streams) {
    note_missing_shards(stream, group);
    note_unequal_shards(stream, group);
  }
}

void note_gaps_and_caveats(Group& group) {
  for (const Run& run : group.runs) note_ending(run, group);
  note_claims(group);
  const VerdictCounts totals = group.totals();
  if (const Index unsupported = count_of(totals, Verdict::unsupported);
      2 * unsupported > drawn_among(totals))
    group.caveats.push_back(
        fmt::format("most cases were unsupported: {} of {}", unsupported, drawn_among(totals)));
  if (const Index skipped = count_of(totals, Verdict::skipped); skipped > 0)
    group.caveats.push_back(fmt::format("cases that were skipped: {}", skipped));
  if (const Index expected = count_of(totals, Verdict::expected); expected > 0)
    group.caveats.push_back(
        fmt::format("failing cases that were let through as known failures: {}", expected));
  for (const std::string& line : group.unconfirmed)
    group.caveats.push_back("a known failure was not confirmed, " + line);
  for (const auto& [claim, worst] : group.let_through)
    group.caveats.push_back(
        fmt::format("{} passed {} cases only by its allowances; the worst is {}", claim,
                    worst.cases, worst.text));
  note_search(group);
  note_emulation(group);
  note_laws(group);
}

}  // namespace assay::properties
