#include <cuda_runtime.h>
#include <cstdlib>
#include <stdexcept>

#define MUST(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void expand_keys(int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (int)i;
}

struct Scratch {
  int *p;
  cudaStream_t owner;
  Scratch(int n, cudaStream_t s) : owner(s) { MUST(cudaMallocAsync(&p, n * sizeof(int), s)); }
  ~Scratch() {
    cudaFreeAsync(p, owner);  // EXPECT: stream-unordered-free
  }
};

static void order(cudaStream_t first, cudaStream_t then, cudaEvent_t e) {
  MUST(cudaEventRecord(e, first));
  MUST(cudaStreamWaitEvent(then, e));
}

static void validate(int width) {
  if (width > 64) throw std::invalid_argument("key too wide");  // EXPECT: stream-unordered-free
}

void build_keys(int *out, int n, int width, cudaStream_t main, cudaStream_t helper, cudaEvent_t e) {
  Scratch keys(n, main);
  order(main, helper, e);
  expand_keys<<<(n + 255) / 256, 256, 0, helper>>>(keys.p, n);
  validate(width);  // EXPECT: stream-unordered-free
  order(helper, main, e);
  MUST(cudaMemcpyAsync(out, keys.p, n * sizeof(int), cudaMemcpyDeviceToDevice, main));
}  // EXPECT: stream-unordered-free
