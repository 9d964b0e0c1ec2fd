#include <cuda_runtime.h>
#include <assert.h>
#include <string.h>

static int overlaps(const char *a, const char *b, size_t n) { return a < b + n && b < a + n; }

int copy_bytes(void *dst, const void *src, size_t n, int on_device, cudaStream_t s) {
  if (n == 0 || dst == src) return 0;
  if (on_device) {
    if (overlaps(dst, src, n)) return -1;
    return cudaMemcpyAsync(dst, src, n, cudaMemcpyDeviceToDevice, s) != cudaSuccess;
  }
  assert(dst != src);
  memmove(dst, src, n);
  return 0;
}

int make_contiguous(void *buffer, size_t n, int on_device, cudaStream_t s) {
  return copy_bytes(buffer, buffer, n, on_device, s);
}
