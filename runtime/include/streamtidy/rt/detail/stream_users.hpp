// The streams that may be using one piece of memory, and the ways to get behind all of them.
//
// Default stream handles are taken to belong to the memory's context.
#pragma once

#include <streamtidy/rt/detail/kept_stream.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace streamtidy::rt::detail {

/// A destructor's last resort, when it could not wait for just the work that matters.
inline void waitForContext(ContextView context) noexcept {
  attempt([&] {
    const ContextScope scope(context);
    check(cuCtxSynchronize(), "cuCtxSynchronize");
  });
}

class StreamUsers {
public:
  explicit StreamUsers(ContextView context) noexcept : context_(context) {}
  StreamUsers(ContextView context, StreamView first)
      : context_(context), first_(std::in_place, first) {}

  [[nodiscard]] ContextView context() const noexcept { return context_; }
  /// Requires that a stream was given or added.
  [[nodiscard]] StreamView first() const noexcept { return first_->view(); }
  [[nodiscard]] bool hasOnlyFirst() const noexcept { return others_.empty() && !hasStrangers_; }

  /// Makes `stream` follow every user's work so far, without remembering it.
  void orderBefore(StreamView stream) const {
    if (!first_ || (first_->is(stream) && others_.empty()))
      return;
    const EnsureContext current(context_);
    order(first_->view(), stream);
    for (const KeptStream &other : others_)
      order(other.view(), stream);
  }

  /// Makes `stream` follow every user's work so far, and counts it as a user from now on.
  void add(StreamView stream) {
    orderBefore(stream);
    if (!first_) {
      first_.emplace(stream);
      return;
    }
    KeptStream added(stream);
    // `stream` now stands for the work of the abandoned ones, so the list need not grow.
    const auto isCovered = [&](const KeptStream &other) {
      return other.is(stream) || other.isAbandoned();
    };
    others_.reserve(others_.size() + 1);
    others_.erase(std::remove_if(others_.begin(), others_.end(), isCovered), others_.end());
    if (!first_->is(stream))
      others_.push_back(std::move(added));
  }

  /// Notes that a framework has the memory. Its streams may be unknown, or be destroyed before the
  /// release, which therefore follows all work in the context.
  void addStrangers() noexcept { hasStrangers_ = true; }

  /// Makes the host wait for every known user.
  void synchronize() const {
    if (!first_)
      return;
    const EnsureContext current(context_);
    first_->view().synchronize();
    for (const KeptStream &other : others_)
      other.view().synchronize();
  }

  /// Makes the first stream follow every user, so that a free can be enqueued on it.
  void joinFirst() const {
    orderBefore(first());
    if (hasStrangers_) {
      const EnsureContext current(context_);
      first().wait(recordWholeContext());
    }
  }

  /// Makes the host wait for every user, from a destructor. Returns false if the memory must stay,
  /// because a capture that this library did not begin may have put it in a graph.
  [[nodiscard]] bool waitBeforeRelease() const noexcept {
    const CUresult status = attempt([&] {
      synchronize();
      if (hasStrangers_)
        recordWholeContext().synchronize();
    });
    if (isCaptureError(status))
      return false;
    if (status != CUDA_SUCCESS)
      waitForContext(context_);
    return true;
  }

  /// Calls `release` now, unless that would disturb an open rt::Capture, which then gets `owner`.
  template <class Owner, class Release>
  void releaseOrKeep(Owner &owner, const Release &release) const noexcept {
    if (keepForCapture(owner))
      return;
    if (!hasStrangers_) {
      release();
      return;
    }
    // Following the whole context invalidates the captures of other threads too.
    attempt([&] {
      OpenCaptures &captures = openCaptures();
      const std::lock_guard<std::mutex> lock(captures.mutex);
      if (captures.all.empty()) {
        release();
        return;
      }
      std::shared_ptr<void> &slot = captures.all.front()->emplace_back();
      slot = std::make_shared<Owner>(std::move(owner));
    });
  }

private:
  static void order(StreamView earlier, StreamView later) {
    if (earlier == later)
      return;
    const bool earlierCaptures = earlier.isCapturing();
    if (earlierCaptures == later.isCapturing())
      later.wait(earlier);
    else if (earlierCaptures)
      throw Error(CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "rt::useOn",
                  "the memory is used in a capture that this stream is not part of; pass the "
                  "stream to Capture::fork first");
    else // A graph cannot depend on outside work, so that work must be complete before any launch.
      earlier.synchronize();
  }

  [[nodiscard]] Event recordWholeContext() const {
    Event everything(context_);
    check(cuCtxRecordEvent(context_.handle(), everything.handle()), "cuCtxRecordEvent");
    return everything;
  }

  ContextView context_;
  std::optional<KeptStream> first_; ///< Apart from the others, so that one user allocates nothing.
  std::vector<KeptStream> others_;
  bool hasStrangers_ = false;
};

} // namespace streamtidy::rt::detail
