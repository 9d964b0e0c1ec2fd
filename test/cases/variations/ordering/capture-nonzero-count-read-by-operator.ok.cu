#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void count_nonzero(const int *in, int *total, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(total, in[i]);
}

struct Op {
  virtual ~Op() = default;
  virtual void enqueue(cudaStream_t s) = 0;
};

struct NonZero : Op {
  const int *input;
  int *device_count, *host_count, n;
  void enqueue(cudaStream_t s) override {
    count_nonzero<<<(n + 255) / 256, 256, 0, s>>>(input, device_count, n);
    RT(cudaMemcpyAsync(host_count, device_count, sizeof(int), cudaMemcpyDeviceToHost, s));
  }
};

static cudaGraph_t capture(Op &op, cudaStream_t s) {
  cudaGraph_t graph;
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  op.enqueue(s);
  RT(cudaStreamEndCapture(s, &graph));
  return graph;
}

cudaGraph_t compile_nonzero(const int *input, int *device_count, int *host_count, int n, cudaStream_t s) {
  NonZero op;
  op.input = input;
  op.device_count = device_count;
  op.host_count = host_count;
  op.n = n;
  return capture(op, s);
}
