#include <cuda_runtime.h>
#include <cstdlib>
#include <array>
#include <vector>

#define CK(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__device__ void bump(unsigned *bins, unsigned char v) { atomicAdd(&bins[v], 1u); }
__global__ void tally(const unsigned char *pixels, int n, unsigned *bins) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bump(bins, pixels[i]);
}

void histogram(const std::vector<const unsigned char *> &images, int n, unsigned *bins, unsigned *host_bins) {
  std::array<cudaStream_t, 4> pool;
  for (auto &s : pool) CK(cudaStreamCreate(&s));
  CK(cudaMemset(bins, 0, 256 * sizeof(unsigned)));
  size_t next = 0;
  for (const unsigned char *image : images) tally<<<(n + 255) / 256, 256, 0, pool[next++ % pool.size()]>>>(image, n, bins);
  CK(cudaMemcpy(host_bins, bins, 256 * sizeof(unsigned), cudaMemcpyDeviceToHost));
  for (auto s : pool) CK(cudaStreamDestroy(s));
}
