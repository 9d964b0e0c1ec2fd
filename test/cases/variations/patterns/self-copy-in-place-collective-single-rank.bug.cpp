#include <cuda_runtime.h>
#include <stdexcept>

enum Result { kOk, kBadArgument, kCudaError };
struct Group { int size; cudaStream_t stream; };
Result ring_reduce(const Group &g, const void *send, void *recv, size_t bytes);

static Result local_copy(void *to, const void *from, size_t bytes, cudaStream_t s) {
  if (to == from) return kBadArgument;  // EXPECT: stream-self-copy-abort
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, s) == cudaSuccess ? kOk : kCudaError;
}

Result all_reduce(const Group &g, const void *send, void *recv, size_t bytes) {
  if (g.size == 1) return local_copy(recv, send, bytes, g.stream);  // EXPECT: stream-self-copy-abort
  return ring_reduce(g, send, recv, bytes);
}

void average_gradients(const Group &g, float *grads, size_t count) {
  if (all_reduce(g, grads, grads, count * sizeof(float)) != kOk)  // EXPECT: stream-self-copy-abort
    throw std::runtime_error("all_reduce failed");  // EXPECT: stream-self-copy-abort
}
