#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cstdlib>

#define LIB(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) abort(); \
  } while (0)

struct LinAlg {
  cusolverDnHandle_t solver;
  cublasHandle_t blas;
  LinAlg() {
    LIB(cusolverDnCreate(&solver));
    LIB(cublasCreate(&blas));
  }
  ~LinAlg() {
    cublasDestroy(blas);
    cusolverDnDestroy(solver);
  }
  void bind(cudaStream_t s) {
    LIB(cublasSetStream(blas, s));
    LIB(cusolverDnSetStream(solver, s));
  }
};

static void gram(LinAlg &la, const double *x, double *g, int n, int k) {
  const double one = 1, zero = 0;
  LIB(cublasDsyrk(la.blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, n, k, &one, x, n, &zero, g, n));
}

void whiten(const double *x, double *g, double *work, int lwork, int *info, int n, int k) {
  cudaStream_t s;
  LIB(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  {
    LinAlg la;
    la.bind(s);
    gram(la, x, g, n, k);
    LIB(cusolverDnDpotrf(la.solver, CUBLAS_FILL_MODE_LOWER, n, g, n, work, lwork, info));
  }
  LIB(cudaStreamDestroy(s));
}
