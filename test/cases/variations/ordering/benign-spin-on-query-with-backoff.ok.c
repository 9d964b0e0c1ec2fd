#include <cuda.h>
#include <stdlib.h>

#define DRV(expr) \
  do { \
    const CUresult e_ = (expr); \
    if (e_ != CUDA_SUCCESS) abort(); \
  } while (0)

void relax_cpu(unsigned spins);

static int drain(CUstream s) {
  for (unsigned spins = 0;; spins++) {
    switch (cuStreamQuery(s)) {
    case CUDA_SUCCESS:
      return 0;
    case CUDA_ERROR_NOT_READY:
      relax_cpu(spins);
      break;
    default:
      return -1;
    }
  }
}

int read_word(CUdeviceptr src, CUstream s, unsigned *out) {
  unsigned *host;
  DRV(cuMemHostAlloc((void **)&host, sizeof *host, 0));
  DRV(cuMemcpyDtoHAsync(host, src, sizeof *host, s));
  int rc = drain(s);
  if (rc == 0) *out = *host;
  DRV(cuMemFreeHost(host));
  return rc;
}
