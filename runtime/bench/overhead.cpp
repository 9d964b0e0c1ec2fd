// Measures the host time of library calls against the bare driver calls that they replace.
// The first row shows the noise.
#include "measure.hpp"

#include <streamtidy/rt.hpp>

#include <cstdio>

namespace rt = streamtidy::rt;

namespace {

constexpr std::size_t elements = 1024;
constexpr std::size_t bytes = elements * sizeof(int);

constexpr const char *emptyKernel = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry empty(.param .u64 data) { ret; })";

void require(CUresult status) { rt::check(status, "a bare call"); }

/// What bare code must add so that it cannot break another library's capture, if `IsGuarded`.
template <bool IsGuarded> struct Guards {
  template <class Call> static CUresult relaxed(const Call &call) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if constexpr (IsGuarded)
      cuThreadExchangeStreamCaptureMode(&mode);
    const CUresult status = call();
    if constexpr (IsGuarded)
      cuThreadExchangeStreamCaptureMode(&mode);
    return status;
  }

  static CUdeviceptr allocate(CUmemoryPool pool, CUstream stream) {
    CUdeviceptr address = 0;
    askIfCapturing(stream);
    require(relaxed([&] { return cuMemAllocFromPoolAsync(&address, bytes, pool, stream); }));
    return address;
  }

  static void free(CUdeviceptr address, CUstream stream) {
    require(relaxed([&] { return cuMemFreeAsync(address, stream); }));
  }

  static void askIfCapturing([[maybe_unused]] CUstream stream) {
    [[maybe_unused]] CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if constexpr (IsGuarded)
      cuStreamIsCapturing(stream, &status);
  }
};

void compareEnqueues(const rt::MemoryResource &memory, const rt::Stream &stream) {
  CUstream raw = stream.handle();
  rt::DeviceBuffer<int> device(memory, elements, stream);
  rt::PinnedBuffer<int> pinned(memory.context(), elements);
  const rt::PinnedSpan<int> source = pinned.useOn(stream);
  auto to = reinterpret_cast<CUdeviceptr>(device.data());
  const auto from = reinterpret_cast<CUdeviceptr>(source.data());

  const auto bareFill = [&] { require(cuMemsetD32Async(to, 1, elements, raw)); };
  compare("Control: a bare call twice", bareFill, bareFill);
  compare("Fill", bareFill, [&] { rt::fillAsync(device.span(), 1, stream); });
  compare(
      "Copy, pinned to device", [&] { require(cuMemcpyAsync(to, from, bytes, raw)); },
      [&] { rt::copyAsync(device.span(), source, stream); });

  const rt::Module module(memory.context(), emptyKernel);
  const auto kernel = module.kernel<int *>("empty");
  void *arguments[] = {&to};
  compare(
      "Kernel launch",
      [&] {
        require(cuLaunchKernel(kernel.handle(), 1, 1, 1, 1, 1, 1, 0, raw, arguments, nullptr));
      },
      [&] { kernel.launch(stream, {1, 1}, device.data()); });

  rt::Capture capture(stream);
  kernel.launch(stream, {1, 1}, device.data());
  const rt::GraphExec graph = capture.end().instantiate();
  compare(
      "Graph launch", [&] { require(cuGraphLaunch(graph.handle(), raw)); },
      [&] { graph.launch(stream); });
  stream.synchronize();
}

CUresult bareWait(CUstream later, CUstream earlier, CUevent event) {
  const CUresult status = cuEventRecord(event, earlier);
  return status != CUDA_SUCCESS ? status : cuStreamWaitEvent(later, event, 0);
}

void compareEvents(rt::ContextView context, const rt::Stream &stream, const rt::Stream &other) {
  CUstream raw = stream.handle();
  CUstream otherRaw = other.handle();
  const rt::Event event(context);
  compare(
      "Event record", [&] { require(cuEventRecord(event.handle(), raw)); },
      [&] { stream.record(event); });
  compare(
      "Event wait", [&] { require(cuStreamWaitEvent(otherRaw, event.handle(), 0)); },
      [&] { other.wait(event); });
  const auto bareEvent = [] {
    CUevent handle = nullptr;
    require(cuEventCreate(&handle, CU_EVENT_DISABLE_TIMING));
    require(cuEventDestroy(handle));
  };
  compare("Event create and destroy", bareEvent, [] { const rt::Event temporary; });
  compare("The same in a named context", bareEvent, [&] { const rt::Event temporary(context); });
  compare(
      "Stream waits for stream", [&] { require(bareWait(otherRaw, raw, event.handle())); },
      [&] { other.wait(stream); });
}

/// The calls that invalidate a capture in global mode, on any thread, unless they are guarded.
template <class Bare>
void compareUnsafeCalls(const rt::MemoryResource &memory, const rt::Stream &stream,
                        const rt::Stream &other) {
  CUstream raw = stream.handle();
  CUstream otherRaw = other.handle();
  const rt::Event there;
  const rt::Event back;
  stream.record(there);
  compare(
      "Event query", [&] { require(Bare::relaxed([&] { return cuEventQuery(there.handle()); })); },
      [&] { static_cast<void>(there.isDone()); });
  if (!memory.hasPool())
    return;

  const auto wait = [](CUstream later, CUstream earlier, const rt::Event &event) {
    Bare::askIfCapturing(earlier);
    Bare::askIfCapturing(later);
    return bareWait(later, earlier, event.handle());
  };
  compare(
      "Allocate and free", [&] { Bare::free(Bare::allocate(memory.pool(), raw), raw); },
      [&] { const rt::DeviceBuffer<int> buffer(memory, elements, stream); });
  compare(
      "Allocate, second stream, free",
      [&] {
        const CUdeviceptr address = Bare::allocate(memory.pool(), raw);
        const CUresult outward = wait(otherRaw, raw, there);
        const CUresult homeward = wait(raw, otherRaw, back);
        Bare::free(address, raw);
        require(outward != CUDA_SUCCESS ? outward : homeward);
      },
      [&] { rt::DeviceBuffer<int>(memory, elements, stream).useOn(other); });
}

bool run() {
  const rt::Context context = rt::Context::primary(0);
  const rt::ContextScope scope(context);
  const rt::MemoryResource memory(context);
  const rt::Stream stream(context);
  const rt::Stream other(context);
  std::printf("| %-32s | Bare, ns | Library, ns | Ratio |\n|---|---|---|---|\n", "Call");
  compareEnqueues(memory, stream);
  compareEvents(context, stream, other);
  compareUnsafeCalls<Guards<false>>(memory, stream, other);
  std::printf("| Against bare calls that spare captures: | | | |\n");
  compareUnsafeCalls<Guards<true>>(memory, stream, other);
  std::printf("| After expectForeignCaptures(false): | | | |\n");
  rt::expectForeignCaptures(false);
  compareUnsafeCalls<Guards<false>>(memory, stream, other);
  return true;
}

} // namespace

int main() {
  try {
    return run() ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
