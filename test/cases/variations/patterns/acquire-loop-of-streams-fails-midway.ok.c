#include <cuda_runtime.h>
#include <stdlib.h>

#define LANES 4
struct pool { cudaStream_t lane[LANES]; int next; };

struct pool *pool_new(int priority) {
  struct pool *p = calloc(1, sizeof *p);
  int i;
  if (!p) return NULL;
  for (i = 0; i < LANES; i++) {
    if (cudaStreamCreateWithPriority(&p->lane[i], cudaStreamNonBlocking, priority) != cudaSuccess)
      goto fail;
  }
  return p;

fail:
  while (i-- > 0) cudaStreamDestroy(p->lane[i]);
  free(p);
  return NULL;
}

void pool_delete(struct pool *p) {
  for (int i = 0; i < LANES; i++) cudaStreamDestroy(p->lane[i]);
  free(p);
}
