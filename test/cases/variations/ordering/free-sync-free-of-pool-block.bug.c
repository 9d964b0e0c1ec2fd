#include <cuda_runtime.h>

#define TRY(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) { rc = e_; goto out; } \
  } while (0)

struct blob { void *ptr; size_t size; int pooled; };

static cudaError_t blob_alloc(struct blob *b, size_t size, cudaMemPool_t pool, cudaStream_t s) {
  b->size = size;
  b->pooled = pool != NULL;
  return pool ? cudaMallocFromPoolAsync(&b->ptr, size, pool, s) : cudaMalloc(&b->ptr, size);
}

static void blob_release(struct blob *b, cudaStream_t s) {
  cudaFree(b->ptr);  // EXPECT: stream-unordered-free
}

cudaError_t shift_left(char *data, size_t size, size_t by, cudaMemPool_t pool, cudaStream_t s) {
  struct blob tmp;
  cudaError_t rc = blob_alloc(&tmp, size - by, pool, s);
  if (rc != cudaSuccess) return rc;
  TRY(cudaMemcpyAsync(tmp.ptr, data + by, tmp.size, cudaMemcpyDeviceToDevice, s));
  TRY(cudaMemcpyAsync(data, tmp.ptr, tmp.size, cudaMemcpyDeviceToDevice, s));
out:
  blob_release(&tmp, s);  // EXPECT: stream-unordered-free
  return rc;
}
