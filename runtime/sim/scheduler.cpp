// The scheduler: see its header.
#include "scheduler.hpp"

namespace streamtidy::sim {

void Scheduler::enqueue(Timeline timeline, Clock &clock, const std::string &where,
                        const Work &work) {
  clock.merge(host_);
  const Step step = clock.advance(timeline);
  if (work.run)
    pending_.push_back({{work.name + " on " + where, step, clock}, work.run});
}

void Scheduler::waitFor(const Clock &clock) {
  runIf([&](Step step) { return clock.covers(step); });
  host_.merge(clock);
}

bool Scheduler::poll(const Clock &clock) {
  bool isDone = true;
  for (Pending &work : pending_) {
    if (clock.covers(work.actor.step) && !work.wasPolled) {
      work.wasPolled = true;
      isDone = false;
    }
  }
  if (isDone)
    waitFor(clock);
  return isDone;
}

void Scheduler::drain() {
  if (!isRunningWork())
    runIf([](Step) { return true; });
}

Actor Scheduler::actor(const char *hostAction) {
  if (running_ != nullptr)
    return *running_;
  const Step step = host_.advance(hostTimeline);
  return {hostAction, step, host_};
}

void Scheduler::runIf(const std::function<bool(Step)> &isNeeded) {
  for (auto work = pending_.begin(); work != pending_.end();) {
    if (!isNeeded(work->actor.step)) {
      ++work;
      continue;
    }
    running_ = &work->actor;
    work->run();
    running_ = nullptr;
    work = pending_.erase(work);
  }
}

} // namespace streamtidy::sim
