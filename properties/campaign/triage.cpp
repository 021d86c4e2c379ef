#include "properties/campaign/triage.hpp"

#include <condition_variable>
#include <thread>

#include "fixtures/system/stopwatch.hpp"

namespace assay::properties {

// A thread that lasts, because a worker dies with the thread that started it.
class Triage::Job {
 public:
  explicit Job(const Settings& settings)
      : thread_([this, &settings](const std::stop_token& stop) { serve(settings, stop); }) {}

  std::future<Failure> start(std::function<Failure(Shrinker&)> work) {
    const std::lock_guard lock(mutex_);
    task_ = std::packaged_task<Failure(Shrinker&)>(std::move(work));
    has_task_.notify_one();
    return task_.get_future();
  }

 private:
  void serve(const Settings& settings, const std::stop_token& stop) {
    KnownFailureFilter known(settings.known, settings.worker);
    Shrinker shrinker(settings.worker,
                      [&](const Case& test, Law law) { return known.covers(test, law); });
    std::unique_lock lock(mutex_);
    while (has_task_.wait(lock, stop, [&] { return task_.valid(); })) {
      auto task = std::move(task_);
      lock.unlock();
      task(shrinker);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::packaged_task<Failure(Shrinker&)> task_;
  std::jthread thread_;
};

Triage::Triage(Settings settings) : settings_(std::move(settings)) {}

Triage::~Triage() = default;

bool Triage::is_known(const Fingerprint& fingerprint) const {
  return std::any_of(known_.begin(), known_.end(), [&](const Failure& known) {
    // The traits of a case that was not shrunk are mostly beside the point.
    return known.fingerprint.covers(fingerprint) ||
           (!known.is_shrunk && known.fingerprint.is_akin_to(fingerprint) &&
            (known.fingerprint.severities & fingerprint.severities).any() &&
            known.fingerprint.traits.has(Trait::empty) == fingerprint.traits.has(Trait::empty) &&
            (known.reproduces || (known.fingerprint.dtypes & fingerprint.dtypes).any()));
  });
}

bool Triage::offer(const Failure& found) {
  const auto covers_it = [&](const Failure& other) {
    return other.fingerprint.covers(found.fingerprint);
  };
  if (is_known(found.fingerprint) || std::any_of(waiting_.begin(), waiting_.end(), covers_it) ||
      std::any_of(running_.begin(), running_.end(),
                  [&](const Running& each) { return covers_it(each.found); })) {
    return false;
  }
  waiting_.remove_if(
      [&](const Failure& other) { return found.fingerprint.covers(other.fingerprint); });
  waiting_.push_back(found);
  return true;
}

bool Triage::admit(const Failure& shrunk) {
  const Fingerprint& fingerprint = shrunk.fingerprint;
  if (is_known(fingerprint)) return false;
  for (Failure& known : known_) {
    if (known.severity != shrunk.severity) continue;
    if (known.fingerprint.covers_the_cases_of(fingerprint)) {
      known.fingerprint.severities |= fingerprint.severities;
      return false;
    }
    // Each dtype has its own subnormals and limits, so one line cannot show such a fault in all.
    if (known.fingerprint.is_akin_to(fingerprint) &&
        known.fingerprint.cast_to == fingerprint.cast_to && fingerprint.traits.telling() != 0 &&
        known.fingerprint.traits.telling() == fingerprint.traits.telling()) {
      known.fingerprint.dtypes |= fingerprint.dtypes;
      return false;
    }
  }
  known_.push_back(shrunk);
  return true;
}

void Triage::start_waiting() {
  for (auto next = waiting_.begin();
       next != waiting_.end() && !is_full() && std::ssize(running_) < settings_.jobs;) {
    // What is being shrunk may well explain it.
    if (std::any_of(running_.begin(), running_.end(), [&](const Running& each) {
          return each.found.fingerprint.is_akin_to(next->fingerprint);
        })) {
      ++next;
      continue;
    }
    auto idle = std::find_if(jobs_.begin(), jobs_.end(), [&](const auto& job) {
      return std::none_of(running_.begin(), running_.end(),
                          [&](const Running& each) { return each.job == job.get(); });
    });
    if (idle == jobs_.end()) idle = jobs_.insert(idle, std::make_unique<Job>(settings_));
    running_.push_back(
        {*next, idle->get(), (*idle)->start([this, found = *next](Shrinker& shrinker) {
           const fixtures::Stopwatch stopwatch;
           return shrinker.shrink(found, [&] {
             return stopwatch.seconds() >= settings_.seconds_each || settings_.is_out_of_time();
           });
         })});
    next = waiting_.erase(next);
  }
}

std::vector<Failure> Triage::advance() {
  std::vector<Failure> admitted;
  for (auto each = running_.begin(); each != running_.end();) {
    if (each->result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      ++each;
      continue;
    }
    if (admit(each->result.get())) admitted.push_back(known_.back());
    each = running_.erase(each);
    waiting_.remove_if([&](const Failure& other) { return is_known(other.fingerprint); });
  }
  if (known_.size() >= settings_.max_failures) waiting_.clear();
  start_waiting();
  return admitted;
}

std::vector<Failure> Triage::undecided() const {
  std::vector<Failure> failures;
  for (const Running& each : running_) failures.push_back(each.found);
  failures.insert(failures.end(), waiting_.begin(), waiting_.end());
  return failures;
}

}  // namespace assay::properties
