#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <array>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void partial_energy(const float *in, float *total, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(total, in[i]);
}

struct Worker { int device; cudaStream_t stream; float *field, *energy; };

float total_energy(const std::array<const float *, 2> &fields, int n) {
  std::array<Worker, 2> workers;
  float *partial;
  RT(cudaHostAlloc(&partial, 2 * sizeof(float), cudaHostAllocPortable));
  for (int d = 0; d < 2; ++d) {
    Worker &w = workers[d];
    RT(cudaSetDevice(w.device = d));
    RT(cudaStreamCreate(&w.stream));
    RT(cudaMalloc(&w.energy, sizeof(float)));
    RT(cudaMemsetAsync(w.energy, 0, sizeof(float), w.stream));
    partial_energy<<<(n + 255) / 256, 256, 0, w.stream>>>(fields[d], w.energy, n);
    RT(cudaMemcpyAsync(partial + d, w.energy, sizeof(float), cudaMemcpyDeviceToHost, w.stream));
  }
  for (const Worker &w : workers) RT(cudaStreamSynchronize(w.stream));
  const float sum = partial[0] + partial[1];
  for (Worker &w : workers) {
    RT(cudaSetDevice(w.device));
    RT(cudaFree(w.energy));
    RT(cudaStreamDestroy(w.stream));
  }
  RT(cudaFreeHost(partial));
  return sum;
}
