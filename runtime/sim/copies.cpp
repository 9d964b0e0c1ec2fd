// Entry points that copy and set memory, and the host waits that come with them.
#include "ordering.hpp"

#include <cstring>

using namespace streamtidy::sim;

namespace {

enum class Place { Pageable, Pinned, Device };
enum class Mode { Blocking, Async };

/// On a GPU, a blocking upload of this much pageable memory has always landed at return.
constexpr std::size_t largestInlineUpload = std::size_t{64} << 10;

Place placeOf(CUdeviceptr address, std::size_t bytes) {
  require(address != 0);
  const Allocation *allocation = driver().memory.find(address);
  if (allocation == nullptr)
    return Place::Pageable;
  require(bytes <= allocation->address + allocation->bytes - address);
  return allocation->kind == MemoryKind::Pinned ? Place::Pinned : Place::Device;
}

Work directCopy(const char *name, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return {name, [=] {
            driver().memory.access(from, bytes, AccessKind::Read);
            driver().memory.access(to, bytes, AccessKind::Write);
            std::memmove(pointerTo(to), pointerTo(from), bytes);
          }};
}

/// Reads the source now, and writes the destination when the work runs.
Work stagedCopy(const char *name, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  driver().memory.access(from, bytes, AccessKind::Read, name);
  const auto *source = static_cast<const char *>(pointerTo(from));
  return {name, [to, staged = std::vector<char>(source, source + bytes)] {
            driver().memory.access(to, staged.size(), AccessKind::Write);
            std::memcpy(pointerTo(to), staged.data(), staged.size());
          }};
}

void copyOn(Stream &stream, const char *name, CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
            Mode mode) {
  const Place toPlace = placeOf(to, bytes);
  const Place fromPlace = placeOf(from, bytes);
  if (stream.capture != 0) {
    submit(stream, directCopy(name, to, from, bytes));
    return;
  }
  const bool pageableIsEager = mode == Mode::Blocking || !driver().isStrict;
  if (fromPlace == Place::Pageable && toPlace == Place::Device && pageableIsEager) {
    if (mode == Mode::Blocking)
      driver().scheduler.waitFor(completionOf(stream));
    submit(stream, stagedCopy(name, to, from, bytes));
    if (mode == Mode::Blocking && bytes <= largestInlineUpload && !driver().isStrict)
      driver().scheduler.waitFor(stream.clock);
    return;
  }
  submit(stream, directCopy(name, to, from, bytes));
  const bool hostToHost = toPlace != Place::Device && fromPlace != Place::Device;
  const bool touchesHost = toPlace != Place::Device || fromPlace != Place::Device;
  if (hostToHost || (touchesHost && mode == Mode::Blocking) ||
      (toPlace == Place::Pageable && pageableIsEager))
    driver().scheduler.waitFor(stream.clock);
}

CUresult copy(const char *name, CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
              CUstream handle, Mode mode) {
  return call(name, [&] {
    if (bytes != 0)
      copyOn(useStream(handle), name, to, from, bytes, mode);
  });
}

template <class Element>
CUresult set(const char *name, CUdeviceptr to, Element value, std::size_t count, CUstream handle,
             Mode mode) {
  return call(name, [&] {
    if (count == 0)
      return;
    Stream &stream = useStream(handle);
    require(count <= SIZE_MAX / sizeof(Element) && to % sizeof(Element) == 0);
    const Place place = placeOf(to, count * sizeof(Element));
    require(place != Place::Pageable);
    submit(stream, {name, [=] {
                      driver().memory.access(to, count * sizeof(Element), AccessKind::Write);
                      std::fill_n(static_cast<Element *>(pointerTo(to)), count, value);
                    }});
    if (mode == Mode::Blocking && place == Place::Pinned)
      driver().scheduler.waitFor(stream.clock);
  });
}

} // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy("cuMemcpy", to, from, bytes, nullptr, Mode::Blocking);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  return copy("cuMemcpyHtoD", to, idOf(from), bytes, nullptr, Mode::Blocking);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return copy("cuMemcpyDtoH", idOf(to), from, bytes, nullptr, Mode::Blocking);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy("cuMemcpyDtoD", to, from, bytes, nullptr, Mode::Blocking);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy("cuMemcpyAsync", to, from, bytes, stream, Mode::Async);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return copy("cuMemcpyHtoDAsync", to, idOf(from), bytes, stream, Mode::Async);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy("cuMemcpyDtoHAsync", idOf(to), from, bytes, stream, Mode::Async);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy("cuMemcpyDtoDAsync", to, from, bytes, stream, Mode::Async);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return set("cuMemsetD8", to, value, count, nullptr, Mode::Blocking);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return set("cuMemsetD8Async", to, value, count, stream, Mode::Async);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return set("cuMemsetD16Async", to, value, count, stream, Mode::Async);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return set("cuMemsetD32Async", to, value, count, stream, Mode::Async);
}
