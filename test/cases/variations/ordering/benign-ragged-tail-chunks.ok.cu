#include <cuda_runtime.h>
#include <cstdlib>
#include <algorithm>
#include <numeric>
#include <vector>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void brighten(float *all, size_t first, size_t count) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) all[first + i] *= 1.5f;
}

float brighten_all(float *dev, size_t total, size_t chunk, int lanes) {
  float *host;
  RT(cudaMallocHost(&host, total * sizeof(float)));
  std::vector<cudaStream_t> streams;
  for (int i = 0; i < lanes; ++i) RT(cudaStreamCreateWithFlags(&streams.emplace_back(), cudaStreamNonBlocking));
  size_t turn = 0;
  for (size_t at = 0; at < total; at += chunk) {
    const size_t count = std::min(chunk, total - at);
    cudaStream_t s = streams[turn++ % streams.size()];
    std::fill_n(host + at, count, 1.f);
    RT(cudaMemcpyAsync(dev + at, host + at, count * sizeof(float), cudaMemcpyHostToDevice, s));
    brighten<<<(count + 255) / 256, 256, 0, s>>>(dev, at, count);
    RT(cudaMemcpyAsync(host + at, dev + at, count * sizeof(float), cudaMemcpyDeviceToHost, s));
  }
  for (cudaStream_t s : streams) RT(cudaStreamSynchronize(s));
  const float sum = std::accumulate(host, host + total, 0.f);
  for (cudaStream_t s : streams) RT(cudaStreamDestroy(s));
  RT(cudaFreeHost(host));
  return sum;
}
