#include <cuda.h>
#include <stdlib.h>

struct decoder {
  CUstream stream;
  CUevent frames[3];
  int made;
  CUdeviceptr surface;
};

void decoder_free(struct decoder **pd) {
  struct decoder *d = *pd;
  if (!d) return;
  if (d->surface) cuMemFree(d->surface);
  while (d->made) cuEventDestroy(d->frames[--d->made]);
  if (d->stream) cuStreamDestroy(d->stream);
  free(d);
  *pd = NULL;
}

struct decoder *decoder_alloc(size_t bytes) {
  struct decoder *d = calloc(1, sizeof *d);
  if (!d) return NULL;
  do {
    if (cuStreamCreate(&d->stream, 0)) break;
    while (d->made < 3 && cuEventCreate(&d->frames[d->made], 0) == CUDA_SUCCESS) d->made++;
    if (d->made < 3 || cuMemAlloc(&d->surface, bytes)) break;
    return d;
  } while (0);
  decoder_free(&d);
  return d;
}
