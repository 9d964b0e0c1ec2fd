#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void stage(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

class Plan {
  std::unordered_map<int, float *> scratch_;

 public:
  ~Plan() {
    for (auto &entry : scratch_) cudaFree(entry.second);
  }
  void run(float *x, int n, cudaStream_t s) {
    auto it = scratch_.find(n);
    if (it == scratch_.end()) {
      float *p;
      RT(cudaMalloc(&p, n * sizeof(float)));
      it = scratch_.emplace(n, p).first;
    }
    stage<<<(n + 255) / 256, 256, 0, s>>>(x, it->second, n);
    stage<<<(n + 255) / 256, 256, 0, s>>>(it->second, x, n);
  }
};

cudaGraph_t warm_then_record(Plan &plan, float *x, int n, cudaStream_t s) {
  cudaGraph_t graph;
  plan.run(x, n, s);
  RT(cudaStreamSynchronize(s));
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  plan.run(x, n, s);
  RT(cudaStreamEndCapture(s, &graph));
  return graph;
}
