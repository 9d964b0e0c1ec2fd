#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <cstdlib>

#define LA(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) abort(); \
  } while (0)

static void blend(cublasHandle_t blas, const float *x, float *y, int n, int step) {
  float alpha = 1.f / (step + 1);
  LA(cublasSaxpy(blas, n, &alpha, x, 1, y, 1));
  alpha = 0.5f;
  LA(cublasSscal(blas, n, &alpha, y, 1));
}

void running_mean(const float *x, float *y, float *z, int n, int steps, cudaStream_t a, cudaStream_t b) {
  cublasHandle_t blas;
  LA(cublasCreate(&blas));
  for (int step = 0; step < steps; ++step) {
    LA(cublasSetStream(blas, a));
    blend(blas, x, y, n, step);
    LA(cublasSetStream(blas, b));
    blend(blas, x, z, n, step);
  }
  LA(cublasDestroy(blas));
}
