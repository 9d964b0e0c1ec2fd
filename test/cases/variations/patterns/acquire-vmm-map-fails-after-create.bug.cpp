#include <cuda.h>

struct Region { CUdeviceptr base; size_t mapped; int device; };

CUresult grow(Region &r, size_t bytes) {
  CUmemAllocationProp prop{};
  prop.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  prop.location = {CU_MEM_LOCATION_TYPE_DEVICE, r.device};

  CUmemGenericAllocationHandle handle;
  if (CUresult rc = cuMemCreate(&handle, bytes, &prop, 0)) return rc;  // EXPECT: stream-acquire-before-fallible-query
  if (CUresult rc = cuMemMap(r.base + r.mapped, bytes, 0, handle, 0)) {  // EXPECT: stream-acquire-before-fallible-query
    return rc;  // EXPECT: stream-acquire-before-fallible-query
  }
  cuMemRelease(handle);

  const CUmemAccessDesc access{prop.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (CUresult rc = cuMemSetAccess(r.base + r.mapped, bytes, &access, 1)) {
    cuMemUnmap(r.base + r.mapped, bytes);
    return rc;
  }
  r.mapped += bytes;
  return CUDA_SUCCESS;
}
