#include <cuda_runtime.h>
#include <cstdlib>
#include <memory>

#define CK(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void permute(const float *in, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] * 3;
}

struct CudaDeleter {
  void operator()(float *p) const {
    cudaFree(p);
  }
};
using DevicePtr = std::unique_ptr<float[], CudaDeleter>;

static DevicePtr make_device(int n) {
  float *p;
  CK(cudaMalloc(&p, n * sizeof(float)));
  return DevicePtr(p);
}

void permute_twice(float *data, int n, cudaStream_t s) {
  DevicePtr scratch = make_device(n);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  DevicePtr old_scratch = make_device(n / 2);
  old_scratch.reset();
  CK(cudaStreamBeginCapture(s, cudaStreamCaptureModeThreadLocal));
  permute<<<(n + 255) / 256, 256, 0, s>>>(data, scratch.get(), n);
  permute<<<(n + 255) / 256, 256, 0, s>>>(scratch.get(), data, n);
  CK(cudaStreamEndCapture(s, &graph));
  CK(cudaGraphInstantiate(&exec, graph));
  CK(cudaGraphLaunch(exec, s));
  CK(cudaStreamSynchronize(s));
  CK(cudaGraphExecDestroy(exec));
  CK(cudaGraphDestroy(graph));
}
