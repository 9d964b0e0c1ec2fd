// The module streamtidy_rt: its errors, and its state for each device.
#include "bindings.hpp"

#include <streamtidy/rt/context_wait.hpp>
#include <streamtidy/rt/stream_pool.hpp>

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

/// Never destroyed, since a framework may hold our memory until the very end.
Device &deviceState(int ordinal) {
  static auto *const devices = new std::map<int, Device>;
  static std::mutex mutex;
  const WithoutGil unlocked;
  const std::lock_guard<std::mutex> lock(mutex);
  return devices->try_emplace(ordinal, ordinal).first->second;
}

/// A pool learns that a free has run only from a wait for its stream, or from cuCtxSynchronize.
void waitForFrees(Device &device) {
  const rt::ContextScope scope(device.context);
  const rt::detail::RelaxedCaptureMode relaxed;
  if (!rt::detail::mayHaveCapture()) {
    rt::check(cuCtxSynchronize(), "cuCtxSynchronize");
    return;
  }
  if (rt::detail::isOutsideCaptures(CU_STREAM_LEGACY))
    rt::StreamView::legacy().synchronize();
  rt::synchronize(device.context);
}

void trimPool(std::size_t keptBytes, std::optional<int> ordinal) {
  const int device = deviceOrCurrent(ordinal);
  frameworks::watchTorchStreams(device);
  const std::optional<Stream> cupy = frameworks::cupyStream();
  const WithoutGil unlocked;
  const rt::CaptureWatch watch(cupy ? cupy->view : rt::StreamView::legacy());
  Device &state = deviceState(device);
  waitForFrees(state);
  state.memory.trim(keptBytes);
}

void bindPool(nb::module_ &module) {
  module.def("trim_pool", trimPool, "keep"_a = 0, nb::kw_only(), "device"_a = nb::none(),
             "Wait for the device, and give free memory back until the pool holds `keep` bytes.");
  module.def(
      "set_release_threshold",
      [](std::uint64_t bytes, std::optional<int> device) {
        memoryOf(deviceOrCurrent(device)).setReleaseThreshold(bytes);
      },
      "nbytes"_a, nb::kw_only(), "device"_a = nb::none(), nb::call_guard<WithoutGil>(),
      "Make every synchronization trim the pool to `nbytes`. At first there is no limit.");
  module.def(
      "reserved_bytes",
      [](std::optional<int> device) { return memoryOf(deviceOrCurrent(device)).reservedBytes(); },
      nb::kw_only(), "device"_a = nb::none(), nb::call_guard<WithoutGil>(),
      "The bytes that the pool holds.");
  module.def(
      "used_bytes",
      [](std::optional<int> device) { return memoryOf(deviceOrCurrent(device)).usedBytes(); },
      nb::kw_only(), "device"_a = nb::none(), nb::call_guard<WithoutGil>(),
      "The bytes of the pool that buffers occupy.");
}

void bindErrors(nb::module_ &module) {
  // The later registration is tried first.
  const nb::exception<rt::Error> cudaError(module, "CudaError", PyExc_RuntimeError);
  const nb::exception<rt::BridgeError> bridgeError(module, "BridgeError", PyExc_BufferError);
}

} // namespace

rt::ContextView contextOf(int device) { return deviceState(device).context; }
const rt::MemoryResource &memoryOf(int device) { return deviceState(device).memory; }
rt::StreamView pooledStream(int device) { return deviceState(device).streams.next(); }

int deviceOrCurrent(std::optional<int> device) {
  if (device)
    return *device;
  const WithoutGil unlocked;
  const std::optional<rt::ContextView> context = rt::ContextView::current();
  return context ? context->device().ordinal : 0;
}

std::shared_ptr<void> keepAlive(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject *held) {
            if (!nb::is_alive())
              return;
            const nb::gil_scoped_acquire locked;
            Py_DECREF(held);
          }};
}

} // namespace streamtidy::python

NB_MODULE(streamtidy_rt, module) { // NOLINT(performance-unnecessary-value-param)
  using namespace streamtidy::python;
  module.doc() = "CUDA streams, buffers and zero-copy tensor exchange that keep stream order.";
  bindErrors(module);
  bindStreams(module);
  nb::class_<Buffer> buffer = bindBuffer(module);
  bindImports(module);
  bindExports(buffer);
  bindPool(module);
  module.def("expect_unseen_captures", streamtidy::rt::expectUnseenCaptures, "expected"_a = true,
             "With False, promise that only streams which the module knows are captured.\n\n"
             "The release of exported memory then does not wait for the device.");
}
