#include "properties/campaign/shrinker.hpp"

#include <utility>

#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/stopwatch.hpp"
#include "properties/case/line.hpp"
#include "properties/shrink/shrink.hpp"
#include "properties/shrink/threshold.hpp"
#include "properties/worker/source_lines.hpp"

namespace assay::properties {
namespace {

// A subject that loads slower than this keeps its process from one failure to the next.
constexpr double cheap_start_seconds = 1;

bool breaks(const Outcome& outcome, Law law) {
  return outcome.verdict == Verdict::fail && kind_of(outcome.law) == kind_of(law);
}

}  // namespace

Shrinker::Shrinker(WorkerSettings settings, IsKnown is_known)
    : settings_(std::move(settings)), is_known_(std::move(is_known)) {
  settings_.judging.record_outputs = true;
  settings_.judging.traces = false;
}

Worker& Shrinker::worker() {
  if (!worker_) {
    const fixtures::Stopwatch stopwatch;
    worker_.emplace(settings_).greeting();
    start_seconds_ = stopwatch.seconds();
  }
  return *worker_;
}

Outcome Shrinker::run_until_it_fails(const Case& test) {
  constexpr int tries = 3;
  Outcome outcome = worker().run(test);
  for (int again = 1; again < tries && outcome.verdict == Verdict::pass; ++again)
    outcome = worker().run(test);
  return outcome;
}

Fingerprint Shrinker::fingerprint_of(const Case& test, Law law,
                                     const std::function<bool()>& is_out_of_time) {
  Fingerprint fingerprint = Fingerprint::of(test, law);
  for (const DType dtype : reference::all_dtypes) {
    if (is_out_of_time()) break;
    Case other = test;
    other.dtype = dtype;
    if (!fingerprint.cast_to) other.out_dtype.reset();
    other.op =
        worker().greeting().declaration.catalogue.find(test.op->name, dtype, other.out_dtype);
    if (dtype == test.dtype || other.op->inputs != test.op->inputs ||
        (test.op->signature && other.op->formula != test.op->formula) || !other.want.empty() ||
        !is_valid(other))
      continue;
    if (traits_of(other).are_among(fingerprint.traits) && breaks(worker().run(other), law)) {
      fingerprint.dtypes.set(static_cast<std::size_t>(dtype));
    }
  }
  return fingerprint;
}

Outcome Shrinker::run_alone(const Case& test) {
  worker_.reset();
  return worker().run(test);
}

bool Shrinker::find_earlier_calls(Case& test, Law law, const std::vector<std::string>& lines,
                                  const std::function<bool()>& is_out_of_time) {
  const reference::Catalogue catalogue = worker().greeting().declaration.catalogue;
  Case after = test;
  after.earlier.clear();
  for (const std::string& line : lines) {
    Case earlier = parse_line(line, catalogue);
    const std::vector<Case> its_own = std::exchange(earlier.earlier, {});
    after.earlier.insert(after.earlier.end(), its_own.begin(), its_own.end());
    after.earlier.push_back(std::move(earlier));
  }
  if (after.earlier.empty() || to_line(after).size() > longest_line ||
      !breaks(run_alone(after), law))
    return false;
  for (std::ptrdiff_t run = std::ssize(after.earlier) / 2; run > 0; run /= 2) {
    for (std::ptrdiff_t first = 0; first < std::ssize(after.earlier) && !is_out_of_time();) {
      Case fewer = after;
      fewer.earlier.erase(fewer.earlier.begin() + first,
                          fewer.earlier.begin() + std::min(first + run, std::ssize(fewer.earlier)));
      if (!fewer.earlier.empty() && breaks(run_alone(fewer), law)) {
        after = std::move(fewer);
      } else {
        first += run;
      }
    }
  }
  test = std::move(after);
  return true;
}

void Shrinker::shrink_in_place(Failure& failure, const std::function<bool()>& is_out_of_time) {
  const auto adopt = [&](const Case& test, const Outcome& outcome) {
    if (!breaks(outcome, failure.law)) return false;
    failure.severity = outcome.severity;
    failure.notes = outcome.notes;
    failure.shrunk = test;
    failure.law = outcome.law;
    failure.detail = outcome.detail;
    failure.got = outcome.got;
    failure.want = outcome.want;
    return true;
  };
  Outcome again = failure.original.earlier.empty() ? run_until_it_fails(failure.original)
                                                   : run_alone(failure.original);
  if (again.verdict == Verdict::pass &&
      find_earlier_calls(failure.original, failure.law, failure.earlier_lines, is_out_of_time))
    again = run_alone(failure.original);
  if (!adopt(failure.original, again)) {
    failure.reproduces = again.verdict == Verdict::skipped;
    return;
  }
  const reference::Catalogue catalogue = worker().greeting().declaration.catalogue;
  const auto still_fails = [&](const Case& candidate) {
    // Another output dtype may have another definition, with other inputs.
    if (is_out_of_time() ||
        catalogue.find(candidate.op->name, candidate.dtype, candidate.out_dtype)->inputs !=
            candidate.op->inputs ||
        !traits_of(candidate).are_among(failure.fingerprint.traits))
      return false;
    const Outcome outcome =
        candidate.earlier.empty() ? worker().run(candidate) : run_alone(candidate);
    if (outcome.severity < failure.severity) return false;  // that may be another, lesser fault
    return !(is_known_ && outcome.verdict == Verdict::fail && is_known_(candidate, outcome.law)) &&
           adopt(candidate, outcome);
  };
  const auto shrink_all_calls = [&] {
    properties::shrink(Case(failure.shrunk), still_fails, is_out_of_time);
    for (std::size_t place = 0; place < failure.shrunk.earlier.size(); ++place) {
      const auto still_sets_it_up = [&](const Case& earlier) {
        Case candidate = failure.shrunk;
        candidate.earlier[place] = earlier;
        return still_fails(candidate);
      };
      properties::shrink(Case(failure.shrunk.earlier[place]), still_sets_it_up, is_out_of_time);
    }
    if (!failure.shrunk.earlier.empty())
      properties::shrink(Case(failure.shrunk), still_fails, is_out_of_time);
  };
  at_threshold(failure.original, again.reach, still_fails);
  shrink_all_calls();
  // The line must fail by itself, not because of what the cases before it left behind.
  if (start_seconds_ < cheap_start_seconds && failure.law != Law::hang &&
      failure.shrunk.earlier.empty()) {
    const std::vector<std::string> lines = worker().earlier_lines();
    worker_.reset();
    Case alone = failure.shrunk;
    if (!adopt(alone, worker().run(alone))) {
      const bool has_earlier = find_earlier_calls(alone, failure.law, lines, is_out_of_time);
      failure.reproduces = adopt(alone, has_earlier ? run_alone(alone) : run_until_it_fails(alone));
      if (has_earlier && failure.reproduces) shrink_all_calls();
    }
  }
  failure.is_shrunk = true;
  const auto severities_as_found = failure.fingerprint.severities;
  failure.fingerprint = fingerprint_of(failure.shrunk, failure.law, is_out_of_time);
  failure.fingerprint.severities =
      severities_as_found |
      decltype(severities_as_found)(1U << static_cast<unsigned>(failure.severity));
  if (resolve(failure.shrunk).count > INT32_MAX / 2 && failure.shrunk.op->signature)
    failure.notes.emplace_back(
        "if the kernel is not meant for so many elements, limit the claim with where or "
        "max_elements");
}

Failure Shrinker::shrink(Failure failure, const std::function<bool()>& is_out_of_time) {
  failure.fingerprint = Fingerprint::of(failure.original, failure.law, failure.severity);
  try {
    if (!is_out_of_time()) shrink_in_place(failure, is_out_of_time);
  } catch (const fixtures::Interrupted&) {
    worker_.reset();
  }
  failure.detail = with_source_lines(failure.detail);
  return failure;
}

}  // namespace assay::properties
