// The two classes of the Python module, which its source files share.
#pragma once

#include <streamtidy/rt/tensor.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <utility>

namespace streamtidy::python {

namespace nb = nanobind;

/// A stream in the primary context of a device, which stays retained until the process ends.
struct Stream {
  rt::StreamView view;
  rt::ContextView context;
  int device;
};

const rt::MemoryResource &memoryOf(int device);

/// Owned or borrowed device memory.
class Buffer {
public:
  Buffer(rt::Tensor tensor, const Stream &stream) : tensor_(std::move(tensor)), stream_(stream) {}
  Buffer(Buffer &&other) noexcept
      : tensor_(std::exchange(other.tensor_, std::nullopt)), stream_(other.stream_) {}
  Buffer &operator=(Buffer &&) = delete;
  ~Buffer() { // NOLINT(bugprone-exception-escape): nanobind's guard lacks only the keyword.
    if (!tensor_)
      return;
    // The release may wait for a stream, and the stream for a callback that needs the GIL.
    const nb::gil_scoped_release unlocked;
    // The collector may run during a framework's capture, which a free would otherwise invalidate.
    const rt::detail::RelaxedCaptureMode relaxed;
    tensor_.reset();
  }

  [[nodiscard]] rt::Tensor &tensor() { return *tensor_; }
  [[nodiscard]] const rt::TensorView &view() const { return tensor_->view(); }
  [[nodiscard]] const Stream &stream() const { return stream_; }

private:
  std::optional<rt::Tensor> tensor_;
  Stream stream_;
};

inline nb::tuple toTuple(const rt::Extents &extents) { return nb::tuple(nb::cast(extents)); }

nb::class_<Buffer> bindBuffer(nb::module_ &module);
void bindBridge(nb::module_ &module, nb::class_<Buffer> &buffer);

} // namespace streamtidy::python
