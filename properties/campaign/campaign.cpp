#include "properties/campaign/campaign.hpp"

#include "fixtures/system/interrupt.hpp"
#include "properties/campaign/triage.hpp"
#include "properties/campaign/worker_pool.hpp"

namespace assay::properties {
namespace {

// Enough that a worker never waits for its next case.
constexpr std::size_t cases_in_flight = 8;
constexpr int most_shrinkers = 6;
// Past the run's time, for the claims that have had no case, unless the budget has a last second.
constexpr double seconds_for_extra_cases = 5;

class Campaign {
 public:
  explicit Campaign(const CampaignSettings& settings)
      : settings_(settings),
        pool_(settings.worker, settings.jobs,
              [this](const DrawnCase& drawn, const Outcome& outcome) { record(drawn, outcome); }),
        budget_(budget_for(pool_.subject(), settings.budget)),
        supply_(pool_.subject(), settings.selection, settings.seed, budget_, mix()),
        known_(settings.known, settings.worker),
        triage_({settings.worker, settings.known, std::min(jobs(), most_shrinkers),
                 settings.shrink_seconds, settings.max_failures, [this] { return must_stop(); }}) {
    tally_.budget = budget_;
    for (const std::string& claim : supply_.required()) tally_.by_claim[claim] = {};
  }

  Tally run() {
    while (triage_.known().size() < settings_.max_failures) {
      try {
        if (!advance()) break;
      } catch (const fixtures::Interrupted&) {
        continue;  // which sees the interrupt and winds up
      }
    }
    tally_.failures = triage_.known();
    std::ranges::stable_sort(tally_.failures, std::greater{}, &Failure::severity);
    tally_.seconds = stopwatch_.seconds();
    tally_.ending = ending();
    return tally_;
  }

 private:
  [[nodiscard]] int jobs() const {
    return settings_.jobs > 0 ? settings_.jobs
                              : jobs_for(pool_.subject(), settings_.worker.backend);
  }
  [[nodiscard]] Mix mix() const {
    Mix mix = mix_for(pool_.subject(), settings_.worker.backend);
    if (!settings_.has_huge_cases) mix.huge_interval = 0;
    return mix;
  }
  [[nodiscard]] bool is_past(std::optional<double> limit, double grace = 0) const {
    return limit && stopwatch_.seconds() >= *limit + grace;
  }
  [[nodiscard]] bool must_stop() const {
    return fixtures::is_interrupted() || is_past(budget_.last_second);
  }

  [[nodiscard]] Ending ending() const {
    if (fixtures::is_interrupted()) return Ending::interrupt;
    if (supply_.stream_has_ended() && !pool_.is_busy() && !has_abandoned_) return Ending::finished;
    return triage_.known().size() >= settings_.max_failures ? Ending::failures : Ending::time;
  }

  // False once nothing is left to do.
  bool advance() {
    if (must_stop()) {
      has_abandoned_ = has_abandoned_ || pool_.is_busy();
      pool_.abandon(fixtures::is_interrupted() ? "the run was interrupted"
                                               : "the run's time ended before it did");
    }
    // Cases under way when the time is up still finish: a hang must not pass for a slow case.
    const bool has_more = !must_stop() && (triage_.is_full() || submit_cases());
    if (!has_more && !pool_.is_busy() && !triage_.is_busy()) return false;
    if (pool_.is_busy() || triage_.is_busy()) pool_.collect();
    for (const Failure& failure : triage_.advance()) {
      failures_changed_ = true;
      if (settings_.on_shrunk) settings_.on_shrunk(failure);
    }
    report_progress();
    return true;
  }

  // False if there will be no more.
  bool submit_cases() {
    const std::size_t depth =
        settings_.selection.families == std::vector{Family::huge} ? 1 : cases_in_flight;
    const auto is_streaming = [&] {
      return !supply_.stream_has_ended() && !is_past(budget_.seconds);
    };
    // Bounded, since a case that is skipped takes no room.
    for (int turns = 0; is_streaming() && pool_.has_room(depth) && turns < 1000; ++turns)
      pool_.submit(supply_.next_of_stream());
    if (is_streaming()) return true;
    if (!budget_.last_second && is_past(budget_.seconds, seconds_for_extra_cases)) return false;
    if (extra_.empty() && !pool_.is_busy()) extra_ = supply_.extra_cases(tally_);
    const bool has_more = !extra_.empty() || pool_.is_busy();
    for (; !extra_.empty() && pool_.has_room(1); extra_.pop_back())
      pool_.submit(std::move(extra_.back()));
    return has_more;
  }

  void report_progress() {
    if (!settings_.on_progress || (!failures_changed_ && stopwatch_.seconds() - tally_.seconds < 1))
      return;
    tally_.seconds = stopwatch_.seconds();
    tally_.failures = triage_.known();
    for (Failure& failure : triage_.undecided()) tally_.failures.push_back(std::move(failure));
    settings_.on_progress(tally_, std::exchange(failures_changed_, false));
  }

  void record(const DrawnCase& drawn, Outcome outcome) {
    if (outcome.verdict == Verdict::fail && known_.covers(drawn.test, outcome.law))
      outcome.verdict = Verdict::expected;
    tally_.count_in(drawn.test, outcome, drawn.is_extra());
    if (outcome.verdict != Verdict::fail) return;
    const Failure found{.original = drawn.test,
                        .index = drawn.index,
                        .shrunk = drawn.test,
                        .law = outcome.law,
                        .detail = outcome.detail,
                        .fingerprint = Fingerprint::of(drawn.test, outcome.law, outcome.severity),
                        .severity = outcome.severity};
    if (!triage_.offer(found)) return;
    failures_changed_ = true;
    if (settings_.on_found) settings_.on_found(found);
    triage_.start_waiting();
  }

  const CampaignSettings& settings_;
  WorkerPool pool_;
  const fixtures::Stopwatch stopwatch_;  // from when the subject is loaded
  const Budget budget_;
  CaseSupply supply_;
  std::vector<DrawnCase> extra_;
  KnownFailureFilter known_;
  Tally tally_;
  bool failures_changed_ = false;
  bool has_abandoned_ = false;
  Triage triage_;
};

}  // namespace

Tally run_campaign(const CampaignSettings& settings) { return Campaign(settings).run(); }

fixtures::ExitStatus status_of(const Tally& tally, const KnownFailures& known) {
  if (tally.count(Verdict::fail) > 0 || !known.unexpected_passes.empty())
    return fixtures::failure_found;
  const bool is_whole = tally.executed() > 0 && tally.untried_claims().empty() &&
                        tally.refusals.empty() && tally.ending != Ending::interrupt;
  return is_whole ? fixtures::all_passed : fixtures::could_not_run;
}

}  // namespace assay::properties
