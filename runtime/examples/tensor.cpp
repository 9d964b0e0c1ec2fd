// Passes a tensor through DLPack from one stream to another, as between two libraries.
#include <streamtidy/rt.hpp>

#include <array>
#include <cstdio>
#include <utility>

namespace rt = streamtidy::rt;

namespace {

rt::dlpack::VersionedPtr produce(const rt::MemoryResource &memory, rt::StreamView consumer) {
  const rt::Stream stream(memory.context());
  rt::DeviceBuffer<float> buffer(memory, 6, stream);
  rt::fillAsync(buffer.span(), 1.5F, stream);
  rt::Tensor tensor(std::move(buffer), {2, 3});
  return rt::toDLPack(tensor, consumer);
}

bool run() {
  const rt::Context context = rt::Context::primary(0);
  const rt::MemoryResource memory(context);
  const rt::Stream stream(context);

  const rt::Tensor tensor = rt::fromDLPack(produce(memory, stream), stream);
  std::array<float, 6> values{};
  rt::copy(rt::hostSpan(values), tensor.view().span<const float>(), stream);
  std::printf("%s, last element: %g\n", rt::toString(tensor.view().type).c_str(), values.back());
  return values.back() == 1.5F;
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
