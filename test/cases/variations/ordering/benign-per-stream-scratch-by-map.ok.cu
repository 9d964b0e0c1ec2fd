#include <cuda_runtime.h>
#include <map>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define RT(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void sort_pass(const int *in, int *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = in[i] * 3;
}

class Resources {
  std::map<cudaStream_t, int *> scratch_;

 public:
  ~Resources() {
    for (auto &[stream, p] : scratch_) cudaFreeAsync(p, stream);
  }
  int *scratch(cudaStream_t s) {
    int *&p = scratch_[s];
    if (!p) RT(cudaMallocAsync(&p, 1 << 20, s));
    return p;
  }
};

static void sort_keys(Resources &res, int *keys, int n, cudaStream_t s) {
  sort_pass<<<(n + 255) / 256, 256, 0, s>>>(keys, res.scratch(s), n);
  sort_pass<<<(n + 255) / 256, 256, 0, s>>>(res.scratch(s), keys, n);
}

void sort_both(int *a, int *b, cudaStream_t sa, cudaStream_t sb) {
  Resources res;
  sort_keys(res, a, 4096, sa);
  sort_keys(res, b, 4096, sb);
  sort_keys(res, a, 4096, sa);
}
