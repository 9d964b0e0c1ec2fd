#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <cstdio>
#include <cstdlib>

static void la_at(int code, const char *file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define LA(expr) la_at((int)(expr), __FILE__, __LINE__)

class Cg {
  cublasHandle_t blas_;
  cudaStream_t stream_;
  double *scalars_;

 public:
  explicit Cg(cudaStream_t s) : stream_(s) {
    LA(cublasCreate(&blas_));
    LA(cublasSetStream(blas_, s));
    LA(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_DEVICE));
    LA(cudaMallocManaged(&scalars_, 4 * sizeof(double)));
  }
  ~Cg() {
    cudaFree(scalars_);
    cublasDestroy(blas_);
  }
  void residual(const double *r, int n) { LA(cublasDdot(blas_, n, r, 1, r, 1, scalars_)); }
  bool converged(double tolerance) const {
    return scalars_[0] < tolerance * tolerance;  // EXPECT: stream-unsynchronized-host-access
  }
};

bool small_enough(const double *r, int n, cudaStream_t s) {
  Cg cg(s);
  cg.residual(r, n);
  return cg.converged(1e-8);  // EXPECT: stream-unsynchronized-host-access
}
