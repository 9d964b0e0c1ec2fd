#include <cuda_runtime.h>
#include <cassert>
#include <algorithm>

class Vector {
 public:
  Vector &operator=(const Vector &other);
  void normalize(cudaStream_t s);

 private:
  static void raw_copy(float *dst, const float *src, size_t n) {
    assert(dst != src);
    cudaMemcpy(dst, src, n * sizeof(float), cudaMemcpyDeviceToDevice);
  }
  float *data_ = nullptr;
  size_t size_ = 0;
};

Vector &Vector::operator=(const Vector &other) {
  if (data_ != other.data_) raw_copy(data_, other.data_, std::min(size_, other.size_));
  return *this;
}

void keep_best(Vector &best, const Vector &candidate, bool better) { best = better ? candidate : best; }
