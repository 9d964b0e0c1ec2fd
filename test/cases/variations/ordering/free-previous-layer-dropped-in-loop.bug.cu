#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <utility>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void layer_forward(const float *in, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] * 3;
}

struct Streams { cudaStream_t compute, offload; cudaEvent_t computed, saved; };

static float *fresh(int n, cudaStream_t s) {
  void *p;
  RT(cudaMallocAsync(&p, sizeof(float) * n, s));
  return static_cast<float *>(p);
}

void forward_with_offload(const Streams &s, float *const *host_copies, int layers, int n) {
  float *x = fresh(n, s.compute);
  RT(cudaMemsetAsync(x, 0, sizeof(float) * n, s.compute));
  for (int l = 0; l < layers; l++) {
    RT(cudaEventRecord(s.computed, s.compute));
    RT(cudaStreamWaitEvent(s.offload, s.computed));
    RT(cudaEventRecord(s.saved, s.offload));
    RT(cudaMemcpyAsync(host_copies[l], x, sizeof(float) * n, cudaMemcpyDeviceToHost, s.offload));
    float *y = fresh(n, s.compute);
    layer_forward<<<(n + 255) / 256, 256, 0, s.compute>>>(x, y, n);
    RT(cudaStreamWaitEvent(s.compute, s.saved));
    std::swap(x, y);
    RT(cudaFreeAsync(y, s.compute));  // EXPECT: stream-unordered-free
  }
  RT(cudaFreeAsync(x, s.compute));
}
