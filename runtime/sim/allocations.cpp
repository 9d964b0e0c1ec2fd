// Entry points that allocate and free memory.
#include "ordering.hpp"

using namespace streamtidy::sim;

namespace {

Allocation &allocate(std::size_t bytes, MemoryKind kind, int device) {
  Allocation *allocation = driver().memory.allocate(bytes, kind, device);
  require(allocation != nullptr, CUDA_ERROR_OUT_OF_MEMORY);
  return *allocation;
}

CUdeviceptr allocateNow(std::size_t bytes, MemoryKind kind) {
  const int device = currentContext().device;
  rejectIfUnsafe();
  require(bytes != 0);
  return allocate(bytes, kind, device).address;
}

CUdeviceptr allocateInOrder(std::size_t bytes, int device, Stream &stream, const char *name) {
  require(driver().hasMemoryPools, CUDA_ERROR_NOT_SUPPORTED);
  if (stream.capture == 0)
    rejectIfUnsafe();
  else
    require(!captureOf(stream).isInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (bytes == 0)
    return 0;
  Allocation &allocation = allocate(bytes, MemoryKind::Pool, device);
  allocation.capture = stream.capture;
  submit(stream, {name, [&allocation] { driver().memory.runAllocation(allocation); }});
  return allocation.address;
}

Allocation &allocationToFree(CUdeviceptr address, bool pinned) {
  Allocation *allocation = driver().memory.find(address);
  require(allocation != nullptr && allocation->address == address && !allocation->isReleased &&
          (allocation->kind == MemoryKind::Pinned) == pinned);
  return *allocation;
}

void waitForDevice(int device) {
  for (const auto &[id, context] : driver().contexts)
    if (context.device == device)
      driver().scheduler.waitFor(context.allWork);
}

void freeNow(CUdeviceptr address, bool pinned, const char *name) {
  rejectIfUnsafe();
  if (address == 0)
    return;
  Allocation &allocation = allocationToFree(address, pinned);
  if (allocation.kind == MemoryKind::Device || (pinned && !driver().isStrict))
    waitForDevice(allocation.device);
  allocation.isReleased = true;
  driver().memory.runFree(allocation, name);
}

int poolDevice(CUmemoryPool pool) {
  return lookUp(driver().poolDevices, pool, CUDA_ERROR_INVALID_VALUE);
}

} // namespace

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return call("cuMemAlloc", [&] {
    require(address != nullptr);
    *address = allocateNow(bytes, MemoryKind::Device);
  });
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned /*flags*/) {
  return call("cuMemHostAlloc", [&] {
    require(pointer != nullptr);
    *pointer = pointerTo(allocateNow(bytes, MemoryKind::Pinned));
  });
}

CUresult cuMemAllocHost(void **pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemFree(CUdeviceptr address) {
  return release("cuMemFree", [&] { freeNow(address, false, "cuMemFree"); });
}

CUresult cuMemFreeHost(void *pointer) {
  return release("cuMemFreeHost", [&] { freeNow(idOf(pointer), true, "cuMemFreeHost"); });
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream handle) {
  return call("cuMemAllocAsync", [&] {
    require(address != nullptr);
    Stream &stream = useStream(handle);
    const int device = liveContext(stream.context).device;
    *address = allocateInOrder(bytes, device, stream, "cuMemAllocAsync");
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream handle) {
  return call("cuMemAllocFromPoolAsync", [&] {
    require(address != nullptr);
    const int device = poolDevice(pool);
    *address = allocateInOrder(bytes, device, useStream(handle), "cuMemAllocFromPoolAsync");
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return release("cuMemFreeAsync", [&] {
    require(driver().hasMemoryPools, CUDA_ERROR_NOT_SUPPORTED);
    Stream &stream = useStream(handle);
    if (address == 0)
      return;
    Allocation &allocation = allocationToFree(address, false);
    if (stream.capture == 0)
      rejectIfUnsafe();
    else
      require(allocation.capture != 0); // A graph can free only what a graph allocated.
    submit(stream, {"cuMemFreeAsync", [&allocation] { driver().memory.runFree(allocation, ""); }});
    allocation.isReleased = true;
  });
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return call("cuMemPoolCreate", [&] {
    require(pool != nullptr && properties != nullptr);
    require(driver().hasMemoryPools, CUDA_ERROR_NOT_SUPPORTED);
    rejectIfUnsafe();
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
      unimplemented("a pool of host memory");
    require(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
            properties->location.id >= 0 && properties->location.id < driver().deviceCount);
    const Id id = newId();
    driver().poolDevices[id] = properties->location.id;
    *pool = handleOf<CUmemoryPool>(id);
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  return call("cuMemPoolSetAttribute", [&] {
    poolDevice(pool);
    require(value != nullptr);
    // The threshold changes only how much memory is cached, and nothing is cached here.
    if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
      unimplemented("pool attribute " + std::to_string(attribute));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return release("cuMemPoolDestroy", [&] {
    rejectIfUnsafe();
    require(driver().poolDevices.erase(idOf(pool)) != 0);
  });
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  return call("cuPointerGetAttribute", [&] {
    if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
      unimplemented("pointer attribute " + std::to_string(attribute));
    const Allocation *allocation = driver().memory.find(address);
    require(value != nullptr && allocation != nullptr && !allocation->isReleased);
    *static_cast<int *>(value) = allocation->device;
  });
}
