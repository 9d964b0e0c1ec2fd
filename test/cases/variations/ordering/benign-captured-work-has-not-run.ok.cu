#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void evolve(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

float simulate(float *state, int n, cudaStream_t scratch, cudaStream_t run) {
  float *probe;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  RT(cudaMallocHost(&probe, sizeof(float)));
  RT(cudaStreamBeginCapture(scratch, cudaStreamCaptureModeGlobal));
  evolve<<<(n + 255) / 256, 256, 0, scratch>>>(state, n);
  RT(cudaMemcpyAsync(probe, state, sizeof(float), cudaMemcpyDeviceToHost, scratch));
  RT(cudaStreamEndCapture(scratch, &graph));

  *probe = -1;
  RT(cudaMemsetAsync(state, 0, n * sizeof(float), run));
  RT(cudaGraphInstantiate(&exec, graph));
  RT(cudaGraphLaunch(exec, run));
  RT(cudaGraphLaunch(exec, scratch));
  RT(cudaStreamSynchronize(scratch));
  const float last = *probe;
  RT(cudaGraphExecDestroy(exec));
  RT(cudaGraphDestroy(graph));
  RT(cudaFreeHost(probe));
  return last;
}
