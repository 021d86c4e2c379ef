#include "properties/campaign/worker_pool.hpp"

#include <poll.h>

#include <utility>

namespace assay::properties {
namespace {

// After one operation and dtype has lost this long to dead workers, cases like its crashes and
// hangs are skipped: they would take the whole run.
constexpr double most_seconds_lost = 3;

}  // namespace

WorkerPool::WorkerPool(const WorkerSettings& settings, int jobs, OnOutcome on_outcome)
    : on_outcome_(std::move(on_outcome)) {
  const auto grow_to = [&](int count) {
    while (std::ssize(lanes_) < count) lanes_.emplace_back(settings);
    for (Lane& lane : lanes_) lane.worker.greeting();
  };
  grow_to(std::max(jobs, 1));
  subject_ = lanes_[0].worker.greeting().declaration;
  can_sample_ = lanes_[0].worker.greeting().can_sample;
  if (jobs == 0) grow_to(jobs_for(subject_, settings.backend));
}

bool WorkerPool::is_busy() const {
  return std::ranges::any_of(lanes_, [](const Lane& lane) { return !lane.cases.empty(); });
}

bool WorkerPool::has_room(std::size_t depth) const {
  return std::ranges::any_of(lanes_, [&](const Lane& lane) { return lane.cases.size() < depth; });
}

bool WorkerPool::would_kill_again(const Case& test) const {
  const auto losses = losses_.find({test.op->name, test.dtype});
  if (losses == losses_.end() || losses->second.seconds < most_seconds_lost) return false;
  const Traits traits = layout_traits(test, resolve(test));
  return std::ranges::any_of(losses->second.fatal,
                             [&](const Traits& fatal) { return fatal.are_among(traits); });
}

void WorkerPool::skip(const DrawnCase& drawn, const char* reason) const {
  Outcome skipped;
  skipped.verdict = Verdict::skipped;
  skipped.detail = reason;
  on_outcome_(drawn, skipped, nullptr);
}

void WorkerPool::submit(DrawnCase drawn) {
  if (would_kill_again(drawn.test))
    return skip(drawn, "it is like cases that keep crashing or hanging");
  Lane& lane =
      *std::ranges::min_element(lanes_, {}, [](const Lane& each) { return each.cases.size(); });
  if (lane.cases.empty()) lane.since_progress = {};
  lane.worker.submit(drawn.test);
  lane.cases.push_back(std::move(drawn));
}

void WorkerPool::collect() {
  constexpr int wait_milliseconds = 20;
  std::vector<pollfd> sockets;
  std::vector<Lane*> busy;
  for (Lane& lane : lanes_) {
    if (lane.cases.empty()) continue;
    sockets.push_back({lane.worker.socket(), POLLIN, 0});
    busy.push_back(&lane);
  }
  poll(sockets.data(), sockets.size(), wait_milliseconds);
  for (std::size_t each = 0; each < busy.size(); ++each) {
    Lane& lane = *busy[each];
    for (bool ready = sockets[each].revents != 0 || lane.worker.is_overdue(); ready;
         ready = lane.worker.has_message())
      take_message(lane);
  }
}

void WorkerPool::take_message(Lane& lane) {
  const double waited = std::exchange(lane.since_progress, {}).seconds();
  if (!lane.worker.has_greeted()) {
    lane.worker.greeting();
    if (lane.killer) losses_[*lane.killer].seconds += waited;
    return;
  }
  Outcome outcome = lane.worker.receive();
  const DrawnCase drawn = std::move(lane.cases.front());
  lane.cases.pop_front();
  if (outcome.spoils_process && !outcome.was_sampled) {
    lane.killer = {drawn.test.op->name, drawn.test.dtype};
    Losses& losses = losses_[*lane.killer];
    losses.seconds += waited;
    losses.fatal.push_back(layout_traits(drawn.test, resolve(drawn.test)));
  }
  on_outcome_(drawn, std::move(outcome), &lane.worker);
}

std::vector<Case> WorkerPool::abandon(const char* reason) {
  constexpr double long_seconds = 5;
  std::vector<Case> slow;
  for (const Lane& lane : lanes_) {
    if (!lane.cases.empty() && lane.since_progress.seconds() > long_seconds)
      slow.push_back(lane.cases.front().test);
    for (const DrawnCase& drawn : lane.cases) skip(drawn, reason);
  }
  lanes_.clear();
  return slow;
}

}  // namespace assay::properties
