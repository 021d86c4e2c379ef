#include "properties/campaign/known_failure_filter.hpp"

#include <bit>

#include "fixtures/system/stopwatch.hpp"
#include "properties/case/line.hpp"
#include "properties/shrink/reshape.hpp"

namespace assay::properties {
namespace {

constexpr Index least_scale = 16;
constexpr Index most_scale = 4096;
// After this a line is probed no more, and its fingerprint decides alone.
constexpr double most_seconds_lost = 10;

Index longest_extent(const Case& test) {
  return test.shape.empty() ? 1 : std::ranges::max(test.shape);
}

// The least length from `least` on that leaves the same remainder, unless `length` is smaller.
Index shortened(Index length, Index modulus, Index least) {
  return length <= least ? length : least + (length - least) % modulus;
}

}  // namespace

KnownFailureFilter::KnownFailureFilter(const KnownFailures& known, WorkerSettings settings)
    : settings_(std::move(settings)) {
  for (KnownFailures::Confirmed confirmed : known.confirmed) {
    confirmed.line.want.clear();
    lines_.push_back({std::move(confirmed)});
  }
}

bool KnownFailureFilter::covers(const Case& failing, Law law) {
  if (lines_.empty()) return false;
  const Fingerprint found = Fingerprint::of(failing, law);
  return std::ranges::any_of(lines_, [&](Line& line) {
    return line.fingerprint.covers(found) &&
           (found.traits.has(Trait::empty) || reaches(line, failing));
  });
}

bool KnownFailureFilter::reaches(Line& line, const Case& failing) {
  const auto first = static_cast<Index>(std::bit_ceil(
      static_cast<std::uint64_t>(std::max(longest_extent(line.line) + 1, least_scale))));
  for (Index scale = first;
       scale <= std::max(first, most_scale) && 3 * scale < longest_extent(failing); scale *= 2) {
    if (!has_a_gap_at(line, failing, scale)) continue;
    // A fault that needs particular values, such as rounding, shows by chance at any length. So the
    // case is new only if it fails whatever its seed, and on default values if the line is such.
    const bool needs_values = !fails_on_every_seed(line, with_default_values(line.line));
    const Case plain = needs_values ? with_default_values(failing) : failing;
    if (!fails_on_every_seed(line, plain)) return true;
    if (!needs_values) return false;
    // Rounding that needs particular values in a short row shows on any in a long one.
    if (has_a_gap_at(line, plain, scale)) return line.is_of_rounding && has_a_remedy(plain);
  }
  return true;
}

bool KnownFailureFilter::has_a_remedy(const Case& failing) const {
  WorkerSettings explaining = settings_;
  explaining.judging.record_outputs = true;
  Worker worker(explaining);
  worker.greeting();
  return !worker.run(failing).remedy.empty();
}

// Tails repeat with a power of two, with three times one, or with the length of the line itself.
bool KnownFailureFilter::has_a_gap_at(Line& line, const Case& failing, Index scale) {
  const Index least = longest_extent(line.line);
  const std::array moduli{scale, 3 * scale, (scale + least - 1) / least * least};
  const Problem problem = resolve(failing);
  bool one_passed = false;
  const auto fails = [&](Verdict verdict) {
    one_passed = one_passed || verdict == Verdict::pass;
    return verdict == Verdict::fail;
  };
  for (const Index modulus : moduli) {
    for (const Index length :
         {longest_extent(failing),
          failing.op->is_elementwise() ? problem.count : problem.reduced_count}) {
      if (length >= least &&
          fails(verdict_at_length(line, failing, shortened(length, modulus, least))))
        return false;
    }
  }
  for (const Index modulus : moduli) {
    Case shorter = failing;
    for (std::size_t axis = 0; axis < shorter.shape.size() && is_valid(shorter); ++axis)
      shorter = with_extent(shorter, axis, shortened(shorter.shape[axis], modulus, least));
    if (shorter.shape == failing.shape) continue;
    // Planted values may now share a place, where the last wins. So each has its turn at that.
    std::size_t turns = 1;
    for (const TensorSpec& spec : shorter.inputs) turns = std::max(turns, spec.set.size());
    for (; turns > 0; --turns) {
      if (fails(on_any_seed(line, shorter))) return false;
      for (TensorSpec& spec : shorter.inputs) {
        if (!spec.set.empty()) std::rotate(spec.set.begin(), spec.set.begin() + 1, spec.set.end());
      }
    }
  }
  return one_passed;
}

Verdict KnownFailureFilter::verdict_at_length(Line& line, const Case& failing, Index length) {
  Case test = line.line;
  test.op = failing.op;
  test.dtype = failing.dtype;
  test.out_dtype = failing.out_dtype;
  if (test.shape.empty()) test.shape = {1};
  if (test.op->inputs != line.line.op->inputs || !is_valid(test)) return Verdict::unsupported;
  test = with_extent(
      test, static_cast<std::size_t>(std::ranges::max_element(test.shape) - test.shape.begin()),
      length);
  const auto [kept, is_new] = line.resized.try_emplace(to_line(test), Verdict::skipped);
  if (is_new) kept->second = on_any_seed(line, test);
  return kept->second;
}

bool KnownFailureFilter::fails_on_every_seed(Line& line, Case test) {
  constexpr int seeds = 8;
  for (int again = 0; again < seeds; ++again, ++test.seed) {
    if (probe(line, test) != Verdict::fail) return false;
  }
  return true;
}

Verdict KnownFailureFilter::on_any_seed(Line& line, Case test) {
  constexpr int seeds = 3;
  Verdict verdict = Verdict::pass;
  for (int again = 0; again < seeds && verdict == Verdict::pass;
       ++again, ++test.seed, ++test.schedule)
    verdict = probe(line, test);
  return verdict;
}

Verdict KnownFailureFilter::probe(Line& line, const Case& test) {
  if (!is_valid(test) || line.seconds_lost > most_seconds_lost) return Verdict::skipped;
  if (!worker_) worker_.emplace(settings_).greeting();
  const fixtures::Stopwatch stopwatch;
  const Outcome outcome = worker_->run(test);
  if (outcome.spoils_process) {
    worker_->greeting();
    line.seconds_lost += stopwatch.seconds();
  }
  const bool is_another_fault =
      outcome.verdict == Verdict::fail && kind_of(outcome.law) != line.fingerprint.kind;
  return is_another_fault ? Verdict::skipped : outcome.verdict;
}

}  // namespace assay::properties
