// Where device buffers come from: a stream-ordered pool, or plain allocation without one.
#pragma once

#include <streamtidy/rt/context.hpp>
#include <streamtidy/rt/detail/open_captures.hpp>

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
    cuuint64_t threshold = releaseThreshold;
    check(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold),
          "cuMemPoolSetAttribute");
  }

  /// Plain allocation on any device. Freeing then makes the host wait for the buffer's streams.
  [[nodiscard]] static MemoryResource plain(ContextView context) noexcept {
    return MemoryResource(context, NoPool{});
  }

  [[nodiscard]] ContextView context() const noexcept { return context_; }
  [[nodiscard]] bool hasPool() const noexcept { return pool_ != nullptr; }
  /// Null without a pool.
  [[nodiscard]] CUmemoryPool pool() const noexcept { return pool_.get(); }

private:
  struct NoPool {};
  struct Destroy {
    void operator()(CUmemoryPool pool) const noexcept {
      const detail::RelaxedCaptureMode relaxed;
      detail::checkCleanup(cuMemPoolDestroy(pool), "cuMemPoolDestroy");
    }
  };

  MemoryResource(ContextView context, NoPool) noexcept : context_(context) {}

  ContextView context_;
  std::unique_ptr<CUmemPoolHandle_st, Destroy> pool_;
};

} // namespace streamtidy::rt
