// stream-self-copy-abort: one branch accepts a copy onto itself, and its sibling throws.

#include <cstring>
#include <cuda_runtime.h>
#include <stdexcept>

void copyTensor(void *dst, const void *src, size_t bytes, bool onDevice, cudaStream_t stream) {
  if (onDevice) {
    if (dst != src)
      cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToDevice, stream);
  } else {
    if (dst == src)
      throw std::invalid_argument("source and destination are the same");
    std::memcpy(dst, src, bytes);
  }
}

void copyTensorFixed(void *dst, const void *src, size_t bytes, bool onDevice, cudaStream_t stream) {
  if (dst == src)
    return;
  if (onDevice)
    cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToDevice, stream);
  else
    std::memcpy(dst, src, bytes);
}
