#include <cuda_runtime.h>
#include <cassert>
#include <memory>

struct Storage { void *bytes; size_t size; };

struct Tensor {
  std::shared_ptr<Storage> storage;
  long rows, cols;
  void *data() const { return storage->bytes; }
  Tensor flattened() const { return {storage, 1, rows * cols}; }
};

static void copy_contents(const Tensor &from, Tensor &to, cudaStream_t s) {
  const void *src = from.data();
  void *dst = to.data();
  assert(src != dst && "copy onto itself");  // EXPECT: stream-self-copy-abort
  cudaMemcpyAsync(dst, src, from.storage->size, cudaMemcpyDeviceToDevice, s);
}

Tensor flatten_op(const Tensor &input, const Tensor *preallocated, cudaStream_t s) {
  Tensor output = preallocated ? *preallocated : input.flattened();
  copy_contents(input, output, s);  // EXPECT: stream-self-copy-abort
  return output;
}
