#include <cuda_runtime.h>
#include <nccl.h>

void copy_small(void *dst, const void *src, size_t n);
void copy_generic(void *dst, const void *src, size_t n);

static int affected_release(void) {
  int code = 0;
  ncclGetVersion(&code);
  return code >= 21700 && code <= 21803;
}

int gather(const float *in, float *out, size_t n, ncclComm_t comm, cudaStream_t s) {
  const int fence = affected_release();
  if (fence) cudaStreamSynchronize(s);
  if (ncclAllGather(in, out, n, ncclFloat, comm, s) != ncclSuccess) return -1;
  if (fence) cudaStreamSynchronize(s);
  return 0;
}

void copy_for_device(void *dst, const void *src, size_t n, int device) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  if (processors >= 16 && processors <= 48)
    copy_small(dst, src, n);
  else
    copy_generic(dst, src, n);
}
