#include <cuda.h>

static int is_default(CUstream s) { return s == NULL || s == CU_STREAM_LEGACY; }

CUresult fill_words(CUdeviceptr p, unsigned value, size_t count, CUstream s) {
  if (is_default(s)) return cuMemsetD32(p, value, count);
  return cuMemsetD32Async(p, value, count, s);
}

CUresult settle(CUstream s) {
  const int whole_context = !s;
  return whole_context ? cuCtxSynchronize() : cuStreamSynchronize(s);
}

CUresult mark(CUevent e, CUstream s) {
  if (s != NULL) return cuEventRecord(e, s);
  return cuEventRecord(e, 0);
}
