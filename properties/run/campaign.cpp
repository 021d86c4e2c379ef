#include "properties/run/campaign.hpp"

#include <poll.h>

#include <chrono>
#include <set>

#include "properties/generate/shrink.hpp"
#include "properties/run/source_lines.hpp"
#include "properties/run/worker.hpp"

namespace assay::properties {
namespace {

// Enough that a worker never waits for its next case.
constexpr std::size_t cases_in_flight = 8;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// A wrong value breaks whichever of these laws its data and its bits happen to fall under.
Law kind_of(Law law) { return law == Law::bound || law == Law::written ? Law::exact : law; }

class Campaign {
 public:
  explicit Campaign(const CampaignSettings& settings)
      : settings_(settings), generator_(settings.selection, settings.seed), next_(settings.shard) {
    for (int job = 0; job < settings.jobs; ++job) lanes_.emplace_back(settings.worker);
    for (Lane& lane : lanes_) lane.worker.greeting();
  }

  Tally run() {
    const Stopwatch stopwatch;
    double last_report = 0;
    while (tally_.failures.size() < settings_.max_failures) {
      tally_.seconds = stopwatch.seconds();
      // Cases under way when the time is up still finish: a hang must not pass for a slow case.
      if (!settings_.seconds || tally_.seconds < *settings_.seconds) top_up();
      if (!collect()) break;
      if (settings_.on_progress && tally_.seconds - last_report >= 1) {
        last_report = tally_.seconds;
        settings_.on_progress(tally_);
      }
    }
    tally_.seconds = stopwatch.seconds();
    return tally_;
  }

 private:
  struct Lane {
    explicit Lane(const WorkerSettings& settings) : worker(settings) {}

    Worker worker;
    std::deque<std::pair<Index, Case>> cases;
  };

  void top_up() {
    const bool only_huge = settings_.selection.families == std::vector{Family::huge};
    for (std::size_t depth = 1; depth <= (only_huge ? 1 : cases_in_flight); ++depth) {
      for (Lane& lane : lanes_) {
        if (lane.cases.size() >= depth || next_ >= settings_.cases) continue;
        lane.cases.emplace_back(next_, generator_.at(next_));
        lane.worker.submit(lane.cases.back().second);
        next_ += settings_.shards;
      }
    }
  }

  // Takes the outcomes that arrive within a second. False when no case is under way.
  bool collect() {
    std::vector<pollfd> sockets;
    std::vector<Lane*> busy;
    for (Lane& lane : lanes_) {
      if (lane.cases.empty()) continue;
      sockets.push_back({lane.worker.socket(), POLLIN, 0});
      busy.push_back(&lane);
    }
    if (busy.empty()) return false;
    poll(sockets.data(), sockets.size(), 1000);
    for (std::size_t each = 0; each < busy.size(); ++each) {
      Lane& lane = *busy[each];
      for (bool ready = sockets[each].revents != 0; ready; ready = lane.worker.has_outcome()) {
        record(lane.cases.front().first, lane.cases.front().second, lane.worker.receive());
        lane.cases.pop_front();
      }
    }
    return true;
  }

  void record(Index index, const Case& test, const Outcome& outcome) {
    const auto verdict = static_cast<std::size_t>(outcome.verdict);
    ++tally_.verdicts[verdict];
    ++tally_.by_operation[std::string(test.op->name)][verdict];
    if (outcome.verdict == Verdict::skipped && tally_.first_skip_reason.empty())
      tally_.first_skip_reason = outcome.detail;
    if (outcome.verdict != Verdict::pass && outcome.verdict != Verdict::fail) return;
    for (std::size_t law = 0; law < laws.size(); ++law)
      tally_.laws_applied[law] += outcome.laws_applied[law] ? 1 : 0;
    for (std::size_t edge = 0; edge < edges.size(); ++edge)
      tally_.edges_reached[edge] += outcome.edges_reached[edge] ? 1 : 0;
    if (outcome.verdict == Verdict::pass || tally_.failures.size() >= settings_.max_failures ||
        !reported_.emplace(test.op, kind_of(outcome.law)).second) {
      return;
    }
    const Failure found{test, index, test, outcome.law, outcome.detail};
    if (settings_.on_found) settings_.on_found(found);
    tally_.failures.push_back(shrink_failure(settings_.worker, found, settings_.shrink_seconds));
    if (settings_.on_shrunk) settings_.on_shrunk(tally_.failures.back());
  }

  const CampaignSettings& settings_;
  Generator generator_;
  Index next_;
  std::deque<Lane> lanes_;
  std::set<std::pair<const reference::Operation*, Law>> reported_;
  Tally tally_;
};

}  // namespace

Tally run_campaign(const CampaignSettings& settings) { return Campaign(settings).run(); }

Failure shrink_failure(const WorkerSettings& settings, Failure failure, double seconds) {
  if (seconds > 0) {
    Worker worker(settings);
    const Law kind = kind_of(failure.law);
    const auto still_fails = [&](const Case& candidate) {
      const Outcome outcome = worker.run(candidate);
      if (outcome.verdict != Verdict::fail || kind_of(outcome.law) != kind) return false;
      failure.law = outcome.law;
      failure.detail = outcome.detail;
      return true;
    };
    failure.reproduces = still_fails(failure.original);
    const Stopwatch stopwatch;
    if (failure.reproduces) {
      failure.shrunk =
          shrink(failure.original, still_fails, [&] { return stopwatch.seconds() > seconds; });
    }
  }
  failure.detail = with_source_lines(failure.detail);
  return failure;
}

}  // namespace assay::properties
