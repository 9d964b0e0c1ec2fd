// A fixed set of streams, handed out in turn.
#pragma once

#include <streamtidy/rt/stream.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace streamtidy::rt {

class StreamPool {
public:
  explicit StreamPool(ContextView context, std::size_t size = 16, int priority = 0) {
    if (size == 0)
      throw Error(CUDA_ERROR_INVALID_VALUE, "rt::StreamPool", "the size must be at least 1");
    streams_.reserve(size);
    for (std::size_t i = 0; i < size; ++i)
      streams_.emplace_back(context, priority);
  }

  /// Safe to call from several threads. A stream comes round again after `size()` calls.
  [[nodiscard]] StreamView next() {
    if (!turn_)
      throw Error(CUDA_ERROR_INVALID_HANDLE, "rt::StreamPool", "used after it was moved from");
    return streams_[turn_->fetch_add(1, std::memory_order_relaxed) % streams_.size()];
  }

  [[nodiscard]] std::size_t size() const noexcept { return streams_.size(); }

private:
  std::vector<Stream> streams_;
  std::unique_ptr<std::atomic<std::size_t>> turn_ = std::make_unique<std::atomic<std::size_t>>(0);
};

} // namespace streamtidy::rt
