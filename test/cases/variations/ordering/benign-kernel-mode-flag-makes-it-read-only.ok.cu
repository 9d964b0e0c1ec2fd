#include <cuda_runtime.h>

struct NormArgs {
  const float *x;
  float *y, *running_mean;
  int n;
};

template <bool Training> __global__ void batch_norm(NormArgs a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= a.n) return;
  a.y[i] = a.x[i] - a.running_mean[i];
  if constexpr (Training) a.running_mean[i] += 0.1f * a.y[i];
}

__global__ void lookup(float *table, float *out, int n, bool update) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = table[i];
  if (update) table[i] += 1;
}

void infer_two(const float *x, float *y0, float *y1, float *mean, int n, cudaStream_t a, cudaStream_t b) {
  batch_norm<false><<<(n + 255) / 256, 256, 0, a>>>({x, y0, mean, n});
  batch_norm<false><<<(n + 255) / 256, 256, 0, b>>>({x, y1, mean, n});
  lookup<<<(n + 255) / 256, 256, 0, a>>>(mean, y0, n, false);
  lookup<<<(n + 255) / 256, 256, 0, b>>>(mean, y1, n, false);
}
