#include <cuda_runtime.h>

#define CUDA_TRY(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) return e_; \
  } while (0)

__device__ unsigned g_hits;

__global__ void count_corners(const unsigned char *score, int n, int threshold) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && score[i] > threshold) atomicAdd(&g_hits, 1u);
}

static cudaError_t reset_hits(cudaStream_t s = cudaStreamPerThread) {
  void *address = nullptr;
  CUDA_TRY(cudaGetSymbolAddress(&address, g_hits));
  return cudaMemsetAsync(address, 0, sizeof(unsigned), s);
}

cudaError_t detect(const unsigned char *score, int n, unsigned *found, cudaStream_t stream) {
  CUDA_TRY(reset_hits());
  count_corners<<<(n + 255) / 256, 256, 0, stream>>>(score, n, 20);  // EXPECT: stream-unsynchronized-buffer-use
  CUDA_TRY(cudaGetLastError());
  CUDA_TRY(cudaMemcpyFromSymbolAsync(found, g_hits, sizeof *found, 0, cudaMemcpyDeviceToHost, stream));  // EXPECT: stream-unsynchronized-buffer-use
  return cudaStreamSynchronize(stream);
}
