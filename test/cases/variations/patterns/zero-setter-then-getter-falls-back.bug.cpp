#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

class Index {
 public:
  Index() { RT(cudaStreamCreateWithFlags(&own_, cudaStreamNonBlocking)); }
  Index(const Index &) = delete;
  ~Index() { cudaStreamDestroy(own_); }
  void useStream(cudaStream_t s);
  void clear(void *lists, size_t bytes);

 private:
  cudaStream_t active() const {
    if (user_ != nullptr) return user_;  // EXPECT: stream-zero-as-absent
    return own_;
  }
  cudaStream_t own_;
  cudaStream_t user_ = nullptr;
};

void Index::useStream(cudaStream_t s) { user_ = s; }

void Index::clear(void *lists, size_t bytes) { RT(cudaMemsetAsync(lists, 0, bytes, active())); }
