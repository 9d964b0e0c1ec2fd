#include <cuda_runtime.h>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define CK(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void advance(int *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

void replay_positions(int *device_pos, int steps, cudaStream_t stream) {
  int *host_pos;
  CK(cudaMallocHost(&host_pos, sizeof(int)));

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CK(cudaMemcpyAsync(device_pos, host_pos, sizeof(int), cudaMemcpyHostToDevice, stream));
  advance<<<1, 32, 0, stream>>>(device_pos, 1);
  CK(cudaStreamEndCapture(stream, &graph));
  CK(cudaGraphInstantiateWithFlags(&exec, graph, 0));

  for (int step = 0; step < steps; ++step) {
    *host_pos = step;  // EXPECT: stream-unsynchronized-host-access
    CK(cudaGraphLaunch(exec, stream));
  }

  CK(cudaStreamSynchronize(stream));
  CK(cudaGraphExecDestroy(exec));
  CK(cudaGraphDestroy(graph));
  CK(cudaFreeHost(host_pos));
}
