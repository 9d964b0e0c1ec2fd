// Every acquire and release pair of the driver API. Each line defines a function that leaks the
// resource and a twin that releases it, so exactly one warning stands on it.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cuda.h>

#define PAIR(name, Type, acquire, release) \
  bool name##_leaks(Type r) {              \
    if (acquire)                           \
      return false;                        \
    if (query())                           \
      return false;                        \
    release;                               \
    return true;                           \
  }                                        \
  bool name##_is_released(Type r) {        \
    if (acquire)                           \
      return false;                        \
    if (query()) {                         \
      release;                             \
      return false;                        \
    }                                      \
    release;                               \
    return true;                           \
  }

static bool query() {
  int version;
  return cuDriverGetVersion(&version);
}

size_t pitch;
// Declared here because NVIDIA's interoperability headers need those of OpenGL and EGL.
extern "C" {
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *, unsigned, unsigned);
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource *, unsigned, unsigned, unsigned);
CUresult cuGraphicsEGLRegisterImage(CUgraphicsResource *, void *, unsigned);
}

// CHECK: :[[@LINE+1]]:34: warning: primary context 'r' leaks
PAIR(primary_context, CUcontext, cuDevicePrimaryCtxRetain(&r, 0), cuDevicePrimaryCtxRelease(0))

// CHECK: :[[@LINE+1]]:26: warning: context 'r' leaks
PAIR(context, CUcontext, cuCtxCreate(&r, {}, 0, 0), cuCtxDestroy(r))

// CHECK: :[[@LINE+1]]:33: warning: green context 'r' leaks
PAIR(green_context, CUgreenCtx, cuGreenCtxCreate(&r, {}, 0, 0), cuGreenCtxDestroy(r))

// CHECK: :[[@LINE+1]]:24: warning: stream 'r' leaks
PAIR(stream, CUstream, cuStreamCreate(&r, 0), cuStreamDestroy(r))

// CHECK: :[[@LINE+1]]:38: warning: stream 'r' leaks
PAIR(stream_with_priority, CUstream, cuStreamCreateWithPriority(&r, 0, 0), cuStreamDestroy(r))

// CHECK: :[[@LINE+1]]:30: warning: stream 'r' leaks
PAIR(green_stream, CUstream, cuGreenCtxStreamCreate(&r, {}, 1, 0), cuStreamDestroy(r))

// CHECK: :[[@LINE+1]]:22: warning: event 'r' leaks
PAIR(event, CUevent, cuEventCreate(&r, 0), cuEventDestroy(r))

// CHECK: :[[@LINE+1]]:26: warning: event 'r' leaks
PAIR(ipc_event, CUevent, cuIpcOpenEventHandle(&r, {}), cuEventDestroy(r))

// CHECK: :[[@LINE+1]]:27: warning: device memory 'r' leaks
PAIR(memory, CUdeviceptr, cuMemAlloc(&r, 8), cuMemFree(r))

// CHECK: :[[@LINE+1]]:35: warning: device memory 'r' leaks
PAIR(pitched_memory, CUdeviceptr, cuMemAllocPitch(&r, &pitch, 8, 8, 4), cuMemFree(r))

// CHECK: :[[@LINE+1]]:35: warning: managed memory 'r' leaks
PAIR(managed_memory, CUdeviceptr, cuMemAllocManaged(&r, 8, 1), cuMemFree(r))

// CHECK: :[[@LINE+1]]:29: warning: pinned memory 'r' leaks
PAIR(pinned_memory, void *, cuMemAllocHost(&r, 8), cuMemFreeHost(r))

// CHECK: :[[@LINE+1]]:27: warning: pinned memory 'r' leaks
PAIR(host_memory, void *, cuMemHostAlloc(&r, 8, 0), cuMemFreeHost(r))

// CHECK: :[[@LINE+1]]:35: warning: pool memory 'r' leaks
PAIR(ordered_memory, CUdeviceptr, cuMemAllocAsync(&r, 8, 0), cuMemFreeAsync(r, 0))

// CHECK: :[[@LINE+1]]:32: warning: pool memory 'r' leaks
PAIR(pool_memory, CUdeviceptr, cuMemAllocFromPoolAsync(&r, 8, {}, 0), cuMemFreeAsync(r, 0))

// CHECK: :[[@LINE+1]]:22: warning: device memory 'r' leaks
PAIR(array, CUarray, cuArrayCreate(&r, {}), cuArrayDestroy(r))

// CHECK: :[[@LINE+1]]:25: warning: device memory 'r' leaks
PAIR(array_3d, CUarray, cuArray3DCreate(&r, {}), cuArrayDestroy(r))

// CHECK: :[[@LINE+1]]:32: warning: device memory 'r' leaks
PAIR(mipmap, CUmipmappedArray, cuMipmappedArrayCreate(&r, {}, 1), cuMipmappedArrayDestroy(r))

// CHECK: :[[@LINE+1]]:28: warning: memory registration 'r' leaks
PAIR(registration, void *, cuMemHostRegister(r, 8, 0), cuMemHostUnregister(r))

// CHECK: :[[@LINE+1]]:31: warning: device memory 'r' leaks
PAIR(ipc_memory, CUdeviceptr, cuIpcOpenMemHandle(&r, {}, 0), cuIpcCloseMemHandle(r))

// CHECK: :[[@LINE+1]]:34: warning: address range 'r' leaks
PAIR(address_range, CUdeviceptr, cuMemAddressReserve(&r, 8, 0, 0, 0), cuMemAddressFree(r, 8))

// CHECK: :[[@LINE+1]]:48: warning: allocation handle 'r' leaks
PAIR(allocation, CUmemGenericAllocationHandle, cuMemCreate(&r, 8, {}, 0), cuMemRelease(r))

// CHECK: :[[@LINE+1]]:57: warning: allocation handle 'r' leaks
PAIR(imported_allocation, CUmemGenericAllocationHandle, cuMemImportFromShareableHandle(&r, {}, {}),
     cuMemRelease(r))

// CHECK: :[[@LINE+1]]:47: warning: allocation handle 'r' leaks
PAIR(multicast, CUmemGenericAllocationHandle, cuMulticastCreate(&r, {}), cuMemRelease(r))

// CHECK: :[[@LINE+1]]:28: warning: mapping leaks
PAIR(mapping, CUdeviceptr, cuMemMap(r, 8, 0, 1, 0), cuMemUnmap(r, 8))

// CHECK: :[[@LINE+1]]:29: warning: module 'r' leaks
PAIR(module_file, CUmodule, cuModuleLoad(&r, ""), cuModuleUnload(r))

// CHECK: :[[@LINE+1]]:24: warning: module 'r' leaks
PAIR(module, CUmodule, cuModuleLoadData(&r, ""), cuModuleUnload(r))

// CHECK: :[[@LINE+1]]:37: warning: module 'r' leaks
PAIR(module_with_options, CUmodule, cuModuleLoadDataEx(&r, "", 0, {}, {}), cuModuleUnload(r))

// CHECK: :[[@LINE+1]]:28: warning: module 'r' leaks
PAIR(fat_binary, CUmodule, cuModuleLoadFatBinary(&r, ""), cuModuleUnload(r))

// CHECK: :[[@LINE+1]]:26: warning: library 'r' leaks
PAIR(library, CUlibrary, cuLibraryLoadData(&r, "", {}, {}, 0, {}, {}, 0), cuLibraryUnload(r))

// CHECK: :[[@LINE+1]]:31: warning: library 'r' leaks
PAIR(library_file, CUlibrary, cuLibraryLoadFromFile(&r, "", {}, {}, 0, {}, {}, 0),
     cuLibraryUnload(r))

// CHECK: :[[@LINE+1]]:27: warning: linker 'r' leaks
PAIR(linker, CUlinkState, cuLinkCreate(0, {}, {}, &r), cuLinkDestroy(r))

// CHECK: :[[@LINE+1]]:22: warning: graph 'r' leaks
PAIR(graph, CUgraph, cuGraphCreate(&r, 0), cuGraphDestroy(r))

// CHECK: :[[@LINE+1]]:29: warning: graph 'r' leaks
PAIR(cloned_graph, CUgraph, cuGraphClone(&r, {}), cuGraphDestroy(r))

// CHECK: :[[@LINE+1]]:31: warning: executable graph 'r' leaks
PAIR(executable, CUgraphExec, cuGraphInstantiate(&r, {}, 0), cuGraphExecDestroy(r))

// CHECK: :[[@LINE+1]]:47: warning: executable graph 'r' leaks
PAIR(executable_with_parameters, CUgraphExec, cuGraphInstantiateWithParams(&r, {}, {}),
     cuGraphExecDestroy(r))

// CHECK: :[[@LINE+1]]:26: warning: memory pool 'r' leaks
PAIR(pool, CUmemoryPool, cuMemPoolCreate(&r, {}), cuMemPoolDestroy(r))

// CHECK: :[[@LINE+1]]:35: warning: memory pool 'r' leaks
PAIR(imported_pool, CUmemoryPool, cuMemPoolImportFromShareableHandle(&r, {}, {}, 0),
     cuMemPoolDestroy(r))

// CHECK: :[[@LINE+1]]:28: warning: texture object 'r' leaks
PAIR(texture, CUtexObject, cuTexObjectCreate(&r, {}, {}, {}), cuTexObjectDestroy(r))

// CHECK: :[[@LINE+1]]:29: warning: surface object 'r' leaks
PAIR(surface, CUsurfObject, cuSurfObjectCreate(&r, {}), cuSurfObjectDestroy(r))

// CHECK: :[[@LINE+1]]:41: warning: external memory 'r' leaks
PAIR(external_memory, CUexternalMemory, cuImportExternalMemory(&r, {}), cuDestroyExternalMemory(r))

// CHECK: :[[@LINE+1]]:38: warning: external semaphore 'r' leaks
PAIR(semaphore, CUexternalSemaphore, cuImportExternalSemaphore(&r, {}),
     cuDestroyExternalSemaphore(r))

// CHECK: :[[@LINE+1]]:37: warning: graphics resource 'r' leaks
PAIR(gl_buffer, CUgraphicsResource, cuGraphicsGLRegisterBuffer(&r, 1, 0),
     cuGraphicsUnregisterResource(r))

// CHECK: :[[@LINE+1]]:36: warning: graphics resource 'r' leaks
PAIR(gl_image, CUgraphicsResource, cuGraphicsGLRegisterImage(&r, 1, 0, 0),
     cuGraphicsUnregisterResource(r))

// CHECK: :[[@LINE+1]]:37: warning: graphics resource 'r' leaks
PAIR(egl_image, CUgraphicsResource, cuGraphicsEGLRegisterImage(&r, {}, 0),
     cuGraphicsUnregisterResource(r))

// A failure that the function shrugs off does not lose a mapping in a range that its pool keeps.
struct Range {
  CUdeviceptr start;
  size_t size;
  void share();
  void grow(CUmemGenericAllocationHandle handle, size_t bytes) {
    if (!start && cuMemAddressReserve(&start, 1 << 30, 0, 0, 0) != CUDA_SUCCESS)
      __builtin_trap();
    if (cuMemMap(start + size, bytes, 0, handle, 0) != CUDA_SUCCESS)
      __builtin_trap();
    int devices = 0;
    if (cuDeviceGetCount(&devices) != CUDA_SUCCESS)
      devices = 1;
    if (devices > 1)
      share();
    size += bytes;
  }
};
