// Waiting for all the work in a context without breaking a capture.
//
// The driver has two ways. A free of plain memory spares captures, but stops the driver calls of
// all threads while it waits. A record of the context stops no thread, but invalidates every
// capture in progress. Nothing tells whether a context has a capture, so the library takes the
// first way unless the program promises that only streams which the library knows are captured.
#pragma once

#include <streamtidy/rt/stream.hpp>

#include <algorithm>
#include <mutex>
#include <vector>

namespace streamtidy::rt {

/// Tells the library of a stream, made elsewhere, that another library may use or capture. Those of
/// rt::Stream are known already. The stream must outlive the watch.
class CaptureWatch {
public:
  explicit CaptureWatch(StreamView stream) {
    if (stream.isDefault())
      return;
    detail::watch(stream.handle());
    stream_.reset(stream.handle());
  }

private:
  struct Unwatch {
    void operator()(CUstream stream) const noexcept { detail::unwatch(stream); }
  };

  std::unique_ptr<CUstream_st, Unwatch> stream_;
};

/// With false, the program promises that every captured stream is blocking, an rt::Stream or
/// watched, and that no other library begins a capture during a wait for a whole context. Releasing
/// exported pool memory then does not make the host wait.
inline void expectUnseenCaptures(bool isExpected = true) noexcept {
  detail::expectsUnseenCaptures = isExpected;
}

/// With false, the program promises that every capture is an rt::Capture. While none is open, the
/// library then leaves out the driver calls that spare captures, of about 20 ns each.
inline void expectForeignCaptures(bool isExpected = true) noexcept {
  detail::expectsForeignCaptures = isExpected;
}

namespace detail {
inline void waitByFreeing(ContextView context) {
  const EnsureContext current(context);
  const RelaxedCaptureMode relaxed;
  CUdeviceptr scrap = 0;
  check(cuMemAlloc(&scrap, 1), "cuMemAlloc");
  check(cuMemFree(scrap), "cuMemFree");
}

/// The work so far of the watched streams that are outside captures.
inline std::vector<Event> markWatchedStreams(ContextView context) {
  const EnsureContext current(context);
  std::vector<Event> marks;
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex); // Keeps the streams alive.
  for (const auto &entry : captures.watched) {
    const StreamView stream(entry.first);
    if (stream.isCapturing() || stream.context() != context)
      continue;
    stream.record(marks.emplace_back(context));
    if (stream.isCapturing()) // It began just now, and a wait for its event would invalidate it.
      marks.pop_back();
  }
  return marks;
}

/// Waits for the known streams first, so that other threads are stopped only for the rest.
inline void waitSparingCaptures(ContextView context) {
  for (const Event &mark : markWatchedStreams(context))
    mark.synchronize();
  waitByFreeing(context);
}

/// Needs the lock, and the context to be current.
inline bool mayHaveCapture(const OpenCaptures &captures) {
  if (!isCapturePossible())
    return false;
  return expectsUnseenCaptures || captures.count != 0 || !isOutsideCaptures(CU_STREAM_LEGACY) ||
         std::any_of(captures.watched.begin(), captures.watched.end(),
                     [](const auto &entry) { return !isOutsideCaptures(entry.first); });
}

/// Needs the context to be current.
inline bool mayHaveCapture() {
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex);
  return mayHaveCapture(captures);
}

/// Makes `everything` stand for all the work in the context. Returns false, and does nothing, if
/// that could break a capture.
inline bool recordContext(ContextView context, EventView everything) {
  const EnsureContext current(context);
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex); // Keeps an rt::Capture from beginning.
  if (mayHaveCapture(captures))
    return false;
  check(cuCtxRecordEvent(context.handle(), everything.handle()), "cuCtxRecordEvent");
  return true;
}

/// Makes later work on `stream` follow all the work in the context.
inline void followContext(ContextView context, StreamView stream) {
  const Event everything(context);
  if (recordContext(context, everything))
    stream.wait(everything);
  else
    waitSparingCaptures(context);
}
} // namespace detail

/// Blocks until all the work in the context is complete. Captured work has not started.
inline void synchronize(ContextView context) {
  const Event everything(context);
  if (detail::recordContext(context, everything))
    everything.synchronize();
  else
    detail::waitSparingCaptures(context);
}

} // namespace streamtidy::rt
