#include <cuda.h>
#include <stdio.h>

#define CK(expr) \
  do { \
    const CUresult e_ = (expr); \
    if (e_ != CUDA_SUCCESS) { rc = e_; goto release; } \
  } while (0)

static int save_rows(FILE *file, const unsigned char *rows, size_t bytes) {
  return fwrite(rows, 1, bytes, file) == bytes;
}

int dump_frame(FILE *file, CUdeviceptr frame, size_t pitch, size_t width, size_t height) {
  CUresult rc;
  CUstream stream;
  void *host;
  int saved = 0;
  if (cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) return 0;
  rc = cuMemAllocHost(&host, width * height);
  if (rc != CUDA_SUCCESS) goto no_host;

  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = frame, .srcPitch = pitch,
                        .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = host, .dstPitch = width,
                        .WidthInBytes = width, .Height = height};
  CK(cuMemcpy2DAsync(&copy, stream));
  CK(cuStreamSynchronize(stream));
  saved = save_rows(file, host, width * height);
release:
  cuMemFreeHost(host);
no_host:
  cuStreamDestroy(stream);
  return saved;
}
