#include <cuda_runtime.h>
#include <stdexcept>

#define SAFE(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

__constant__ float c_taps[16];

__device__ float convolve_at(const float *row, int x) {
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += c_taps[k] * row[x + k];
  return sum;
}
__global__ void row_filter(const float *src, float *dst, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < width) dst[x] = convolve_at(src, x);
}

namespace imgproc {
struct Filter {
  const float *device_taps;
  void apply(const float *src, float *dst, int width, cudaStream_t s) const {
    SAFE(cudaMemcpyToSymbolAsync(c_taps, device_taps, sizeof c_taps, 0, cudaMemcpyDeviceToDevice, s));  // EXPECT: stream-unsynchronized-buffer-use
    row_filter<<<(width + 255) / 256, 256, 0, s>>>(src, dst, width);  // EXPECT: stream-unsynchronized-buffer-use
    SAFE(cudaGetLastError());
  }
};

void gradients(const Filter &fx, const Filter &fy, const float *src, float *dx, float *dy, int width,
               cudaStream_t sx, cudaStream_t sy) {
  fx.apply(src, dx, width, sx);
  fy.apply(src, dy, width, sy);  // EXPECT: stream-unsynchronized-buffer-use
}
}  // namespace imgproc
