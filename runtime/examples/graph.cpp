// Captures work on two streams into a graph, and launches it.
#include <streamtidy/rt.hpp>

#include <cstdio>

namespace rt = streamtidy::rt;

namespace {

bool run() {
  const rt::Context context = rt::Context::primary(0);
  const rt::MemoryResource memory(context);
  const rt::Stream origin(context);
  const rt::Stream branch(context);
  rt::PinnedBuffer<int> output(context, 2);

  rt::Capture capture(origin);
  {
    rt::DeviceBuffer<int> scratch(memory, 2, origin);
    capture.fork(branch);
    rt::fillAsync(scratch.span().subspan(0, 1), 4, origin);
    rt::fillAsync(scratch.span().subspan(1, 1), 2, branch);
    capture.join(branch);
    rt::copyAsync(output.useOn(origin), scratch.span(), origin);
  } // The scratch memory lives on with the graph.
  const rt::GraphExec graph = capture.end().instantiate();

  graph.launch(origin);
  const rt::HostSpan<int> result = output.host();
  std::printf("digits: %d%d\n", result[0], result[1]);
  return result[0] == 4 && result[1] == 2;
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
