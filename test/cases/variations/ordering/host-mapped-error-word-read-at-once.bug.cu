#include <cuda_runtime.h>
#include <cstdlib>
#include <stdexcept>

#define MUST(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void check_indices(const int *idx, int n, int limit, int *bad) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && idx[i] >= limit) *bad = idx[i];
}

class ErrorWord {
 public:
  ErrorWord() {
    MUST(cudaHostAlloc(&host_, sizeof(int), cudaHostAllocMapped));
    MUST(cudaHostGetDevicePointer(&device_, host_, 0));
    *host_ = 0;
  }
  ~ErrorWord() { cudaFreeHost(host_); }
  int *device() const { return device_; }
  void raise_if_set() const {
    if (*host_ != 0) throw std::runtime_error("index out of range");  // EXPECT: stream-unsynchronized-host-access
  }

 private:
  int *host_, *device_;
};

void validate_gather(const int *idx, int n, int limit, cudaStream_t stream) {
  ErrorWord word;
  check_indices<<<(n + 255) / 256, 256, 0, stream>>>(idx, n, limit, word.device());
  word.raise_if_set();  // EXPECT: stream-unsynchronized-host-access
}
