#include <cuda_runtime.h>
#include <stdexcept>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

void trim_caches();

static void *allocate(size_t bytes) {
  void *p = nullptr;
  if (cudaMalloc(&p, bytes) != cudaSuccess) {
    cudaGetLastError();
    trim_caches();
    RT(cudaMalloc(&p, bytes));
  }
  return p;
}

class Table {
  void *keys_ = nullptr, *values_ = nullptr;

 public:
  explicit Table(size_t bytes) {
    keys_ = allocate(bytes);
    try {
      values_ = allocate(bytes);
      RT(cudaMemset(keys_, 0xff, bytes));
    } catch (...) {
      cudaFree(values_);
      cudaFree(keys_);
      throw;
    }
  }
  Table(const Table &) = delete;
  ~Table() {
    cudaFree(values_);
    cudaFree(keys_);
  }
};
