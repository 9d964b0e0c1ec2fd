// Zero-copy exchange through DLPack, versioned and legacy.
//
// The consumer names its stream, and the producer orders that stream after its own work.
// What is accepted depends only on the DLPack version that a tensor declares.
#pragma once

#include <streamtidy/rt/tensor.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace streamtidy::rt {

/// DLPack's binary layout. Debian and others package a dlpack.h too old to have versioned tensors,
/// and frameworks bundle their own; cast their pointers to these types.
namespace dlpack {
inline constexpr std::uint32_t majorVersion = 1;
inline constexpr std::uint32_t minorVersion = 0;
inline constexpr std::int32_t cudaDevice = 2;
inline constexpr std::int32_t cudaManagedDevice = 13;
inline constexpr std::uint64_t readOnlyFlag = 1;

/// DLTensor
struct Descriptor {
  void *data;
  std::int32_t deviceType;
  std::int32_t deviceId;
  std::int32_t rank;
  DataType type;
  std::int64_t *shape;
  std::int64_t *strides;
  std::uint64_t byteOffset;
};

/// DLManagedTensor
struct Legacy {
  Descriptor tensor;
  void *manager;
  void (*deleter)(Legacy *);
};

/// DLManagedTensorVersioned
struct Versioned {
  std::uint32_t major;
  std::uint32_t minor;
  void *manager;
  void (*deleter)(Versioned *);
  std::uint64_t flags;
  Descriptor tensor;
};

static_assert(sizeof(Descriptor) == 48 && sizeof(Legacy) == 64 && sizeof(Versioned) == 80);

struct CallDeleter {
  template <class Managed> void operator()(Managed *managed) const noexcept {
    if (managed->deleter != nullptr)
      managed->deleter(managed);
  }
};

using LegacyPtr = std::unique_ptr<Legacy, CallDeleter>;
using VersionedPtr = std::unique_ptr<Versioned, CallDeleter>;

/// The `stream` argument to give a producer's `__dlpack__` so that the data is ready on `stream`.
[[nodiscard]] inline std::uintptr_t streamArgument(StreamView stream) noexcept {
  // PyTorch rejects the per-thread stream, which follows the legacy stream anyway.
  return stream.isDefault() ? StreamView::legacy().toInteger() : stream.toInteger();
}

/// Reads the `stream` argument of `__dlpack__`. Empty means that the consumer wants no ordering.
[[nodiscard]] inline std::optional<StreamView>
consumerStream(std::optional<std::intptr_t> argument) {
  if (!argument)
    return StreamView::legacy();
  if (*argument == -1)
    return std::nullopt;
  if (*argument < 1)
    throw BridgeError("rt::toDLPack", "DLPack forbids stream " + std::to_string(*argument),
                      "pass 1 for the legacy default stream, 2 for the per-thread one, or -1 for "
                      "no ordering");
  return StreamView::fromInteger(static_cast<std::uintptr_t>(*argument));
}

inline void requireCudaDevice(std::int32_t deviceType, const Producer &producer) {
  if (deviceType != cudaDevice && deviceType != cudaManagedDevice)
    throw BridgeError("rt::fromDLPack", producer,
                      "has its data on DLPack device type " + std::to_string(deviceType) +
                          ", which is not CUDA device memory",
                      "move the tensor to a CUDA device first");
}
} // namespace dlpack

namespace detail {
inline TensorView viewOf(const dlpack::Descriptor &tensor, StreamView stream,
                         const Producer &producer) {
  const char *call = "rt::fromDLPack";
  dlpack::requireCudaDevice(tensor.deviceType, producer);
  if (tensor.rank < 0 || (tensor.rank > 0 && tensor.shape == nullptr))
    throw BridgeError(call, producer, "gave no valid shape", "report this to its maintainers");
  if (tensor.type.sizeBytes() == 0 || tensor.type.bits * tensor.type.lanes % 8 != 0)
    throw BridgeError(call, producer, "has elements that are not whole bytes",
                      "view the tensor as uint8 first");

  TensorView view;
  view.data = toPointer(toAddress(tensor.data) + tensor.byteOffset);
  view.type = tensor.type;
  view.shape.assign(tensor.shape, tensor.shape + tensor.rank);
  requireValidShape(view, call, producer);
  view.strides = tensor.strides == nullptr ? rowMajorStrides(view.shape)
                                           : Extents(tensor.strides, tensor.strides + tensor.rank);
  if (tensor.deviceType == dlpack::cudaManagedDevice) { // Every device can reach it.
    view.device = stream.context().device().ordinal;
    return view;
  }
  view.device = tensor.deviceId;
  requireStreamOnDevice(stream, view.device, call, producer);
  return view;
}

/// One heap block with a managed tensor and all that it points to.
template <class Managed> struct DLPackExport {
  Managed managed{};
  TensorView view;
  std::shared_ptr<void> memory;

  static std::unique_ptr<Managed, dlpack::CallDeleter> make(Tensor &tensor,
                                                            std::optional<StreamView> consumer) {
    auto block = std::make_unique<DLPackExport>();
    block->memory = tensor.lend(consumer);
    TensorView &view = block->view = tensor.view();
    block->managed.tensor = {view.data,           dlpack::cudaDevice,
                             view.device,         static_cast<std::int32_t>(view.shape.size()),
                             view.type,           view.shape.data(),
                             view.strides.data(), 0};
    block->managed.manager = block.get();
    block->managed.deleter = [](Managed *self) {
      delete static_cast<DLPackExport *>(self->manager);
    };
    return std::unique_ptr<Managed, dlpack::CallDeleter>(&block.release()->managed);
  }
};

template <class Pointer> void requireTensor(const Pointer &managed) {
  if (!managed)
    throw Error(CUDA_ERROR_INVALID_VALUE, "rt::fromDLPack", "the tensor is null");
}
} // namespace detail

/// Takes a tensor that its producer made ready on `dlpack::streamArgument(stream)`.
/// The deleter runs exactly once, on failure too.
[[nodiscard]] inline Tensor fromDLPack(dlpack::VersionedPtr managed, StreamView stream,
                                       const Producer &producer = {}) {
  detail::requireTensor(managed);
  // A new minor version only adds enumerators; a new major version changes the layout.
  if (managed->major != dlpack::majorVersion)
    throw BridgeError("rt::fromDLPack", producer,
                      "exported DLPack " + std::to_string(managed->major) + "." +
                          std::to_string(managed->minor) + ", whose layout is not that of 1.x",
                      "ask it for max_version=(1, 0), or use its CUDA Array Interface");
  TensorView view = detail::viewOf(managed->tensor, stream, producer);
  view.isReadOnly = (managed->flags & dlpack::readOnlyFlag) != 0;
  return Tensor(std::move(view), std::move(managed), stream);
}

[[nodiscard]] inline Tensor fromDLPack(dlpack::LegacyPtr managed, StreamView stream,
                                       const Producer &producer = {}) {
  detail::requireTensor(managed);
  TensorView view = detail::viewOf(managed->tensor, stream, producer);
  return Tensor(std::move(view), std::move(managed), stream);
}

/// Shares a tensor, ready on `consumer` if one is given. The export keeps the memory alive.
[[nodiscard]] inline dlpack::VersionedPtr toDLPack(Tensor &tensor,
                                                   std::optional<StreamView> consumer) {
  dlpack::VersionedPtr managed = detail::DLPackExport<dlpack::Versioned>::make(tensor, consumer);
  managed->major = dlpack::majorVersion;
  managed->minor = dlpack::minorVersion;
  managed->flags = tensor.view().isReadOnly ? dlpack::readOnlyFlag : 0;
  return managed;
}

[[nodiscard]] inline dlpack::LegacyPtr toLegacyDLPack(Tensor &tensor,
                                                      std::optional<StreamView> consumer) {
  if (tensor.view().isReadOnly)
    throw BridgeError("rt::toLegacyDLPack", "legacy DLPack cannot mark a tensor read-only",
                      "ask for DLPack 1.0 or newer");
  return detail::DLPackExport<dlpack::Legacy>::make(tensor, consumer);
}

} // namespace streamtidy::rt
