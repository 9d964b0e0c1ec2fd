#include <cuda_runtime.h>
#include <cstdlib>
#include <utility>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

class Provider {
 public:
  explicit Provider(cudaStream_t s) : stream_(s) {}
  cudaGraph_t run(void *dst, const void *src, size_t bytes, int iteration) {
    if (iteration == 2) {
      RT(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
      phase_ = Phase::Recording;
    }
    copy(dst, src, bytes);
    cudaGraph_t graph = nullptr;
    if (std::exchange(phase_, Phase::Eager) == Phase::Recording) RT(cudaStreamEndCapture(stream_, &graph));
    return graph;
  }

 private:
  enum class Phase { Eager, Recording };
  void copy(void *dst, const void *src, size_t bytes) {
    RT(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToDevice, stream_));
    if (phase_ != Phase::Recording) RT(cudaStreamSynchronize(stream_));
  }
  cudaStream_t stream_;
  Phase phase_ = Phase::Eager;
};
