#include "properties/campaign/campaign.hpp"

#include "fixtures/system/errors.hpp"
#include "fixtures/system/interrupt.hpp"
#include "properties/campaign/triage.hpp"
#include "properties/campaign/weighing.hpp"
#include "properties/campaign/worker_pool.hpp"
#include "properties/case/line.hpp"
#include "properties/generate/sizes.hpp"

namespace assay::properties {
namespace {

// Enough that a worker never waits for its next case.
constexpr std::size_t cases_in_flight = 8;
constexpr int most_shrinkers = 6;
// Past the run's time, for the claims that have had no case, unless the budget has a last second.
constexpr double seconds_for_extra_cases = 5;
// Past the run's time, after which the cases under way are cut off.
constexpr double seconds_of_grace = 8;

SearchMode search_mode_of(const CampaignSettings& settings) {
  return settings.selection.families.empty() ? settings.search : SearchMode::off;
}

WorkerSettings traced(const CampaignSettings& settings) {
  WorkerSettings worker = settings.worker;
  worker.judging.traces =
      settings.measures_coverage || search_mode_of(settings) == SearchMode::guided;
  return worker;
}

// Nothing if it cannot be read, which must not cost the run its verdict.
std::optional<fixtures::CodeMap> code_map_of(WorkerSettings settings) try {
  settings.maps_code = true;
  fixtures::CodeMap code = Worker(settings).greeting().code;
  return code.files.empty() ? std::nullopt : std::optional(std::move(code));
} catch (const fixtures::CannotRun&) {
  return std::nullopt;
} catch (const fixtures::Interrupted&) {
  return std::nullopt;
}

class Campaign {
 public:
  explicit Campaign(const CampaignSettings& settings)
      : settings_(settings),
        pool_(traced(settings), settings.jobs,
              [this](const DrawnCase& drawn, Outcome outcome, const Worker* worker) {
                record(drawn, std::move(outcome), worker);
              }),
        budget_(budget_for(pool_.subject(), settings.budget)),
        supply_(weighed(pool_.subject(), settings.selection, pool_.first_worker()),
                settings.selection, settings.seed, budget_, mix()),
        known_(settings.known, settings.worker),
        triage_({settings.worker, settings.known, std::min(jobs(), most_shrinkers),
                 settings.shrink_seconds, settings.max_failures, [this] { return must_stop(); }}) {
    tally_.budget = budget_;
    for (const std::string& claim : supply_.required()) tally_.by_claim[claim] = {};
    start_search();
  }

  Tally run() {
    std::future<std::optional<fixtures::CodeMap>> code;
    if (settings_.measures_coverage && pool_.can_sample())
      code = std::async(std::launch::async, code_map_of, settings_.worker);
    while (triage_.known().size() < settings_.max_failures) {
      try {
        if (!advance()) break;
      } catch (const fixtures::Interrupted&) {
        continue;  // which sees the interrupt and winds up
      }
    }
    if (code.valid()) tally_.code = code.get();
    if (search_) tally_.useful = search_->useful();
    tally_.failures = triage_.known();
    std::ranges::stable_sort(tally_.failures, std::greater{}, &Failure::severity);
    tally_.seconds = stopwatch_.seconds();
    tally_.ending = ending();
    return tally_;
  }

 private:
  void start_search() {
    const Declaration& subject = supply_.subject();
    tally_.search.mode = subject.claims.empty() ? SearchMode::off : search_mode_of(settings_);
    std::vector<Case> corpus;
    Index place = 0;
    for (const Case& test : settings_.corpus) {
      if (subject.claim_for(test) != nullptr && place++ % budget_.shards == budget_.shard)
        corpus.push_back(test);
    }
    if (tally_.search.mode == SearchMode::off && corpus.empty()) return;
    search_.emplace(Search::Settings{
        subject, tally_.search.mode, pool_.can_sample(), settings_.seed, budget_.shard,
        budget_.shards, budget_.cases_of_this_shard().value_or(INT64_MAX), std::move(corpus)});
  }

  [[nodiscard]] bool has_cases_left() const {
    return !supply_.stream_has_ended() || (search_ && !search_->has_ended());
  }

  [[nodiscard]] int jobs() const {
    return settings_.jobs > 0 ? settings_.jobs
                              : jobs_for(pool_.subject(), settings_.worker.backend);
  }
  [[nodiscard]] Mix mix() const {
    Mix mix = mix_for(pool_.subject(), settings_.worker.backend, pool_.can_sample());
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
    if (!has_cases_left() && !pool_.is_busy() && !has_abandoned_) return Ending::finished;
    return triage_.known().size() >= settings_.max_failures ? Ending::failures : Ending::time;
  }

  // False once nothing is left to do.
  bool advance() {
    const bool is_over =
        must_stop() || (!budget_.last_second && is_past(budget_.seconds, seconds_of_grace));
    if (is_over) cut_off();
    const bool has_more = !is_over && (triage_.is_full() || submit_cases());
    if (!has_more && !pool_.is_busy() && !triage_.is_busy()) return false;
    if (pool_.is_busy() || triage_.is_busy()) pool_.collect();
    for (const Failure& failure : triage_.advance()) {
      failures_changed_ = true;
      if (settings_.on_shrunk) settings_.on_shrunk(failure);
    }
    report_progress();
    return true;
  }

  // A slow case is no hang. But a small one that has run for seconds may be, so it is no pass
  // either.
  void cut_off() {
    constexpr Index most_of_a_small_case = 1 << 16;
    has_abandoned_ = has_abandoned_ || pool_.is_busy();
    const bool is_interrupted = fixtures::is_interrupted();
    for (const Case& slow : pool_.abandon(is_interrupted ? "the run was interrupted"
                                                         : "the run's time ended before it did")) {
      if (!is_interrupted && work_in(slow) <= most_of_a_small_case)
        tally_.unfinished.push_back(to_line(slow));
    }
  }

  std::optional<DrawnCase> next_case() {
    if (std::optional<Search::Found> found = search_ ? search_->next() : std::nullopt)
      return DrawnCase{std::move(found->test), -1, found->origin, found->number,
                       found->cases_before};
    if (supply_.stream_has_ended() || (search_ && search_->is_behind())) return std::nullopt;
    return supply_.next_of_stream();
  }

  // False if there will be no more.
  bool submit_cases() {
    const std::size_t depth =
        settings_.selection.families == std::vector{Family::huge} ? 1 : cases_in_flight;
    const auto is_streaming = [&] { return has_cases_left() && !is_past(budget_.seconds); };
    // Bounded, since a case that is skipped takes no room.
    for (int turns = 0; is_streaming() && pool_.has_room(depth) && turns < 1000; ++turns) {
      std::optional<DrawnCase> drawn = next_case();
      if (!drawn) break;
      pool_.submit(*std::move(drawn));
    }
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

  void record(const DrawnCase& drawn, Outcome outcome, const Worker* worker) {
    if (outcome.verdict == Verdict::fail && known_.covers(drawn.test, outcome.law))
      outcome.verdict = Verdict::expected;
    if (outcome.verdict == Verdict::fail && drawn.origin && drawn.origin != Origin::corpus &&
        !settings_.worker.emulation.is_strict &&
        outgrows_an_int_parameter(drawn.test, supply_.subject())) {
      outcome.verdict = Verdict::unsupported;
      outcome.warning = "it fails where the rows of a matrix, or a row's length, are 2^31 or more";
    }
    tally_.count_in(drawn.test, outcome, drawn.is_extra(), drawn.origin);
    if (outcome.verdict == Verdict::fail) offer_failure(drawn, outcome, *worker);
    if (drawn.origin) {
      search_->take_own(drawn.number, std::move(outcome));
    } else if (search_ && !drawn.is_extra()) {
      search_->take_from_stream(drawn.index / budget_.shards, drawn.test, std::move(outcome));
    }
  }

  void offer_failure(const DrawnCase& drawn, const Outcome& outcome, const Worker& worker) {
    const Failure found{.original = drawn.test,
                        .index = drawn.index,
                        .shrunk = drawn.test,
                        .law = outcome.law,
                        .detail = outcome.detail,
                        .fingerprint = Fingerprint::of(drawn.test, outcome.law, outcome.severity),
                        .severity = outcome.severity,
                        .cases_before = drawn.origin
                                            ? drawn.cases_before
                                            : drawn.index + drawn_among(tally_.search.verdicts),
                        .earlier_lines = worker.earlier_lines()};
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
  std::optional<Search> search_;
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
                        tally.refusals.empty() && tally.unfinished.empty() &&
                        tally.ending != Ending::interrupt;
  return is_whole ? fixtures::all_passed : fixtures::could_not_run;
}

}  // namespace assay::properties
