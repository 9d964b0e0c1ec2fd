// Vector clocks. A timeline is a sequence of steps: the host's, a stream's or a graph node's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace streamtidy::sim {

using Timeline = std::size_t;

/// All host threads share one timeline, since the driver cannot see what orders them.
inline constexpr Timeline hostTimeline = 0;

struct Step {
  Timeline timeline = hostTimeline;
  std::uint64_t number = 0;
};

/// The set of steps that happen before some point.
class Clock {
public:
  [[nodiscard]] bool covers(Step step) const {
    return step.timeline < steps_.size() && step.number <= steps_[step.timeline];
  }

  void merge(const Clock &other) {
    steps_.resize(std::max(steps_.size(), other.steps_.size()));
    for (Timeline timeline = 0; timeline < other.steps_.size(); ++timeline)
      steps_[timeline] = std::max(steps_[timeline], other.steps_[timeline]);
  }

  Step advance(Timeline timeline) {
    steps_.resize(std::max(steps_.size(), timeline + 1));
    return {timeline, ++steps_[timeline]};
  }

private:
  std::vector<std::uint64_t> steps_;
};

} // namespace streamtidy::sim
