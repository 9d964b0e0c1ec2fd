#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void gpu_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define GPU(expr) gpu_at((expr), __FILE__, __LINE__)

__global__ void lookup(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

class Embedding {
 public:
  Embedding(float *table, int n, cudaStream_t io) : table_(table), n_(n), io_(io) { GPU(cudaEventCreate(&loaded_)); }
  ~Embedding() { cudaEventDestroy(loaded_); }
  void load(const float *host) {
    GPU(cudaMemcpyAsync(table_, host, n_ * sizeof(float), cudaMemcpyHostToDevice, io_));
    GPU(cudaEventRecord(loaded_, io_));
  }
  void await(cudaStream_t s) const {
    GPU(cudaStreamWaitEvent(s, loaded_, 0));
  }
  void forward(float *out, cudaStream_t s) const { lookup<<<(n_ + 255) / 256, 256, 0, s>>>(table_, out, n_); }

 private:
  float *table_;
  int n_;
  cudaStream_t io_;
  cudaEvent_t loaded_;
};

cudaGraph_t trace(const float *host, float *table, float *out, int n, cudaStream_t io, cudaStream_t s) {
  Embedding layer(table, n, io);
  layer.load(host);
  layer.await(s);
  cudaGraph_t graph;
  GPU(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  layer.forward(out, s);
  GPU(cudaStreamEndCapture(s, &graph));
  return graph;
}
