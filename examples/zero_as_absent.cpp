// stream-zero-as-absent: a caller who names the default stream gets another one.

#include <cuda_runtime.h>
#include <optional>

cudaStream_t pooledStream();

void clearBuffer(void *buffer, size_t bytes, cudaStream_t stream) {
  if (!stream)
    stream = pooledStream();
  cudaMemsetAsync(buffer, 0, bytes, stream);
}

void clearBufferFixed(void *buffer, size_t bytes, std::optional<cudaStream_t> stream) {
  cudaMemsetAsync(buffer, 0, bytes, stream ? *stream : pooledStream());
}
