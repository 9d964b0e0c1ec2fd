#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <cusparse.h>
#include <memory>
#include <stdexcept>

static void expect_zero(int code, const char *what) {
  if (code != 0) throw std::runtime_error(what);  // EXPECT: stream-acquire-before-fallible-query
}

class MathHandles {
 public:
  explicit MathHandles(cudaStream_t s) {
    expect_zero(cublasCreate(&dense_), "dense");  // EXPECT: stream-acquire-before-fallible-query
    expect_zero(cusparseCreate(&sparse_), "sparse");  // EXPECT: stream-acquire-before-fallible-query
    expect_zero(cublasSetStream(dense_, s), "dense stream");  // EXPECT: stream-acquire-before-fallible-query
    expect_zero(cusparseSetStream(sparse_, s), "sparse stream");  // EXPECT: stream-acquire-before-fallible-query
  }
  MathHandles(const MathHandles &) = delete;
  ~MathHandles() {
    if (sparse_) cusparseDestroy(sparse_);
    if (dense_) cublasDestroy(dense_);
  }
  cublasHandle_t dense() const { return dense_; }

 private:
  MathHandles() = default;
  cublasHandle_t dense_ = nullptr;
  cusparseHandle_t sparse_ = nullptr;
};

std::shared_ptr<MathHandles> open_handles(cudaStream_t s) { return std::make_shared<MathHandles>(s); }
