#include <cuda_runtime.h>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define CK(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void rms_norm(float *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

struct Device { cudaStream_t compute, transfer; bool debug; };

static bool recording(cudaStream_t s) {
  cudaStreamCaptureStatus status;
  CK(cudaStreamIsCapturing(s, &status));
  return status != cudaStreamCaptureStatusNone;
}

static void after_launch(const Device &d) {
  CK(cudaPeekAtLastError());
  if (d.debug && !recording(d.compute)) CK(cudaDeviceSynchronize());
}

cudaGraph_t record_norm(float *x, int n, bool debug) {
  Device d{nullptr, nullptr, debug};
  CK(cudaStreamCreate(&d.compute));
  CK(cudaStreamCreate(&d.transfer));
  cudaGraph_t graph;
  CK(cudaStreamBeginCapture(d.compute, cudaStreamCaptureModeRelaxed));
  rms_norm<<<(n + 255) / 256, 256, 0, d.compute>>>(x, n);
  after_launch(d);
  CK(cudaStreamEndCapture(d.compute, &graph));
  CK(cudaStreamDestroy(d.transfer));
  CK(cudaStreamDestroy(d.compute));
  return graph;
}
