// Events: snapshots of a stream's work. Streams record them and wait for them.
#pragma once

#include <streamtidy/rt/context.hpp>
#include <streamtidy/rt/detail/open_captures.hpp>
#include <streamtidy/rt/detail/view_of_owner.hpp>

#include <memory>

namespace streamtidy::rt {

/// An event that something else owns.
class EventView {
public:
  explicit EventView(CUevent handle) noexcept : handle_(handle) {}

  [[nodiscard]] CUevent handle() const noexcept { return handle_; }

  /// Blocks until the recorded work is complete.
  void synchronize() const {
    const detail::RelaxedCaptureMode relaxed;
    check(cuEventSynchronize(handle_), "cuEventSynchronize");
  }

  [[nodiscard]] bool isDone() const {
    const detail::RelaxedCaptureMode relaxed;
    const CUresult status = cuEventQuery(handle_);
    if (status == CUDA_ERROR_NOT_READY)
      return false;
    check(status, "cuEventQuery");
    return true;
  }

private:
  CUevent handle_;
};

enum class Timing { Off, On };

class Event {
public:
  /// An event in the current context.
  explicit Event(Timing timing = Timing::Off) { create(timing); }

  explicit Event(ContextView context, Timing timing = Timing::Off) {
    const detail::EnsureContext current(context);
    create(timing);
  }

  [[nodiscard]] CUevent handle() const noexcept { return handle_.get(); }
  [[nodiscard]] EventView view() const noexcept STREAMTIDY_RT_LIFETIME_BOUND {
    return EventView(handle_.get());
  }
  operator EventView() const noexcept STREAMTIDY_RT_LIFETIME_BOUND { return view(); }

  void synchronize() const { view().synchronize(); }
  [[nodiscard]] bool isDone() const { return view().isDone(); }

private:
  struct Destroy {
    void operator()(CUevent handle) const noexcept {
      detail::checkCleanup(cuEventDestroy(handle), "cuEventDestroy");
    }
  };

  void create(Timing timing) {
    const unsigned flags = timing == Timing::On ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
    CUevent handle = nullptr;
    check(cuEventCreate(&handle, flags), "cuEventCreate");
    handle_.reset(handle);
  }

  std::unique_ptr<CUevent_st, Destroy> handle_;
};

/// Waits for both events, which need `Timing::On`, and returns the time between them.
[[nodiscard]] inline float elapsedMilliseconds(EventView start, EventView stop) {
  start.synchronize();
  stop.synchronize();
  float milliseconds = 0;
  check(cuEventElapsedTime(&milliseconds, start.handle(), stop.handle()), "cuEventElapsedTime");
  return milliseconds;
}

} // namespace streamtidy::rt
