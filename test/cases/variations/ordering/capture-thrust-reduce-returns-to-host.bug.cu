#include <cuda_runtime.h>
#include <cstdlib>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void divide(float *v, int n, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] /= by;
}

static float mass(const float *v, int n, cudaStream_t s) {
  return thrust::reduce(thrust::cuda::par.on(s), v, v + n, 0.f);  // EXPECT: stream-capture-violation
}

cudaGraph_t record_normalize(const float *weights, float *v, int n, cudaStream_t s) {
  cudaGraph_t graph;
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  const float total = mass(weights, n, s);  // EXPECT: stream-capture-violation
  divide<<<(n + 255) / 256, 256, 0, s>>>(v, n, total);
  RT(cudaStreamEndCapture(s, &graph));
  return graph;
}
