#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define ENSURE(x) \
  do { \
    if (!(x)) { fprintf(stderr, "%s\n", #x); abort(); } \
  } while (0)

struct cache { char *rows; size_t row_bytes; cudaStream_t stream; };

static void move_row(struct cache *c, int to, int from) {
  char *dst = c->rows + to * c->row_bytes;
  const char *src = c->rows + from * c->row_bytes;
  ENSURE(dst != src);  // EXPECT: stream-self-copy-abort
  ENSURE(cudaMemcpyAsync(dst, src, c->row_bytes, cudaMemcpyDeviceToDevice, c->stream) == cudaSuccess);
}

int cache_compact(struct cache *c, const unsigned char *alive, int count) {
  int kept = 0;
  for (int row = 0; row < count; row++)
    if (alive[row]) move_row(c, kept++, row);  // EXPECT: stream-self-copy-abort
  return kept;
}
