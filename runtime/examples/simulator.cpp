// Uses the simulated driver to find a race and to test a failure, with no GPU.
#include <streamtidy/rt.hpp>
#include <streamtidy/sim.h>

#include <cstdio>

namespace rt = streamtidy::rt;

namespace {

bool findsTheRace(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  const rt::Stream first(context);
  const rt::Stream second(context);
  rt::DeviceBuffer<int> buffer(memory, 16, first);
  rt::zeroAsync(buffer.useOn(second), second);
  // NOLINTNEXTLINE(stream-unsynchronized-buffer-use): should be buffer.useOn(first).
  rt::zeroAsync(buffer.span(), first);
  return streamtidySimReportCount() == 1;
}

bool failureLeaksNothing(rt::ContextView context) {
  streamtidySimFailCall(4, CUDA_ERROR_OUT_OF_MEMORY);
  try {
    const rt::StreamPool pool(context, 8);
    return false;
  } catch (const rt::Error &error) {
    std::printf("%s\n", error.what());
  }
  return streamtidySimLiveCount(StreamtidySimStreams) == 0;
}

bool run() {
  const rt::Context context = rt::Context::primary(0);
  return findsTheRace(context) && failureLeaksNothing(context);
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
