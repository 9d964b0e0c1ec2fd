#include <cuda.h>

#define STEP(call, label) \
  if ((rc = (call)) != CUDA_SUCCESS) goto label

CUresult probe_kernel(CUdevice dev, const void *image, int *registers) {
  CUresult rc;
  CUcontext ctx;
  CUmodule module;
  CUfunction fn;

  STEP(cuDevicePrimaryCtxRetain(&ctx, dev), out);
  STEP(cuCtxPushCurrent(ctx), release);
  STEP(cuModuleLoadData(&module, image), pop);  // EXPECT: stream-acquire-before-fallible-query
  STEP(cuModuleGetFunction(&fn, module, "entry"), pop);  // EXPECT: stream-acquire-before-fallible-query
  STEP(cuFuncGetAttribute(registers, CU_FUNC_ATTRIBUTE_NUM_REGS, fn), unload);
unload:
  cuModuleUnload(module);
pop:
  cuCtxPopCurrent(NULL);
release:
  cuDevicePrimaryCtxRelease(dev);
out:
  return rc;  // EXPECT: stream-acquire-before-fallible-query
}
