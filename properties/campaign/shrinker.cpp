#include "properties/campaign/shrinker.hpp"

#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/stopwatch.hpp"
#include "properties/shrink/shrink.hpp"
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
  const Outcome again = run_until_it_fails(failure.original);
  if (!adopt(failure.original, again)) {
    failure.reproduces = again.verdict == Verdict::skipped;
    return;
  }
  const reference::Catalogue catalogue = worker().greeting().declaration.catalogue;
  const auto still_fails = [&](const Case& candidate) {
    // Another output dtype may have another definition, with other inputs.
    if (catalogue.find(candidate.op->name, candidate.dtype, candidate.out_dtype)->inputs !=
            candidate.op->inputs ||
        !traits_of(candidate).are_among(failure.fingerprint.traits))
      return false;
    const Outcome outcome = worker().run(candidate);
    if (outcome.severity < failure.severity) return false;  // that may be another, lesser fault
    return !(is_known_ && outcome.verdict == Verdict::fail && is_known_(candidate, outcome.law)) &&
           adopt(candidate, outcome);
  };
  properties::shrink(failure.original, still_fails, is_out_of_time);
  failure.is_shrunk = true;
  const auto severities_as_found = failure.fingerprint.severities;
  failure.fingerprint = fingerprint_of(failure.shrunk, failure.law, is_out_of_time);
  failure.fingerprint.severities =
      severities_as_found |
      decltype(severities_as_found)(1U << static_cast<unsigned>(failure.severity));
  // The line must fail by itself, not because of what the cases before it left behind.
  if (start_seconds_ < cheap_start_seconds && failure.law != Law::hang) {
    worker_.reset();
    failure.reproduces = adopt(failure.shrunk, run_until_it_fails(failure.shrunk));
  }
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
