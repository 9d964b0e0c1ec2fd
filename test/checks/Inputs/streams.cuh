// The kernels, streams and buffers that the ordering tests share.
#pragma once

#include <cuda_runtime.h>

constexpr int N = 32;
constexpr size_t Bytes = N * sizeof(float);
constexpr cudaMemcpyKind ToDevice = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind ToHost = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind OnDevice = cudaMemcpyDeviceToDevice;
constexpr cudaStreamCaptureMode Global = cudaStreamCaptureModeGlobal;
constexpr cudaStreamCaptureMode ThreadLocal = cudaStreamCaptureModeThreadLocal;
constexpr cudaStreamCaptureMode Relaxed = cudaStreamCaptureModeRelaxed;

static __global__ void fill(float *out) { out[threadIdx.x] = 1; }
static __global__ void copy(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x]; }
static __global__ void idle() {}
static __global__ void fillN(float *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 1;
}

// Three non-blocking streams and two events.
struct Streams {
  Streams() {
    cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&c, cudaStreamNonBlocking);
    cudaEventCreate(&ready);
    cudaEventCreate(&done);
  }

  // Makes the later work of `waiter` follow the work of `producer` so far.
  void order(cudaStream_t producer, cudaStream_t waiter) const {
    cudaEventRecord(ready, producer);
    cudaStreamWaitEvent(waiter, ready);
  }

  cudaStream_t a, b, c;
  cudaEvent_t ready, done;
};

inline cudaStream_t blockingStream() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  return stream;
}

inline float *deviceFloats(size_t count = N) {
  float *memory;
  cudaMalloc(&memory, count * sizeof(float));
  return memory;
}

inline float *pinnedFloats(size_t count = N) {
  float *memory;
  cudaMallocHost(&memory, count * sizeof(float));
  return memory;
}

inline float *managedFloats(size_t count = N) {
  float *memory;
  cudaMallocManaged(&memory, count * sizeof(float));
  return memory;
}

inline float *poolFloats(cudaStream_t stream) {
  float *memory;
  cudaMallocAsync(&memory, Bytes, stream);
  return memory;
}
