#include <cuda_runtime.h>
#include <vector>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define GPU(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

class PageLock {
  void *base_;

 public:
  PageLock(void *p, size_t bytes) : base_(p) { GPU(cudaHostRegister(p, bytes, cudaHostRegisterDefault)); }
  ~PageLock() { cudaHostUnregister(base_); }
};

static long total(const std::vector<int> &counts) {
  long sum = 0;
  for (size_t i = 0; i < counts.size(); ++i) sum += counts[i];
  return sum;
}

long list_population(const int *device_counts, size_t lists, cudaStream_t stream, cudaEvent_t done) {
  std::vector<int> counts(lists);
  PageLock lock(counts.data(), lists * sizeof(int));
  GPU(cudaMemcpyAsync(counts.data(), device_counts, lists * sizeof(int), cudaMemcpyDeviceToHost, stream));
  GPU(cudaEventRecord(done, stream));
  GPU(cudaEventSynchronize(done));
  return total(counts);
}
