// Untyped device memory whose free follows every stream that uses it.
#pragma once

#include <streamtidy/rt/detail/stream_users.hpp>
#include <streamtidy/rt/memory_resource.hpp>
#include <streamtidy/rt/span.hpp>

#include <cstddef>
#include <utility>

namespace streamtidy::rt::detail {

class DeviceAllocation {
public:
  DeviceAllocation(const MemoryResource &resource, std::size_t bytes, StreamView stream)
      : users_(resource.context(), stream) {
    if (bytes == 0)
      return;
    // A captured pool allocation would exist only while the graph runs, which a buffer cannot
    // promise. Plain memory exists at once.
    isPooled_ = resource.hasPool() && threadCapture == nullptr;
    if (!isPooled_) {
      allocatePlain(bytes);
    } else if (stream.isDefault()) {
      const EnsureContext current(resource.context());
      allocateFromPool(resource.pool(), bytes, stream);
    } else {
      allocateFromPool(resource.pool(), bytes, stream);
    }
  }

  DeviceAllocation(DeviceAllocation &&other) noexcept
      : users_(std::move(other.users_)), address_(std::exchange(other.address_, 0)),
        isPooled_(other.isPooled_) {}

  DeviceAllocation &operator=(DeviceAllocation &&other) noexcept {
    DeviceAllocation taken(std::move(other));
    std::swap(users_, taken.users_);
    std::swap(address_, taken.address_);
    std::swap(isPooled_, taken.isPooled_);
    return *this;
  }

  ~DeviceAllocation() {
    if (address_ != 0)
      users_.releaseOrKeep(*this, [this] { release(); });
  }

  [[nodiscard]] void *data() const noexcept { return toPointer(address_); }
  [[nodiscard]] StreamUsers &users() noexcept { return users_; }
  [[nodiscard]] const StreamUsers &users() const noexcept { return users_; }

private:
  void allocateFromPool(CUmemoryPool pool, std::size_t bytes, StreamView stream) {
    check(cuMemAllocFromPoolAsync(&address_, bytes, pool, stream.handle()),
          "cuMemAllocFromPoolAsync");
  }

  void allocatePlain(std::size_t bytes) {
    const EnsureContext current(users_.context());
    const RelaxedCaptureMode relaxed;
    check(cuMemAlloc(&address_, bytes), "cuMemAlloc");
  }

  void release() const noexcept {
    if (isPooled_ && attempt([this] { freeInStreamOrder(); }) == CUDA_SUCCESS)
      return;
    const RelaxedCaptureMode relaxed;
    if (users_.waitBeforeRelease())
      checkCleanup(cuMemFree(address_), "cuMemFree");
  }

  void freeInStreamOrder() const {
    const StreamView stream = users_.first();
    if (users_.hasOnlyFirst() && !stream.isDefault()) {
      check(cuMemFreeAsync(address_, stream.handle()), "cuMemFreeAsync");
      return;
    }
    const EnsureContext current(users_.context());
    users_.joinFirst();
    check(cuMemFreeAsync(address_, stream.handle()), "cuMemFreeAsync");
  }

  StreamUsers users_;
  CUdeviceptr address_ = 0;
  bool isPooled_ = false;
};

} // namespace streamtidy::rt::detail
