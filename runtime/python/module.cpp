// The module streamtidy_rt: its errors, its per-device state and its Stream class.
#include "bindings.hpp"

#include <streamtidy/rt/stream_pool.hpp>

#include <cstdint>
#include <map>
#include <string>

namespace streamtidy::python {
namespace {

using namespace nb::literals;

struct Device {
  explicit Device(int ordinal)
      : context(rt::Context::primary(ordinal)), streams(context), memory(context) {}

  rt::Context context;
  rt::StreamPool streams;
  rt::MemoryResource memory;
};

/// Guarded by the GIL. Never destroyed, since a framework may hold our memory until the very end.
Device &deviceState(int ordinal) {
  static auto *const devices = new std::map<int, Device>;
  return devices->try_emplace(ordinal, ordinal).first->second;
}

int currentDevice() {
  const std::optional<rt::ContextView> context = rt::ContextView::current();
  return context ? context->device().ordinal : 0;
}

Stream makeStream(std::optional<std::uintptr_t> handle, std::optional<int> ordinal) {
  Device &device = deviceState(ordinal.has_value() ? *ordinal : currentDevice());
  const rt::StreamView view =
      handle.has_value() ? rt::StreamView::fromInteger(*handle) : device.streams.next();
  return {view, device.context, device.context.device().ordinal};
}

void waitFor(const Stream &stream, const Stream &earlier) {
  const rt::Event done(earlier.context);
  {
    const rt::ContextScope scope(earlier.context);
    earlier.view.record(done);
  }
  const rt::ContextScope scope(stream.context);
  stream.view.wait(done);
}

void bindStream(nb::module_ &module) {
  nb::class_<Stream>(module, "Stream")
      .def(
          "__init__",
          [](Stream *self, std::optional<std::uintptr_t> handle, std::optional<int> device) {
            new (self) Stream(makeStream(handle, device));
          },
          nb::kw_only(), "handle"_a = nb::none(), "device"_a = nb::none(),
          "Wrap `handle`, which may be 0, or take a pooled stream if it is omitted.\n\n"
          "A wrapped stream must outlive the buffers used on it. `device` defaults to the "
          "current one.")
      .def_prop_ro("handle", [](const Stream &self) { return self.view.toInteger(); })
      .def_ro("device", &Stream::device)
      .def(
          "synchronize",
          [](const Stream &self) {
            const rt::ContextScope scope(self.context);
            self.view.synchronize();
          },
          nb::call_guard<nb::gil_scoped_release>(), "Block until the enqueued work is complete.")
      .def(
          "is_done",
          [](const Stream &self) {
            const rt::ContextScope scope(self.context);
            return self.view.isDone();
          },
          "Whether the enqueued work is complete.")
      .def("wait", waitFor, "earlier"_a,
           "Make later work follow everything enqueued on `earlier`. The host does not wait.")
      .def("__cuda_stream__",
           [](const Stream &self) { return nb::make_tuple(0, self.view.toInteger()); })
      .def(
          "__eq__",
          [](const Stream &a, const Stream &b) { return a.view == b.view && a.device == b.device; },
          nb::is_operator())
      .def("__hash__", [](const Stream &self) { return self.view.toInteger(); })
      .def("__repr__", [](const Stream &self) {
        return "Stream(handle=" + std::to_string(self.view.toInteger()) +
               ", device=" + std::to_string(self.device) + ")";
      });
}

void bindErrors(nb::module_ &module) {
  // The later registration is tried first.
  const nb::exception<rt::Error> cudaError(module, "CudaError", PyExc_RuntimeError);
  const nb::exception<rt::BridgeError> bridgeError(module, "BridgeError", PyExc_BufferError);
}

} // namespace

const rt::MemoryResource &memoryOf(int device) { return deviceState(device).memory; }

} // namespace streamtidy::python

NB_MODULE(streamtidy_rt, module) { // NOLINT(performance-unnecessary-value-param)
  using namespace streamtidy::python;
  module.doc() = "CUDA streams, buffers and zero-copy tensor exchange that keep stream order.";
  bindErrors(module);
  bindStream(module);
  nb::class_<Buffer> buffer = bindBuffer(module);
  bindBridge(module, buffer);
}
