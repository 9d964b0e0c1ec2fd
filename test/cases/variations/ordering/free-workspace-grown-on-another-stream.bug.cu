#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void ck_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define CK(expr) ck_at((expr), __FILE__, __LINE__)

__global__ void im2col(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (float)i;
}

class Workspace {
  void *base_ = nullptr;
  size_t capacity_ = 0;
  cudaStream_t last_ = nullptr;

 public:
  ~Workspace() { cudaFreeAsync(base_, last_); }
  float *reserve(size_t bytes, cudaStream_t s) {
    if (bytes > capacity_) {
      if (base_) CK(cudaFreeAsync(base_, s));  // EXPECT: stream-unordered-free
      CK(cudaMallocAsync(&base_, bytes, s));
      capacity_ = bytes;
      last_ = s;
    }
    return static_cast<float *>(base_);
  }
};

static void convolve(Workspace &ws, int n, cudaStream_t s) {
  float *columns = ws.reserve(n * sizeof(float), s);  // EXPECT: stream-unordered-free
  im2col<<<(n + 255) / 256, 256, 0, s>>>(columns, n);
}

void two_towers(cudaStream_t text, cudaStream_t image) {
  Workspace ws;
  convolve(ws, 1024, text);
  convolve(ws, 65536, image);  // EXPECT: stream-unordered-free
}
