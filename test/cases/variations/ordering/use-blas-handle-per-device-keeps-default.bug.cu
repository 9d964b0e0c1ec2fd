#include <cuda_runtime.h>
#include <cublas_v2.h>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define TRY(expr) \
  do { int e_ = (int)(expr); if (__builtin_expect(e_ != 0, 0)) fatal_error(#expr, e_); } while (0)

__global__ void dequantize(const float *in, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] * 3;
}

struct Backend {
  int device = 0;
  cudaStream_t streams[4] = {};
  cublasHandle_t handles[4] = {};

  cudaStream_t stream() {
    if (streams[device] == nullptr) TRY(cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking));
    return streams[device];
  }
  cublasHandle_t blas() {
    if (handles[device] == nullptr) TRY(cublasCreate(&handles[device]));
    return handles[device];
  }
  ~Backend() {
    for (int d = 0; d < 4; ++d) {
      if (handles[d]) cublasDestroy(handles[d]);
      if (streams[d]) cudaStreamDestroy(streams[d]);
    }
  }
};

static void mat_vec(Backend &be, const float *w, const float *x, float *y, int rows, int cols) {
  const float one = 1, zero = 0;
  TRY(cublasSgemv(be.blas(), CUBLAS_OP_N, rows, cols, &one, w, rows, x, 1, &zero, y, 1));  // EXPECT: stream-unsynchronized-buffer-use
}

void project(const float *packed, float *w, const float *x, float *y, int rows, int cols) {
  Backend be;
  dequantize<<<(rows * cols + 255) / 256, 256, 0, be.stream()>>>(packed, w, rows * cols);
  mat_vec(be, w, x, y, rows, cols);  // EXPECT: stream-unsynchronized-buffer-use
}
