#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum place { ON_HOST, ON_DEVICE };
struct span { void *ptr; size_t bytes; enum place where; };

int span_copy(struct span *dst, const struct span *src, cudaStream_t s) {
  if (dst->bytes != src->bytes) return -1;
  switch (src->where * 2 + dst->where) {
  case 0:
    if (dst->ptr == src->ptr) return 0;
    memcpy(dst->ptr, src->ptr, src->bytes);
    return 0;
  case 3:
    if (dst->ptr == src->ptr) {  // EXPECT: stream-self-copy-abort
      fprintf(stderr, "span_copy: aliased device buffers\n");
      abort();  // EXPECT: stream-self-copy-abort
    }
    return cudaMemcpyAsync(dst->ptr, src->ptr, src->bytes, cudaMemcpyDeviceToDevice, s);
  default:
    return cudaMemcpyAsync(dst->ptr, src->ptr, src->bytes, cudaMemcpyDefault, s);
  }
}
