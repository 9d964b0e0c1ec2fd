#include <cuda.h>
#include <stdlib.h>

#define DRV(expr) ((expr) == CUDA_SUCCESS ? (void)0 : abort())

struct job {
  int id;
  size_t bytes;
  void (*notify)(int id, size_t bytes);
};

static void CUDA_CB job_finished(void *arg) {
  struct job *j = arg;
  j->notify(j->id, j->bytes);
}

static void job_submit(struct job *j, CUdeviceptr dst, CUdeviceptr src, CUstream q) {
  DRV(cuMemcpyDtoDAsync(dst, src, j->bytes, q));
  DRV(cuLaunchHostFunc(q, job_finished, j));
}

int transfer(int id, CUdeviceptr dst, CUdeviceptr src, size_t bytes, void (*notify)(int, size_t), CUstream q) {
  struct job *j = malloc(sizeof *j);
  if (!j) return -1;
  j->id = id;
  j->bytes = bytes;
  j->notify = notify;
  job_submit(j, dst, src, q);
  free(j);  // EXPECT: stream-unsynchronized-host-access
  return 0;
}
