// Streams. A view holds any handle as it is, 0 included; "no stream" is an empty std::optional.
#pragma once

#include <streamtidy/rt/event.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace streamtidy::rt {

namespace detail {
class KeptStream;

/// Shared between a Stream and the buffers that will need it for their free.
struct StreamState : std::enable_shared_from_this<StreamState> {
  struct Destroy {
    void operator()(CUstream stream) const noexcept {
      unwatch(stream);
      checkCleanup(cuStreamDestroy(stream), "cuStreamDestroy");
    }
  };

  explicit StreamState(ContextView context) : handoff(context) {}

  std::unique_ptr<CUstream_st, Destroy> handle;
  /// Recorded whenever another stream must follow this one. Threads may share it: a record that
  /// comes between another's record and wait only covers more of this stream.
  Event handoff;
  std::atomic<bool> hasOwner{true};
};

/// What handle 0 means in this build, as it does for the driver's own header.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
inline constexpr bool zeroIsPerThread = true;
#else
inline constexpr bool zeroIsPerThread = false;
#endif

/// Accepts `cuda::stream_ref` by its members, so that this header needs none of CCCL's.
template <class Ref>
using IfStreamRef =
    std::enable_if_t<std::is_same_v<typename Ref::value_type, CUstream> &&
                     std::is_same_v<decltype(std::declval<const Ref &>().get()), CUstream>>;
} // namespace detail

/// A stream that something else owns. `cudaStream_t` and `CUstream` are the same type.
class StreamView {
public:
  explicit StreamView(CUstream handle) noexcept : handle_(handle) {}
  // A literal 0 could mean the default stream or none: say fromInteger(0) or std::nullopt.
  explicit StreamView(int) = delete;
  explicit StreamView(std::nullptr_t) = delete;

  /// Converts from and to `cuda::stream_ref`.
  template <class Ref, class = detail::IfStreamRef<Ref>>
  StreamView(const Ref &stream) noexcept : handle_(stream.get()) {}
  template <class Ref, class = detail::IfStreamRef<Ref>,
            class = std::enable_if_t<std::is_trivially_copyable_v<Ref>>>
  operator Ref() const noexcept {
    return Ref(handle_);
  }

  [[nodiscard]] static StreamView fromInteger(std::uintptr_t handle) noexcept {
    return StreamView(reinterpret_cast<CUstream>(handle)); // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] static StreamView legacy() noexcept { return StreamView(CU_STREAM_LEGACY); }
  [[nodiscard]] static StreamView perThread() noexcept { return StreamView(CU_STREAM_PER_THREAD); }

  [[nodiscard]] CUstream handle() const noexcept { return handle_; }
  [[nodiscard]] std::uintptr_t toInteger() const noexcept {
    return reinterpret_cast<std::uintptr_t>(handle_);
  }

  /// The handle with 0 spelled out as 1 (legacy) or 2 (per-thread), as Python's protocols require.
  [[nodiscard]] std::uintptr_t toProtocolInteger() const noexcept {
    if (handle_ != nullptr)
      return toInteger();
    return detail::zeroIsPerThread ? perThread().toInteger() : legacy().toInteger();
  }
  [[nodiscard]] bool isLegacy() const noexcept { return !isOwned() && toProtocolInteger() == 1; }
  [[nodiscard]] bool isPerThread() const noexcept { return !isOwned() && toProtocolInteger() == 2; }
  /// Whether this is a default stream, which belongs to whichever context is current.
  [[nodiscard]] bool isDefault() const noexcept { return !isOwned() && toInteger() <= 2; }

  [[nodiscard]] ContextView context() const {
    CUcontext context = nullptr;
    // Asking the legacy stream would invalidate the capture of any blocking stream.
    if (isDefault())
      check(cuCtxGetCurrent(&context), "cuCtxGetCurrent");
    else
      check(cuStreamGetCtx(handle_, &context), "cuStreamGetCtx");
    if (context == nullptr)
      throw Error(CUDA_ERROR_INVALID_CONTEXT, "rt::StreamView",
                  "a default stream needs a current context; open an rt::ContextScope");
    return ContextView(context);
  }

  [[nodiscard]] bool isCapturing() const {
    if (!detail::isCapturePossible())
      return false;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    check(cuStreamIsCapturing(handle_, &status), "cuStreamIsCapturing");
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }

  /// Makes `event` stand for the work enqueued so far.
  void record(EventView event) const {
    check(cuEventRecord(event.handle(), handle_), "cuEventRecord");
  }

  /// Makes later work follow what `event` stands for now. The host does not wait.
  void wait(EventView event) const {
    check(cuStreamWaitEvent(handle_, event.handle(), 0), "cuStreamWaitEvent");
  }

  /// Makes later work follow everything enqueued on `earlier` so far. The host does not wait.
  void wait(StreamView earlier) const {
    if (earlier.handle_ == handle_)
      return;
    if (earlier.isOwned()) {
      earlier.record(earlier.state_->handoff);
      wait(earlier.state_->handoff);
      return;
    }
    const Event done(earlier.context());
    earlier.record(done);
    wait(done);
  }

  /// Blocks until the enqueued work is complete. Refused, harmlessly, while this stream captures.
  void synchronize() const {
    if (isCapturing())
      refuseInCapture("rt::StreamView::synchronize");
    const detail::RelaxedCaptureMode relaxed;
    check(cuStreamSynchronize(handle_), "cuStreamSynchronize");
  }

  [[nodiscard]] bool isDone() const {
    if (isCapturing())
      refuseInCapture("rt::StreamView::isDone");
    const detail::RelaxedCaptureMode relaxed;
    const CUresult status = cuStreamQuery(handle_);
    if (status == CUDA_ERROR_NOT_READY)
      return false;
    check(status, "cuStreamQuery");
    return true;
  }

  friend bool operator==(StreamView a, StreamView b) noexcept { return a.handle_ == b.handle_; }
  friend bool operator!=(StreamView a, StreamView b) noexcept { return a.handle_ != b.handle_; }

private:
  friend class Stream;
  friend class detail::KeptStream;

  explicit StreamView(detail::StreamState &state) noexcept
      : handle_(state.handle.get()), state_(&state) {}

  [[nodiscard]] bool isOwned() const noexcept { return state_ != nullptr; }

  [[noreturn]] static void refuseInCapture(const char *call) {
    throw Error(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, call,
                "the stream is capturing, so its work has not started; end the capture and launch "
                "the graph first");
  }

  CUstream handle_;
  detail::StreamState *state_ = nullptr; ///< Null for a stream from outside the library.
};

/// Owns a stream that never waits for the legacy default stream.
/// Buffers that were used on it delay its destruction, so the order of declaration is free.
class Stream {
public:
  /// A lower `priority` number runs first.
  explicit Stream(ContextView context, int priority = 0)
      : state_(std::make_shared<detail::StreamState>(context)) {
    const ContextScope scope(context);
    CUstream handle = nullptr;
    check(cuStreamCreateWithPriority(&handle, CU_STREAM_NON_BLOCKING, priority),
          "cuStreamCreateWithPriority");
    state_->handle.reset(handle);
    detail::watch(handle);
  }
  Stream(Stream &&) noexcept = default;
  Stream &operator=(Stream &&other) noexcept {
    Stream taken(std::move(other));
    state_.swap(taken.state_);
    return *this;
  }
  ~Stream() {
    if (state_)
      state_->hasOwner = false;
  }

  /// Throws after a move, where a null handle would silently mean the default stream.
  [[nodiscard]] StreamView view() const STREAMTIDY_RT_LIFETIME_BOUND {
    if (!state_)
      throwMovedFrom();
    return StreamView(*state_);
  }
  operator StreamView() const STREAMTIDY_RT_LIFETIME_BOUND { return view(); }

  /// Converts to `cuda::stream_ref`.
  template <class Ref, class = detail::IfStreamRef<Ref>,
            class = std::enable_if_t<std::is_trivially_copyable_v<Ref>>>
  operator Ref() const & {
    return Ref(handle());
  }
  template <class Ref, class = detail::IfStreamRef<Ref>> operator Ref() const && = delete;

  [[nodiscard]] CUstream handle() const { return view().handle(); }
  [[nodiscard]] bool isCapturing() const { return view().isCapturing(); }
  [[nodiscard]] bool isDone() const { return view().isDone(); }
  void record(EventView event) const { view().record(event); }
  void wait(EventView event) const { view().wait(event); }
  void wait(StreamView earlier) const { view().wait(earlier); }
  void synchronize() const { view().synchronize(); }

private:
  [[noreturn]] static void throwMovedFrom() {
    throw Error(CUDA_ERROR_INVALID_HANDLE, "rt::Stream", "used after it was moved from");
  }

  std::shared_ptr<detail::StreamState> state_;
};

} // namespace streamtidy::rt
