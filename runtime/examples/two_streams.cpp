// Uploads on one stream and downloads on another, with no event in sight.
#include <streamtidy/rt.hpp>

#include <cstdio>
#include <numeric>

namespace rt = streamtidy::rt;

namespace {

bool run() {
  const rt::Context context = rt::Context::primary(0);
  const rt::MemoryResource memory(context);
  rt::StreamPool streams(context, 2);
  const rt::StreamView upload = streams.next();
  const rt::StreamView download = streams.next();

  rt::PinnedBuffer<int> input(context, 100);
  rt::PinnedBuffer<int> output(context, 100);
  const rt::HostSpan<int> numbers = input.host();
  std::iota(numbers.begin(), numbers.end(), 1);
  {
    rt::DeviceBuffer<int> buffer(memory, 100, upload);
    rt::copyAsync(buffer.span(), input.useOn(upload), upload);
    rt::copyAsync(output.useOn(download), buffer.useOn(download), download);
  } // The free follows both streams, and the host does not wait.

  const rt::HostSpan<int> result = output.host(); // Waits for the download.
  const int sum = std::accumulate(result.begin(), result.end(), 0);
  std::printf("sum: %d\n", sum);
  return sum == 5050;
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
