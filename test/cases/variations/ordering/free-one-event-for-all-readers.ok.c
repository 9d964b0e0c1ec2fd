#include <cuda.h>
#include <stdlib.h>

#define D(expr) \
  do { \
    const CUresult e_ = (expr); \
    if (e_ != CUDA_SUCCESS) abort(); \
  } while (0)

#define READERS 3

struct fanout {
  CUstream owner, reader[READERS];
  CUevent ready, finished;
  CUdeviceptr copy[READERS];
};

static void start_readers(struct fanout *f, CUdeviceptr src, size_t bytes) {
  D(cuEventRecord(f->ready, f->owner));
  for (int i = 0; i < READERS; i++) {
    D(cuStreamWaitEvent(f->reader[i], f->ready, 0));
    D(cuMemcpyDtoDAsync(f->copy[i], src, bytes, f->reader[i]));
    D(cuEventRecord(f->finished, f->reader[i]));
    D(cuStreamWaitEvent(f->owner, f->finished, 0));
  }
}

void broadcast_pattern(struct fanout *f, unsigned char value, size_t bytes) {
  CUdeviceptr src;
  D(cuMemAllocAsync(&src, bytes, f->owner));
  D(cuMemsetD8Async(src, value, bytes, f->owner));
  start_readers(f, src, bytes);
  D(cuMemFreeAsync(src, f->owner));
}
