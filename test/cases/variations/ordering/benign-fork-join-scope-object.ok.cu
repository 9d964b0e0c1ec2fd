#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void branch(float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = (float)i;
}

__global__ void merge(const float *a, const float *b, float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = a[i] + b[i];
}

class Fork {
  cudaStream_t parent_, child_;
  static void edge(cudaStream_t from, cudaStream_t to) {
    cudaEvent_t e;
    RT(cudaEventCreateWithFlags(&e, cudaEventDisableTiming));
    RT(cudaEventRecord(e, from));
    RT(cudaStreamWaitEvent(to, e));
    RT(cudaEventDestroy(e));
  }

 public:
  Fork(cudaStream_t parent, cudaStream_t child) : parent_(parent), child_(child) { edge(parent_, child_); }
  ~Fork() { edge(child_, parent_); }
  operator cudaStream_t() const { return child_; }
};

void inception(float *a, float *out, int n, cudaStream_t main, cudaStream_t side) {
  float *b;
  RT(cudaMallocAsync(&b, n * sizeof(float), main));
  {
    Fork fork(main, side);
    branch<<<(n + 255) / 256, 256, 0, fork>>>(b, n);
    branch<<<(n + 255) / 256, 256, 0, main>>>(a, n);
  }
  merge<<<(n + 255) / 256, 256, 0, main>>>(a, b, out, n);
  RT(cudaFreeAsync(b, main));
}
