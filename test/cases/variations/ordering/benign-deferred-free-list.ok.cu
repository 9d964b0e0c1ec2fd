#include <cuda_runtime.h>
#include <cstdlib>
#include <deque>
#include <utility>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void scatter(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (float)i;
}

class Reclaimer {
  std::deque<std::pair<cudaEvent_t, void *>> parked_;
  cudaStream_t home_;

 public:
  explicit Reclaimer(cudaStream_t home) : home_(home) {}
  void retire(void *p, cudaStream_t user) {
    cudaEvent_t e;
    RT(cudaEventCreate(&e));
    RT(cudaEventRecord(e, user));
    parked_.emplace_back(e, p);
  }
  void collect(bool block) {
    while (!parked_.empty()) {
      auto [event, p] = parked_.front();
      if (block) RT(cudaEventSynchronize(event));
      else if (cudaEventQuery(event) != cudaSuccess) break;
      RT(cudaFreeAsync(p, home_));
      RT(cudaEventDestroy(event));
      parked_.pop_front();
    }
  }
};

void churn(int rounds, int n, cudaStream_t home, cudaStream_t user) {
  Reclaimer bin(home);
  while (rounds-- > 0) {
    float *p;
    RT(cudaMallocAsync(&p, n * sizeof(float), user));
    scatter<<<(n + 255) / 256, 256, 0, user>>>(p, n);
    bin.retire(p, user);
    bin.collect(false);
  }
  bin.collect(true);
}
