#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void integrate(const float *in, float *total, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(total, in[i]);
}

void stream_frames(const float *const *frames, int count, int n, float *total) {
  constexpr int kDepth = 3;
  float *buffer[kDepth];
  cudaEvent_t full[kDepth], empty[kDepth];
  cudaStream_t in, work;
  RT(cudaStreamCreate(&in));
  RT(cudaStreamCreate(&work));
  for (int k = 0; k < kDepth; ++k) {
    RT(cudaMalloc(&buffer[k], n * sizeof(float)));
    RT(cudaEventCreate(&full[k]));
    RT(cudaEventCreate(&empty[k]));
  }
  for (int f = 0, k = 0; f < count; ++f, k = (k + 1) % kDepth) {
    if (f >= kDepth) RT(cudaStreamWaitEvent(in, empty[k]));
    RT(cudaMemcpyAsync(buffer[k], frames[f], n * sizeof(float), cudaMemcpyHostToDevice, in));
    RT(cudaEventRecord(full[k], in));
    RT(cudaStreamWaitEvent(work, full[k]));
    integrate<<<(n + 255) / 256, 256, 0, work>>>(buffer[k], total, n);
    RT(cudaEventRecord(empty[k], work));
  }
  for (int k = 0; k < kDepth; ++k) {
    RT(cudaFree(buffer[k]));
    RT(cudaEventDestroy(full[k]));
    RT(cudaEventDestroy(empty[k]));
  }
  RT(cudaStreamDestroy(in));
  RT(cudaStreamDestroy(work));
}
