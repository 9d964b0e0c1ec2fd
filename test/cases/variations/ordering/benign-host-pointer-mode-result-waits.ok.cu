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

__global__ void square(float *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

float norm_after_squaring(float *x, int n, cudaStream_t stream, cudaStream_t other) {
  cublasHandle_t blas;
  float *pinned, *first;
  LA(cublasCreate(&blas));
  LA(cublasSetStream(blas, stream));
  LA(cudaMallocHost(&pinned, sizeof(float)));
  LA(cudaMallocHost(&first, sizeof(float)));

  square<<<(n + 255) / 256, 256, 0, stream>>>(x, n);
  LA(cudaMemcpyAsync(first, x, sizeof(float), cudaMemcpyDeviceToHost, stream));
  LA(cublasSnrm2(blas, n, x, 1, pinned));
  const float ratio = *first / *pinned;
  LA(cudaMemsetAsync(x, 0, n * sizeof(float), other));

  LA(cudaFreeHost(first));
  LA(cudaFreeHost(pinned));
  LA(cublasDestroy(blas));
  return ratio;
}
