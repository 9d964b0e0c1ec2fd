#include <cuda_runtime.h>
#include <stdexcept>

__global__ void activate(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

class Recording {
  cudaStream_t stream_;
  bool open_ = false;

 public:
  explicit Recording(cudaStream_t s) : stream_(s) {
    if (cudaStreamBeginCapture(s, cudaStreamCaptureModeThreadLocal) != cudaSuccess) throw std::runtime_error("begin");
    open_ = true;
  }
  cudaGraph_t take() {
    cudaGraph_t g = nullptr;
    open_ = false;
    if (cudaStreamEndCapture(stream_, &g) != cudaSuccess) throw std::runtime_error("end");
    return g;
  }
  ~Recording() {
    cudaGraph_t g = nullptr;
    if (open_ && cudaStreamEndCapture(stream_, &g) == cudaSuccess) cudaGraphDestroy(g);
  }
};

cudaGraph_t record_layers(float *x, const int *widths, int layers, cudaStream_t s) {
  Recording rec(s);
  for (int l = 0; l < layers; ++l) {
    if (widths[l] < 0) throw std::invalid_argument("width");
    if (widths[l] == 0) return nullptr;
    activate<<<(widths[l] + 255) / 256, 256, 0, s>>>(x, widths[l]);
  }
  return rec.take();
}
