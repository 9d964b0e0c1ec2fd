#include <cuda.h>
#include <string.h>

#define CK(expr) \
  do { \
    const CUresult e_ = (expr); \
    if (e_ != CUDA_SUCCESS) { rc = e_; goto done; } \
  } while (0)

typedef struct { CUdeviceptr base; size_t pitch, width, height; } plane;
typedef struct { CUstream stream; plane work; } scaler;

static CUresult copy_plane(const plane *to, const plane *from, CUstream s) {
  CUDA_MEMCPY2D m;
  memset(&m, 0, sizeof m);
  m.srcMemoryType = m.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  m.srcDevice = from->base;
  m.srcPitch = from->pitch;
  m.dstDevice = to->base;
  m.dstPitch = to->pitch;
  m.WidthInBytes = from->width;
  m.Height = from->height;
  return cuMemcpy2DAsync(&m, s);
}

CUresult pad_frame(const plane *in, const plane *out) {
  CUresult rc = CUDA_SUCCESS;
  scaler sc = {0};
  sc.work = *out;
  CK(cuStreamCreate(&sc.stream, CU_STREAM_NON_BLOCKING));
  CK(cuMemsetD2D8Async(sc.work.base, sc.work.pitch, 16, sc.work.width, sc.work.height, sc.stream));
  CK(copy_plane(&sc.work, in, sc.stream));
  CK(cuCtxSynchronize());
done:
  if (sc.stream) cuStreamDestroy(sc.stream);
  return rc;
}
