#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) ((expr) == cudaSuccess ? (void)0 : abort())

class OnDevice {
 public:
  explicit OnDevice(int ordinal) {
    if (ordinal < 1) return;  // EXPECT: stream-zero-as-absent
    RT(cudaGetDevice(&previous_));
    RT(cudaSetDevice(ordinal));
    switched_ = true;
  }
  ~OnDevice() {
    if (switched_) cudaSetDevice(previous_);
  }

 private:
  int previous_ = -1;
  bool switched_ = false;
};

void *allocate_on(int ordinal, size_t bytes) {
  OnDevice guard(ordinal);
  void *p = nullptr;
  RT(cudaMalloc(&p, bytes));
  return p;
}
