#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <cstdlib>

#define OK(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) abort(); \
  } while (0)

namespace {
class Context {
  cublasHandle_t blas_ = nullptr;

 public:
  ~Context() {
    if (blas_) cublasDestroy(blas_);
  }
  cublasHandle_t blas() {
    if (!blas_) OK(cublasCreate(&blas_));  // EXPECT: stream-capture-violation
    return blas_;
  }
};

void axpy(Context &ctx, const float *x, float *y, int n, cudaStream_t s) {
  static const float one = 1;
  cublasHandle_t h = ctx.blas();  // EXPECT: stream-capture-violation
  OK(cublasSetStream(h, s));
  OK(cublasSaxpy(h, n, &one, x, 1, y, 1));
}
}  // namespace

cudaGraph_t residual_graph(const float *x, float *y, int n, cudaStream_t s) {
  Context ctx;
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  axpy(ctx, x, y, n, s);  // EXPECT: stream-capture-violation
  OK(cudaStreamEndCapture(s, &graph));
  return graph;
}
