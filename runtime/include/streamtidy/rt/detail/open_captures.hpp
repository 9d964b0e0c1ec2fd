// What the rest of the library must know about captures in progress.
//
// The driver invalidates a capture when its thread allocates, frees or waits, even for unrelated
// work. And what a destructor would free during a capture may be part of the graph. So such calls
// are made in relaxed mode, and such objects are handed to the graph.
#pragma once

#include <streamtidy/rt/error.hpp>

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace streamtidy::rt::detail {

/// Allows this thread the calls that a capture would otherwise treat as unsafe.
class RelaxedCaptureMode {
public:
  RelaxedCaptureMode() noexcept { exchange(); }
  RelaxedCaptureMode(const RelaxedCaptureMode &) = delete;
  RelaxedCaptureMode &operator=(const RelaxedCaptureMode &) = delete;
  ~RelaxedCaptureMode() { exchange(); }

private:
  void exchange() noexcept {
    checkCleanup(cuThreadExchangeStreamCaptureMode(&mode_), "cuThreadExchangeStreamCaptureMode");
  }

  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Objects whose owners died during a capture, and which now live as long as its graph.
using KeptObjects = std::vector<std::shared_ptr<void>>;

struct OpenCaptures {
  std::mutex mutex; ///< Guards the list and the objects in it.
  std::vector<KeptObjects *> all;
};

inline OpenCaptures &openCaptures() {
  // Never destroyed, since the destructors of static buffers come here.
  static auto *const captures = new OpenCaptures;
  return *captures;
}

/// Set while an rt::Capture is open on this thread.
inline thread_local KeptObjects *threadCapture = nullptr;

/// Moves `owner` into this thread's open capture. Returns false if there is none.
template <class Owner> bool keepForCapture(Owner &owner) noexcept {
  if (threadCapture == nullptr)
    return false;
  attempt([&] {
    const std::lock_guard<std::mutex> lock(openCaptures().mutex);
    std::shared_ptr<void> &slot = threadCapture->emplace_back();
    slot = std::make_shared<Owner>(std::move(owner));
  });
  return true;
}

inline bool isCaptureError(CUresult code) noexcept {
  return code >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
         code <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
}

} // namespace streamtidy::rt::detail
