#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void fill(float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = (float)i;
}

__global__ void emit(const float *in, float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = in[i] * 3;
}

static void CUDART_CB tick(void *counter) { ++*static_cast<long *>(counter); }
static long replays;

cudaGraph_t record(float *out, float *unrelated, int n, cudaStream_t s, cudaStream_t other, cudaEvent_t outside) {
  cudaGraph_t graph;
  RT(cudaEventRecord(outside, other));
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  RT(cudaStreamWaitEvent(s, outside, cudaEventWaitExternal));
  float *temp;
  RT(cudaMallocAsync(&temp, n * sizeof(float), s));
  fill<<<(n + 255) / 256, 256, 0, s>>>(temp, n);
  fill<<<(n + 255) / 256, 256, 0, other>>>(unrelated, n);
  emit<<<(n + 255) / 256, 256, 0, s>>>(temp, out, n);
  RT(cudaFreeAsync(temp, s));
  cudaEvent_t spare;
  RT(cudaEventCreate(&spare));
  RT(cudaEventDestroy(spare));
  RT(cudaLaunchHostFunc(s, tick, &replays));
  RT(cudaStreamEndCapture(s, &graph));
  return graph;
}
