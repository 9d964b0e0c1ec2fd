#include <cuda_runtime.h>
#include <cstdlib>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void quantize(const float *in, float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = in[i] * 3;
}

__global__ void rescale(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

template <class T> static void launch_rescale(T *data, int n, cudaStream_t stream = nullptr) {
  rescale<<<(n + 255) / 256, 256, 0, stream>>>(data, n);  // EXPECT: stream-capture-violation
}

struct Recorded { cudaStream_t stream; cudaGraph_t graph; };

Recorded record_quantizer(const float *in, float *out, int n) {
  Recorded r{};
  RT(cudaStreamCreateWithFlags(&r.stream, cudaStreamNonBlocking));
  RT(cudaStreamBeginCapture(r.stream, cudaStreamCaptureModeGlobal));
  quantize<<<(n + 255) / 256, 256, 0, r.stream>>>(in, out, n);
  launch_rescale(out, n);  // EXPECT: stream-capture-violation
  RT(cudaStreamEndCapture(r.stream, &r.graph));
  return r;
}
