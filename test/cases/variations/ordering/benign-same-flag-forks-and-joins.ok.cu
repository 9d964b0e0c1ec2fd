#include <cuda_runtime.h>

__global__ void shared_expert(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

__global__ void add_outputs(const float *a, const float *b, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = a[i] + b[i];
}

struct Options { bool overlap; int tokens; };

cudaError_t record_layer(const Options &opt, const float *x, float *a, float *b, float *y, cudaStream_t main,
                         cudaStream_t aux, cudaEvent_t e, cudaGraph_t *graph) {
  const int n = opt.tokens;
  const bool parallel = opt.overlap && n < 4096;
  if (cudaError_t rc = cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal)) return rc;
  if (parallel) {
    cudaEventRecord(e, main);
    cudaStreamWaitEvent(aux, e);
  }
  shared_expert<<<(n + 255) / 256, 256, 0, parallel ? aux : main>>>(x, a, n);
  shared_expert<<<(n + 255) / 256, 256, 0, main>>>(x, b, n);
  if (opt.overlap && n < 4096) {
    cudaEventRecord(e, aux);
    cudaStreamWaitEvent(main, e);
  }
  add_outputs<<<(n + 255) / 256, 256, 0, main>>>(a, b, y, n);
  return cudaStreamEndCapture(main, graph);
}
