// Loads a kernel from PTX, launches it and times it.
#include <streamtidy/rt.hpp>

#include <array>
#include <cstdio>

namespace rt = streamtidy::rt;

namespace {

// extern "C" __global__ void store(int *out, int value) { *out = value; }
constexpr const char *ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry store(.param .u64 out, .param .u32 value) {
  .reg .b32 %r0;
  .reg .b64 %rd0;
  ld.param.u64 %rd0, [out];
  ld.param.u32 %r0, [value];
  st.u32 [%rd0], %r0;
  ret;
})";

bool run() {
  const rt::Context context = rt::Context::primary(0);
  const rt::MemoryResource memory(context);
  const rt::Stream stream(context);
  const rt::Module module(context, ptx);
  const auto store = module.kernel<int *, int>("store");

  rt::DeviceBuffer<int> buffer(memory, 1, stream);
  const rt::Event start(context, rt::Timing::On);
  const rt::Event stop(context, rt::Timing::On);
  stream.record(start);
  store.launch(stream, {/*grid=*/1, /*block=*/1}, buffer.data(), 42);
  stream.record(stop);

  std::array<int, 1> result{};
  rt::copy(rt::hostSpan(result), buffer.span(), stream);
  std::printf("stored %d in %.3f ms\n", result[0], rt::elapsedMilliseconds(start, stop));
  return result[0] == 42;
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
