#include <cuda_runtime.h>
#include <stdlib.h>

#define LANES 4
struct pool { cudaStream_t lane[LANES]; int next; };

struct pool *pool_new(int priority) {
  struct pool *p = calloc(1, sizeof *p);
  int i;
  if (!p) return NULL;
  for (i = 0; i < LANES; i++) {
    if (cudaStreamCreateWithPriority(&p->lane[i], cudaStreamNonBlocking, priority) != cudaSuccess)  // EXPECT: stream-acquire-before-fallible-query
      goto fail;  // EXPECT: stream-acquire-before-fallible-query
  }
  return p;

fail:
  free(p);  // EXPECT: stream-acquire-before-fallible-query
  return NULL;  // EXPECT: stream-acquire-before-fallible-query
}

void pool_delete(struct pool *p) {
  for (int i = 0; i < LANES; i++) cudaStreamDestroy(p->lane[i]);
  free(p);
}
