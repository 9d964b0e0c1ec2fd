// Where device buffers come from: a stream-ordered pool, or plain allocation without one.
#pragma once

#include <streamtidy/rt/span.hpp>
#include <streamtidy/rt/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

namespace streamtidy::rt {

/// May be shared between threads, and destroyed before its buffers.
class MemoryResource {
public:
  static constexpr std::uint64_t keepAll = std::numeric_limits<std::uint64_t>::max();

  /// A new pool, or plain allocation if the device has no pools.
  /// At a synchronization the pool gives back free memory beyond `releaseThreshold` bytes.
  explicit MemoryResource(ContextView context, std::uint64_t releaseThreshold = keepAll)
      : context_(context) {
    const DeviceInfo device = context.device();
    if (!device.hasMemoryPools)
      return;
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device.ordinal;

    const detail::RelaxedCaptureMode relaxed;
    CUmemoryPool pool = nullptr;
    check(cuMemPoolCreate(&pool, &properties), "cuMemPoolCreate");
    pool_.reset(pool);
    setReleaseThreshold(releaseThreshold);
  }

  /// Plain allocation on any device. Freeing then makes the host wait for the buffer's streams.
  [[nodiscard]] static MemoryResource plain(ContextView context) noexcept {
    return MemoryResource(context, NoPool{});
  }

  [[nodiscard]] ContextView context() const noexcept { return context_; }
  [[nodiscard]] bool hasPool() const noexcept { return pool_ != nullptr; }
  /// Null without a pool.
  [[nodiscard]] CUmemoryPool pool() const noexcept { return pool_.get(); }

  /// The bytes that the pool holds, and those of them that are allocated. 0 without a pool.
  [[nodiscard]] std::uint64_t reservedBytes() const {
    return attribute(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
  }
  [[nodiscard]] std::uint64_t usedBytes() const {
    return attribute(CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
  }

  /// Gives free memory back until the pool holds at most `keptBytes`. A free counts once the host
  /// has waited for its stream; rt::synchronize does that only for the streams that it knows.
  void trim(std::size_t keptBytes = 0) const {
    const detail::RelaxedCaptureMode relaxed;
    if (hasPool())
      check(cuMemPoolTrimTo(pool(), keptBytes), "cuMemPoolTrimTo");
  }

  void setReleaseThreshold(std::uint64_t bytes) const {
    const detail::RelaxedCaptureMode relaxed;
    cuuint64_t threshold = bytes;
    if (hasPool())
      check(cuMemPoolSetAttribute(pool(), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold),
            "cuMemPoolSetAttribute");
  }

  /// Bare memory, ready for work on `stream`, for allocators. On a capturing stream, pool memory
  /// belongs to the graph. Prefer a DeviceBuffer.
  [[nodiscard]] void *allocate(std::size_t bytes, StreamView stream) const {
    if (bytes == 0)
      return nullptr;
    const detail::EnsureContext current(context_);
    const detail::RelaxedCaptureMode relaxed;
    CUdeviceptr address = 0;
    if (hasPool())
      check(cuMemAllocFromPoolAsync(&address, bytes, pool(), stream.handle()),
            "cuMemAllocFromPoolAsync");
    else
      check(cuMemAlloc(&address, bytes), "cuMemAlloc");
    return detail::toPointer(address);
  }

  /// Frees the result of `allocate` after the work on `stream`, which must follow every use.
  void deallocate(void *data, StreamView stream) const {
    if (data == nullptr)
      return;
    const detail::EnsureContext current(context_);
    const detail::RelaxedCaptureMode relaxed;
    if (stream.isCapturing() && !hasPool())
      detail::keepForever(data); // The graph uses it at every launch.
    else if (hasPool())
      check(cuMemFreeAsync(detail::toAddress(data), stream.handle()), "cuMemFreeAsync");
    else
      check(cuMemFree(detail::toAddress(data)), "cuMemFree");
  }

private:
  struct NoPool {};
  struct Destroy {
    void operator()(CUmemoryPool pool) const noexcept {
      const detail::RelaxedCaptureMode relaxed;
      detail::checkCleanup(cuMemPoolDestroy(pool), "cuMemPoolDestroy");
    }
  };

  MemoryResource(ContextView context, NoPool) noexcept : context_(context) {}

  [[nodiscard]] std::uint64_t attribute(CUmemPool_attribute which) const {
    const detail::RelaxedCaptureMode relaxed;
    cuuint64_t value = 0;
    if (hasPool())
      check(cuMemPoolGetAttribute(pool(), which, &value), "cuMemPoolGetAttribute");
    return value;
  }

  ContextView context_;
  std::unique_ptr<CUmemPoolHandle_st, Destroy> pool_;
};

} // namespace streamtidy::rt
