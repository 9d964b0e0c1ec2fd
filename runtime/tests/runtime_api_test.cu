// The library beside the runtime API and <<<>>>. These need a GPU.
#include "support.hpp"

#include <cuda_runtime.h>

namespace streamtidy::test {
namespace {

__global__ void increment(int *values) { ++values[threadIdx.x]; }

using RuntimeApi = RuntimeTest;

TEST_F(RuntimeApi, SharesStreamsMemoryAndCaptures) {
  const rt::ContextScope scope(context);
  cudaStream_t foreign = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&foreign, cudaStreamNonBlocking), cudaSuccess);
  {
    rt::DeviceBuffer<int> buffer = filled(1, first);
    increment<<<1, count, 0, first.handle()>>>(buffer.data());
    delay(first);
    rt::Capture capture(first);
    increment<<<1, count, 0, first.handle()>>>(buffer.data());
    capture.end().instantiate().launch(first);

    const rt::StreamView wrapped(foreign);
    increment<<<1, count, 0, foreign>>>(buffer.useOn(wrapped).data());
    EXPECT_EQ(read(buffer.span(), wrapped), all(4));
  }
  EXPECT_EQ(cudaStreamDestroy(foreign), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

} // namespace
} // namespace streamtidy::test
