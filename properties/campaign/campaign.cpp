#include "properties/campaign/campaign.hpp"

#include <poll.h>

#include "fixtures/system/stopwatch.hpp"
#include "properties/campaign/triage.hpp"

namespace assay::properties {
namespace {

// Enough that a worker never waits for its next case.
constexpr std::size_t cases_in_flight = 8;
constexpr int most_shrinkers = 6;
// After one operation and dtype has lost this long to dead workers, cases like its crashes and
// hangs are skipped: they would take the whole run.
constexpr double most_seconds_lost = 3;

class Campaign {
 public:
  explicit Campaign(const CampaignSettings& settings)
      : settings_(settings),
        generator_(settings.selection, settings.seed),
        next_(settings.shard),
        triage_({settings.worker, std::min(settings.jobs, most_shrinkers), settings.shrink_seconds,
                 settings.max_failures, [this] { return is_past(settings_.last_second); }}) {
    for (int job = 0; job < settings.jobs; ++job) lanes_.emplace_back(settings.worker);
    for (Lane& lane : lanes_) lane.worker.greeting();
    started_ = stopwatch_.seconds();
  }

  Tally run() {
    // Cases under way when the time is up still finish: a hang must not pass for a slow case.
    while (triage_.known().size() < settings_.max_failures) {
      const bool may_start = !is_past(settings_.seconds) && next_ < settings_.cases;
      if (may_start && !triage_.is_full()) top_up();
      if (is_past(settings_.last_second)) abandon_cases();
      if (!collect() && !may_start && !triage_.is_busy()) break;
      for (const Failure& failure : triage_.advance()) {
        failures_changed_ = true;
        if (settings_.on_shrunk) settings_.on_shrunk(failure);
      }
      report_progress();
    }
    tally_.failures = triage_.known();
    tally_.seconds = seconds();
    tally_.is_complete = true;
    return tally_;
  }

 private:
  struct Lane {
    explicit Lane(const WorkerSettings& settings) : worker(settings) {}

    Worker worker;
    std::deque<std::pair<Index, Case>> cases;
    fixtures::Stopwatch since_progress;
    // Whose case killed the last worker, until the next has started.
    std::optional<std::pair<const reference::Operation*, DType>> killer;
  };
  struct Losses {
    double seconds = 0;
    std::vector<Traits> fatal;
  };

  [[nodiscard]] double seconds() const { return stopwatch_.seconds() - started_; }
  [[nodiscard]] bool is_past(std::optional<double> limit) const {
    return limit && seconds() >= *limit;
  }

  void report_progress() {
    if (!settings_.on_progress || (!failures_changed_ && seconds() - tally_.seconds < 1)) return;
    tally_.seconds = seconds();
    tally_.failures = triage_.known();
    for (Failure& failure : triage_.undecided()) tally_.failures.push_back(std::move(failure));
    settings_.on_progress(tally_, std::exchange(failures_changed_, false));
  }

  [[nodiscard]] bool would_kill_again(const Case& test) const {
    const auto losses = losses_.find({test.op, test.dtype});
    if (losses == losses_.end() || losses->second.seconds < most_seconds_lost) return false;
    const Traits traits = layout_traits(test, resolve(test));
    return std::any_of(losses->second.fatal.begin(), losses->second.fatal.end(),
                       [&](const Traits& fatal) { return fatal.are_among(traits); });
  }

  void skip(const Case& test, const char* reason) {
    Outcome skipped;
    skipped.verdict = Verdict::skipped;
    skipped.detail = reason;
    tally_.count_in(test, skipped);
  }

  void abandon_cases() {
    for (const Lane& lane : lanes_) {
      for (const auto& [index, test] : lane.cases) skip(test, "the run's time ended before it did");
    }
    lanes_.clear();
  }

  void top_up() {
    const bool only_huge = settings_.selection.families == std::vector{Family::huge};
    for (std::size_t depth = 1; depth <= (only_huge ? 1 : cases_in_flight); ++depth) {
      for (Lane& lane : lanes_) {
        if (lane.cases.size() >= depth || next_ >= settings_.cases) continue;
        Case test = generator_.at(next_);
        if (would_kill_again(test)) {
          skip(test, "it is like cases that keep crashing or hanging");
        } else {
          if (lane.cases.empty()) lane.since_progress = {};
          lane.worker.submit(test);
          lane.cases.emplace_back(next_, std::move(test));
        }
        next_ += settings_.shards;
      }
    }
  }

  // Takes the outcomes that arrive soon. False when no case is under way.
  bool collect() {
    constexpr int wait_milliseconds = 20;
    std::vector<pollfd> sockets;
    std::vector<Lane*> busy;
    for (Lane& lane : lanes_) {
      if (lane.cases.empty()) continue;
      sockets.push_back({lane.worker.socket(), POLLIN, 0});
      busy.push_back(&lane);
    }
    if (!busy.empty() || triage_.is_busy()) poll(sockets.data(), sockets.size(), wait_milliseconds);
    for (std::size_t each = 0; each < busy.size(); ++each) {
      Lane& lane = *busy[each];
      for (bool ready = sockets[each].revents != 0; ready; ready = lane.worker.has_message())
        take_message(lane);
    }
    return !busy.empty();
  }

  void take_message(Lane& lane) {
    const double waited = std::exchange(lane.since_progress, {}).seconds();
    if (!lane.worker.has_greeted()) {
      lane.worker.greeting();
      if (lane.killer) losses_[*lane.killer].seconds += waited;
      return;
    }
    const Outcome outcome = lane.worker.receive();
    const auto& [index, test] = lane.cases.front();
    if (outcome.spoils_process) {
      lane.killer = {test.op, test.dtype};
      Losses& losses = losses_[*lane.killer];
      losses.seconds += waited;
      losses.fatal.push_back(layout_traits(test, resolve(test)));
    }
    record(index, test, outcome);
    lane.cases.pop_front();
  }

  void record(Index index, const Case& test, Outcome outcome) {
    if (outcome.verdict == Verdict::fail) {
      const Failure found{.original = test,
                          .index = index,
                          .shrunk = test,
                          .law = outcome.law,
                          .detail = outcome.detail,
                          .fingerprint = Fingerprint::of(test, outcome.law)};
      if (settings_.expectations.cover(found.fingerprint)) {
        outcome.verdict = Verdict::expected;
      } else if (settings_.only_law.value_or(found.law) == found.law && triage_.offer(found)) {
        failures_changed_ = true;
        if (settings_.on_found) settings_.on_found(found);
        triage_.start_waiting();
      }
    }
    tally_.count_in(test, outcome);
  }

  const CampaignSettings& settings_;
  const fixtures::Stopwatch stopwatch_;
  double started_ = 0;
  Generator generator_;
  Index next_;
  std::deque<Lane> lanes_;
  std::map<std::pair<const reference::Operation*, DType>, Losses> losses_;
  Tally tally_;
  bool failures_changed_ = false;
  Triage triage_;
};

}  // namespace

Tally run_campaign(const CampaignSettings& settings) { return Campaign(settings).run(); }

void aim_at(const Declaration& declaration, fixtures::Backend backend, Selection& selection) {
  selection.claims = declaration.claims;
  if (selection.claims.empty()) return;
  // A kernel with a thread for each element would take the emulator an hour over one huge case.
  selection.huge_interval = backend == fixtures::Backend::gpu ? 5000 : 0;
  // Its limits cannot be shrunk as the library's are, so only real sizes reach its paths for them.
  selection.large_boost = backend == fixtures::Backend::emulator ? 1 : 6;
}

}  // namespace assay::properties
