#include <cuda_runtime.h>
#include <vector>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define VERIFY(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void search_tile(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (float)i;
}

__global__ void merge_tiles(const float *in, float *total, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(total, in[i]);
}

template <class Streams> void wait_all(cudaStream_t waiter, const Streams &others) {
  for (size_t i = 0; i < others.size(); ++i) {
    cudaEvent_t e;
    VERIFY(cudaEventCreateWithFlags(&e, cudaEventDisableTiming));
    VERIFY(cudaEventRecord(e, others[i]));
    VERIFY(cudaStreamWaitEvent(waiter, e, 0));
    VERIFY(cudaEventDestroy(e));
  }
}

void knn(float *distances, float *best, int tile, cudaStream_t caller) {
  std::vector<cudaStream_t> alternates(2);
  for (auto &s : alternates) VERIFY(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  VERIFY(cudaStreamSynchronize(caller));

  for (int t = 0; t < 2; ++t)
    search_tile<<<(tile + 255) / 256, 256, 0, alternates[t]>>>(distances + t * tile, tile);
  wait_all(caller, alternates);
  merge_tiles<<<(2 * tile + 255) / 256, 256, 0, caller>>>(distances, best, 2 * tile);

  for (auto s : alternates) VERIFY(cudaStreamDestroy(s));
}
