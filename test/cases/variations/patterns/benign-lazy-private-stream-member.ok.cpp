#include <cuda_runtime.h>
#include <stdexcept>
#include <utility>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

class Uploader {
 public:
  Uploader() = default;
  Uploader(Uploader &&o) noexcept : stream_(std::exchange(o.stream_, nullptr)) {}
  ~Uploader() {
    if (stream_) cudaStreamDestroy(stream_);
  }
  void send(void *dst, const void *src, size_t bytes) {
    if (!stream_) RT(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    RT(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyHostToDevice, stream_));
  }
  void finish() {
    if (stream_ == nullptr) return;
    RT(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_ = nullptr;
};
