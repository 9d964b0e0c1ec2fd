// Every acquire and release pair of the runtime API. Each line defines a function that leaks the
// resource and a twin that releases it, so exactly one warning stands on it.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cuda_runtime.h>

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
  return cudaDriverGetVersion(&version);
}

size_t pitch;
// Declared here because NVIDIA's interoperability headers need those of OpenGL and EGL.
extern "C" {
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *, unsigned, unsigned);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *, unsigned, unsigned, unsigned);
cudaError_t cudaGraphicsEGLRegisterImage(cudaGraphicsResource_t *, void *, unsigned);
}

// CHECK: :[[@LINE+1]]:28: warning: stream 'r' leaks
PAIR(stream, cudaStream_t, cudaStreamCreate(&r), cudaStreamDestroy(r))

// CHECK: :[[@LINE+1]]:39: warning: stream 'r' leaks
PAIR(stream_with_flags, cudaStream_t, cudaStreamCreateWithFlags(&r, cudaStreamNonBlocking),
     cudaStreamDestroy(r))

// CHECK: :[[@LINE+1]]:42: warning: stream 'r' leaks
PAIR(stream_with_priority, cudaStream_t, cudaStreamCreateWithPriority(&r, 0, 0),
     cudaStreamDestroy(r))

// CHECK: :[[@LINE+1]]:26: warning: event 'r' leaks
PAIR(event, cudaEvent_t, cudaEventCreate(&r), cudaEventDestroy(r))

// CHECK: :[[@LINE+1]]:37: warning: event 'r' leaks
PAIR(event_with_flags, cudaEvent_t, cudaEventCreateWithFlags(&r, 0), cudaEventDestroy(r))

// CHECK: :[[@LINE+1]]:30: warning: event 'r' leaks
PAIR(ipc_event, cudaEvent_t, cudaIpcOpenEventHandle(&r, {}), cudaEventDestroy(r))

// CHECK: :[[@LINE+1]]:22: warning: device memory 'r' leaks
PAIR(memory, void *, cudaMalloc(&r, 8), cudaFree(r))

// CHECK: :[[@LINE+1]]:30: warning: device memory 'r' leaks
PAIR(pitched_memory, void *, cudaMallocPitch(&r, &pitch, 8, 8), cudaFree(r))

// CHECK: :[[@LINE+1]]:30: warning: managed memory 'r' leaks
PAIR(managed_memory, void *, cudaMallocManaged(&r, 8), cudaFree(r))

// CHECK: :[[@LINE+1]]:29: warning: pinned memory 'r' leaks
PAIR(pinned_memory, void *, cudaMallocHost(&r, 8), cudaFreeHost(r))

// CHECK: :[[@LINE+1]]:27: warning: pinned memory 'r' leaks
PAIR(host_memory, void *, cudaHostAlloc(&r, 8, 0), cudaFreeHost(r))

// CHECK: :[[@LINE+1]]:30: warning: pool memory 'r' leaks
PAIR(ordered_memory, void *, cudaMallocAsync(&r, 8, 0), cudaFreeAsync(r, 0))

// CHECK: :[[@LINE+1]]:27: warning: pool memory 'r' leaks
PAIR(pool_memory, void *, cudaMallocFromPoolAsync(&r, 8, {}, 0), cudaFreeAsync(r, 0))

// CHECK: :[[@LINE+1]]:26: warning: device memory 'r' leaks
PAIR(array, cudaArray_t, cudaMallocArray(&r, {}, 8), cudaFreeArray(r))

// CHECK: :[[@LINE+1]]:29: warning: device memory 'r' leaks
PAIR(array_3d, cudaArray_t, cudaMalloc3DArray(&r, {}, {}), cudaFreeArray(r))

// CHECK: :[[@LINE+1]]:36: warning: device memory 'r' leaks
PAIR(mipmap, cudaMipmappedArray_t, cudaMallocMipmappedArray(&r, {}, {}, 1),
     cudaFreeMipmappedArray(r))

// CHECK: :[[@LINE+1]]:28: warning: memory registration 'r' leaks
PAIR(registration, void *, cudaHostRegister(r, 8, 0), cudaHostUnregister(r))

// CHECK: :[[@LINE+1]]:26: warning: graph 'r' leaks
PAIR(graph, cudaGraph_t, cudaGraphCreate(&r, 0), cudaGraphDestroy(r))

// CHECK: :[[@LINE+1]]:33: warning: graph 'r' leaks
PAIR(cloned_graph, cudaGraph_t, cudaGraphClone(&r, {}), cudaGraphDestroy(r))

// CHECK: :[[@LINE+1]]:35: warning: graph 'r' leaks
PAIR(captured_graph, cudaGraph_t, cudaStreamEndCapture(cudaStreamPerThread, &r),
     cudaGraphDestroy(r))

// CHECK: :[[@LINE+1]]:35: warning: executable graph 'r' leaks
PAIR(executable, cudaGraphExec_t, cudaGraphInstantiate(&r, {}), cudaGraphExecDestroy(r))

// CHECK: :[[@LINE+1]]:46: warning: executable graph 'r' leaks
PAIR(executable_with_flags, cudaGraphExec_t, cudaGraphInstantiateWithFlags(&r, {}),
     cudaGraphExecDestroy(r))

// CHECK: :[[@LINE+1]]:51: warning: executable graph 'r' leaks
PAIR(executable_with_parameters, cudaGraphExec_t, cudaGraphInstantiateWithParams(&r, {}, {}),
     cudaGraphExecDestroy(r))

// CHECK: :[[@LINE+1]]:27: warning: memory pool 'r' leaks
PAIR(pool, cudaMemPool_t, cudaMemPoolCreate(&r, {}), cudaMemPoolDestroy(r))

// CHECK: :[[@LINE+1]]:36: warning: memory pool 'r' leaks
PAIR(imported_pool, cudaMemPool_t, cudaMemPoolImportFromShareableHandle(&r, {}, {}, 0),
     cudaMemPoolDestroy(r))

// CHECK: :[[@LINE+1]]:36: warning: texture object 'r' leaks
PAIR(texture, cudaTextureObject_t, cudaCreateTextureObject(&r, {}, {}, {}),
     cudaDestroyTextureObject(r))

// CHECK: :[[@LINE+1]]:36: warning: surface object 'r' leaks
PAIR(surface, cudaSurfaceObject_t, cudaCreateSurfaceObject(&r, {}), cudaDestroySurfaceObject(r))

// CHECK: :[[@LINE+1]]:26: warning: device memory 'r' leaks
PAIR(ipc_memory, void *, cudaIpcOpenMemHandle(&r, {}, 0), cudaIpcCloseMemHandle(r))

// CHECK: :[[@LINE+1]]:45: warning: external memory 'r' leaks
PAIR(external_memory, cudaExternalMemory_t, cudaImportExternalMemory(&r, {}),
     cudaDestroyExternalMemory(r))

// CHECK: :[[@LINE+1]]:42: warning: external semaphore 'r' leaks
PAIR(semaphore, cudaExternalSemaphore_t, cudaImportExternalSemaphore(&r, {}),
     cudaDestroyExternalSemaphore(r))

// CHECK: :[[@LINE+1]]:30: warning: library 'r' leaks
PAIR(library, cudaLibrary_t, cudaLibraryLoadData(&r, "", {}, {}, 0, {}, {}, 0),
     cudaLibraryUnload(r))

// CHECK: :[[@LINE+1]]:35: warning: library 'r' leaks
PAIR(library_file, cudaLibrary_t, cudaLibraryLoadFromFile(&r, "", {}, {}, 0, {}, {}, 0),
     cudaLibraryUnload(r))

// CHECK: :[[@LINE+1]]:41: warning: graphics resource 'r' leaks
PAIR(gl_buffer, cudaGraphicsResource_t, cudaGraphicsGLRegisterBuffer(&r, 1, 0),
     cudaGraphicsUnregisterResource(r))

// CHECK: :[[@LINE+1]]:40: warning: graphics resource 'r' leaks
PAIR(gl_image, cudaGraphicsResource_t, cudaGraphicsGLRegisterImage(&r, 1, 0, 0),
     cudaGraphicsUnregisterResource(r))

// CHECK: :[[@LINE+1]]:41: warning: graphics resource 'r' leaks
PAIR(egl_image, cudaGraphicsResource_t, cudaGraphicsEGLRegisterImage(&r, {}, 0),
     cudaGraphicsUnregisterResource(r))

bool local_volume_leaks() {
  cudaPitchedPtr volume;
  // CHECK: :[[@LINE+1]]:7: warning: device memory leaks when 'cudaDriverGetVersion' fails
  if (cudaMalloc3D(&volume, {8, 8, 8}))
    return false;
  if (query())
    return false;
  cudaFree(volume.ptr);
  return true;
}
