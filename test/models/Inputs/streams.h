// What the library tests share: two non-blocking streams, and plain work to race with.
#pragma once

#include <cuda_runtime.h>

inline cudaStream_t newStream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

struct Streams {
  cudaStream_t a = newStream(), b = newStream();
};

inline float *pinnedFloats() {
  void *memory;
  cudaMallocHost(&memory, 4096);
  return static_cast<float *>(memory);
}

#define WRITE(buffer, stream) cudaMemsetAsync(buffer, 0, 64, stream)
#define READ(buffer, stream) cudaMemcpyAsync(pinnedFloats(), buffer, 64, cudaMemcpyDeviceToHost, stream)
#define BEGIN_CAPTURE(stream) cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)
#define END_CAPTURE(stream) cudaStreamEndCapture(stream, graph)
