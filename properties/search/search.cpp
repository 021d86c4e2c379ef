#include "properties/search/search.hpp"

namespace assay::properties {
namespace {

// A case may depend on the outcomes of those this far before it, so this many can run at once.
constexpr std::size_t lag = 8;
constexpr std::size_t most_unread = 2048;
// Of a proposal that came to nothing, so that the credit always runs out.
constexpr Index cost_of_a_miss = millisecond / 20;
constexpr Index cost_of_compiling = 30 * millisecond;

// A short run earns the most for each case, since the first aims and sizes find the most.
Index earned_by(Index number, const Outcome& outcome, bool takes_limits) {
  const Index own = std::min(outcome.cost, 20 * millisecond);
  if (number < 200) return own + 8 * millisecond;
  // Small limits already bring its stream down the paths of large cases.
  if (takes_limits) return own / 4;
  return own + (number < 10000 ? 2 * millisecond : 0);
}

}  // namespace

Search::Search(Settings settings)
    : settings_(std::move(settings)),
      draw_(rc::Random(
          rc::Random::Key{settings_.seed, static_cast<std::uint64_t>(settings_.shard), 2, 0})) {
  for (std::size_t claim = 0; claim < settings_.subject.claims.size(); ++claim)
    claims_.push_back({{}, Scales(settings_.can_sample), {}});
}

void Search::take_from_stream(Index number, const Case& test, Outcome outcome) {
  stream_[number] = {.test = std::make_shared<Case>(test), .outcome = std::move(outcome)};
}

void Search::take_own(Index number, Outcome outcome) {
  own_.at(number - own_read_).outcome = std::move(outcome);
}

bool Search::is_behind() const { return stream_.size() > most_unread; }

void Search::learn(const Guide::Shared& test, const Outcome& outcome,
                   std::optional<Origin> origin) {
  const Claim* const claim = settings_.subject.claim_for(*test);
  if (claim == nullptr) return;
  OfClaim& of_claim = claims_[claim - settings_.subject.claims.data()];
  of_claim.ledger.note(*test, outcome);
  if (outcome.cost_of_whole > 0 && outcome.verdict != Verdict::fail)
    of_claim.scales.consider_whole_run(*test, outcome.cost_of_whole,
                                       outcome.verdict == Verdict::pass);
  if (outcome.is_provisional && outcome.was_sampled) of_claim.scales.note_lost_sample();
  // What a failing case leads to would mostly fail in the same way.
  const bool teaches = outcome.verdict == Verdict::pass ||
                       (outcome.verdict == Verdict::skipped && outcome.was_sampled);
  if (!teaches || settings_.mode != SearchMode::guided || test->plan_only ||
      test->misuse != Misuse::none || !test->want.empty() || !test->earlier.empty() ||
      !of_claim.guide.learn(test, outcome.trace, origin == Origin::aim))
    return;
  has_guidance_ = true;
  if (origin != Origin::corpus) useful_.push_back(test);
}

bool Search::read_stream() {
  const auto arrived = stream_.extract(stream_read_);
  if (!arrived) return false;
  const Outcome& outcome = *arrived.mapped().outcome;
  learn(arrived.mapped().test, outcome, std::nullopt);
  const bool takes_limits = settings_.subject.every_claim_takes(ASSAY_LIMITS);
  // Sizes get little of such a subject's later cases, so they get more of its first.
  if (takes_limits && stream_read_ < 100) credit_for_sizes_ += 30 * millisecond;
  const Index earned = earned_by(stream_read_++, outcome, takes_limits);
  credit_for_sizes_ += earned * 3 / 5;
  if (has_guidance_) credit_for_guidance_ += earned * 2 / 5;
  return true;
}

bool Search::read_own() {
  const Pending& oldest = own_.front();
  if (!oldest.outcome) return false;
  const Outcome& outcome = *oldest.outcome;
  // One that killed its worker has no count of its work.
  const Index cost = outcome.cost > 0 ? outcome.cost : std::max(oldest.charged, 100 * millisecond);
  charge(oldest.origin, oldest.account, cost - oldest.charged);
  learn(oldest.test, outcome, oldest.origin);
  own_.pop_front();
  ++own_read_;
  return true;
}

void Search::charge(Origin origin, Index* account, Index cost) {
  if (origin == Origin::corpus) return;
  *account += cost;
  (origin == Origin::size ? credit_for_sizes_ : credit_for_guidance_) -= cost;
}

Search::Pending Search::propose_size() {
  const auto least = std::ranges::min_element(
      claims_, {}, [](const OfClaim& each) { return each.scales.spent(); });
  Scales::Proposal proposal = least->scales.next(
      draw_, settings_.subject, settings_.subject.claims[least - claims_.begin()], least->ledger);
  if (!proposal.test) return {nullptr, Origin::size, proposal.account, millisecond};
  const Index cost = least->ledger.cost_of(*proposal.test);
  return {std::make_shared<Case>(*std::move(proposal.test)), Origin::size, proposal.account, cost};
}

Search::Pending Search::propose_guided() {
  const auto least = std::ranges::min_element(claims_, {}, [](const OfClaim& each) {
    return each.guide.can_vary() ? each.spent_on_guidance : INT64_MAX;
  });
  Guide& guide = least->guide;
  const Guide::Context context{draw_, settings_.subject,
                               settings_.subject.claims[least - claims_.begin()], least->ledger,
                               settings_.can_sample};
  const std::optional<int> rank = guide.best_rank();
  std::optional<Case> test = context.claim.takes(ASSAY_INVALID_CALLS) && draw_.percent(80)
                                 ? guide.spoil(context)
                                 : std::nullopt;
  const bool aims = !test && rank &&
                    draw_.percent(*rank < 3                ? 90
                                  : guide.has_follow_ups() ? 40
                                                           : 70);
  if (!test) test = aims ? guide.aim(context) : guide.vary(context);
  const Origin origin = aims ? Origin::aim : Origin::variation;
  if (!test) return {nullptr, origin, &least->spent_on_guidance, cost_of_a_miss};
  const Index cost = least->ledger.cost_of(*test);
  return {std::make_shared<Case>(*std::move(test)), origin, &least->spent_on_guidance, cost};
}

std::optional<Search::Pending> Search::propose() {
  if (corpus_started_ < settings_.corpus.size())
    return Pending{std::make_shared<Case>(std::move(settings_.corpus[corpus_started_++]))};
  while (settings_.mode != SearchMode::off &&
         std::max(credit_for_guidance_, credit_for_sizes_) > 0) {
    Pending pending = credit_for_guidance_ > 0 ? propose_guided() : propose_size();
    charge(pending.origin, pending.account, pending.charged);
    if (!pending.test) continue;
    Case test = *pending.test;
    if (settings_.subject.claim_for(test)->takes(ASSAY_COMPILES_ON_DEMAND))
      charge(pending.origin, pending.account, cost_of_compiling);
    // No other shard's search has this schedule.
    test.schedule =
        static_cast<std::uint64_t>(1000 + draw_.below(1000) * settings_.shards + settings_.shard);
    pending.test = std::make_shared<Case>(std::move(test));
    return pending;
  }
  return std::nullopt;
}

std::optional<Search::Found> Search::next() {
  while (!has_ended_) {
    if (own_.size() < lag) {
      if (std::optional<Pending> pending = propose()) {
        const Index number = own_read_ + std::ssize(own_);
        const Pending& started = own_.emplace_back(*std::move(pending));
        return Found{*started.test, started.origin, number, stream_read_ + number};
      }
    }
    const bool reads_own = own_.size() >= lag || stream_read_ == settings_.stream_cases ||
                           own_read_ < static_cast<Index>(corpus_started_);
    has_ended_ = reads_own && own_.empty();
    if (has_ended_ || !(reads_own ? read_own() : read_stream())) break;
  }
  return std::nullopt;
}

}  // namespace assay::properties
