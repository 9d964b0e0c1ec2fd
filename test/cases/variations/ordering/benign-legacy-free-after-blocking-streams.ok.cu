#include <cuda_runtime.h>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define RT(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void seed(float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = (float)i;
}

__global__ void spread(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

void spread_twice(float *left, float *right, int n) {
  cudaStream_t a, b;
  RT(cudaStreamCreate(&a));
  RT(cudaStreamCreateWithFlags(&b, cudaStreamDefault));
  float *source;
  RT(cudaMallocAsync(&source, n * sizeof(float), 0));
  seed<<<(n + 255) / 256, 256>>>(source, n);
  spread<<<(n + 255) / 256, 256, 0, a>>>(source, left, n);
  spread<<<(n + 255) / 256, 256, 0, b>>>(source, right, n);
  RT(cudaFreeAsync(source, cudaStreamLegacy));
  RT(cudaMemcpyAsync(left, right, sizeof(float), cudaMemcpyDeviceToDevice, a));
  RT(cudaStreamDestroy(a));
  RT(cudaStreamDestroy(b));
}
