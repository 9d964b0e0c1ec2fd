#include <cuda_runtime.h>
#include <cstdlib>
#include <vector>

#define RT(expr) ((expr) == cudaSuccess ? (void)0 : abort())

struct CaptureMode {
  cudaStreamCaptureMode mode;
  explicit CaptureMode(cudaStreamCaptureMode m) : mode(m) { RT(cudaThreadExchangeStreamCaptureMode(&mode)); }
  ~CaptureMode() { cudaThreadExchangeStreamCaptureMode(&mode); }
};

struct BlockPool {
  std::vector<void *> blocks;
  void *grow(size_t bytes) {
    CaptureMode relaxed{cudaStreamCaptureModeRelaxed};
    void *p = nullptr;
    RT(cudaMalloc(&p, bytes));
    blocks.push_back(p);
    return p;
  }
};

cudaGraph_t record_clone(BlockPool &pool, const void *src, size_t bytes, cudaStream_t s) {
  cudaGraph_t graph;
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  void *copy = pool.grow(bytes);
  RT(cudaMemcpyAsync(copy, src, bytes, cudaMemcpyDeviceToDevice, s));
  RT(cudaStreamEndCapture(s, &graph));
  return graph;
}
