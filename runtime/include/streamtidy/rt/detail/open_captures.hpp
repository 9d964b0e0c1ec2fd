// What the rest of the library must know about captures in progress.
//
// The driver invalidates a capture in global mode when any thread allocates, frees or waits, even
// for unrelated work. And what a destructor would free during a capture may be part of the graph.
// So such calls are made in relaxed mode, and such objects are handed to the graph.
#pragma once

#include <streamtidy/rt/error.hpp>

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace streamtidy::rt::detail {

/// Objects whose owners died during a capture.
using KeptObjects = std::vector<std::shared_ptr<void>>;

struct OpenCaptures {
  std::mutex mutex;                  ///< Guards the rest. Never held across a wait.
  std::atomic<std::size_t> count{0}; ///< Of rt::Capture, on all threads. Changed under the lock.
  KeptObjects deferred;              ///< Released when the count is back at zero.
  KeptObjects neverReleased;         ///< Perhaps part of a graph that this library does not own.
  std::map<CUstream, int> watched;   ///< The known streams, and how often each was named.
};

inline OpenCaptures &openCaptures() {
  // Never destroyed, since the destructors of static buffers come here.
  static auto *const captures = new OpenCaptures;
  return *captures;
}

inline std::atomic<bool> expectsUnseenCaptures{true};
inline std::atomic<bool> expectsForeignCaptures{true};

/// If not, the driver need be neither asked about captures nor told to spare them.
inline bool isCapturePossible() noexcept {
  return expectsForeignCaptures || openCaptures().count != 0;
}

/// Allows this thread the calls that a capture would otherwise treat as unsafe.
class RelaxedCaptureMode {
public:
  RelaxedCaptureMode() noexcept : isNeeded_(isCapturePossible()) { exchange(); }
  RelaxedCaptureMode(const RelaxedCaptureMode &) = delete;
  RelaxedCaptureMode &operator=(const RelaxedCaptureMode &) = delete;
  ~RelaxedCaptureMode() { exchange(); }

private:
  void exchange() noexcept {
    if (isNeeded_)
      checkCleanup(cuThreadExchangeStreamCaptureMode(&mode_), "cuThreadExchangeStreamCaptureMode");
  }

  bool isNeeded_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Whether work on `stream` would neither join a capture nor invalidate one.
inline bool isOutsideCaptures(CUstream stream) {
  if (!isCapturePossible())
    return true;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = cuStreamIsCapturing(stream, &status);
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) // The legacy stream; a blocking one captures.
    return false;
  check(result, "cuStreamIsCapturing");
  return status == CU_STREAM_CAPTURE_STATUS_NONE;
}

inline void watch(CUstream stream) {
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex);
  ++captures.watched[stream];
}

inline void unwatch(CUstream stream) noexcept {
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex);
  const auto entry = captures.watched.find(stream);
  if (entry != captures.watched.end() && --entry->second == 0)
    captures.watched.erase(entry);
}

/// Set while an rt::Capture is open on this thread. The objects live as long as its graph.
inline thread_local KeptObjects *threadCapture = nullptr;

/// A function, so that the checker's model can say that only a capture which it sees is open.
inline bool isOpen(const KeptObjects *capture) noexcept { return capture != nullptr; }

template <class Owner> void moveInto(KeptObjects &objects, Owner &owner) noexcept {
  attempt([&] {
    objects.push_back(nullptr); // First, so that a failure leaves `owner` as it is.
    objects.back() = std::make_shared<Owner>(std::move(owner));
  });
}

/// Moves `owner` into this thread's open capture. Returns false if there is none.
template <class Owner> bool keepForCapture(Owner &owner) noexcept {
  if (!isOpen(threadCapture))
    return false;
  moveInto(*threadCapture, owner);
  return true;
}

/// Takes over `owner` until no rt::Capture is open. Returns false if none is now.
template <class Owner> bool keepUntilCapturesEnd(Owner &owner) noexcept {
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex);
  if (captures.count == 0)
    return false;
  moveInto(captures.deferred, owner);
  return true;
}

template <class Resource> void keepForever(Resource &resource) noexcept {
  OpenCaptures &captures = openCaptures();
  const std::lock_guard<std::mutex> lock(captures.mutex);
  moveInto(captures.neverReleased, resource);
}

inline bool isCaptureError(CUresult code) noexcept {
  return code >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
         code <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
}

} // namespace streamtidy::rt::detail
