#include <cuda_runtime.h>

__global__ void project(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (float)i;
}

__global__ void attend(const float *a, const float *b, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}

class Arena {
  char *cursor_;

 public:
  explicit Arena(void *base) : cursor_(static_cast<char *>(base)) {}
  template <class T> T *take(size_t count) {
    T *p = reinterpret_cast<T *>(cursor_);
    cursor_ += (count * sizeof(T) + 255) & ~size_t(255);
    return p;
  }
};

void qk(void *workspace, float *out, int n, cudaStream_t main, cudaStream_t side, cudaEvent_t e) {
  Arena arena(workspace);
  float *q = arena.take<float>(n);
  float *k = arena.take<float>(n);
  project<<<(n + 255) / 256, 256, 0, main>>>(q, n);
  project<<<(n + 255) / 256, 256, 0, side>>>(k, n);
  cudaEventRecord(e, side);
  cudaStreamWaitEvent(main, e);
  attend<<<(n + 255) / 256, 256, 0, main>>>(q, k, out, n);
}
