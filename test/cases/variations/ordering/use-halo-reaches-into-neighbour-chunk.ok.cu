#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void smooth(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

constexpr int kChunk = 4096, kHalo = 32, kLanes = 3;

void smooth_signal(const float *host, float *dev) {
  cudaStream_t lane[kLanes];
  for (auto &s : lane) RT(cudaStreamCreate(&s));

  auto upload = [&](int first, int count, cudaStream_t s) {
    RT(cudaMemcpyAsync(dev + first, host + first, count * sizeof(float), cudaMemcpyHostToDevice, s));
  };
  for (int c = 0; c < kLanes; ++c) {
    const int first = c * kChunk;
    const int count = kChunk;
    upload(first, count, lane[c]);
    smooth<<<(kChunk + 255) / 256, 256, 0, lane[c]>>>(dev + first, kChunk);
  }
  for (auto s : lane) {
    RT(cudaStreamSynchronize(s));
    RT(cudaStreamDestroy(s));
  }
}
