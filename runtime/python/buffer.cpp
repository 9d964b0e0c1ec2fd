// Python's Buffer class: allocation, properties and copies.
#include "bindings.hpp"

#include <streamtidy/rt/copy.hpp>

#include <cstddef>
#include <string>

namespace streamtidy::python {
namespace {

using namespace nb::literals;

/// The bytes of a contiguous Python object, such as bytes or a NumPy array.
class HostBytes {
public:
  explicit HostBytes(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS) != 0)
      throw nb::python_error();
  }
  HostBytes(const HostBytes &) = delete;
  HostBytes &operator=(const HostBytes &) = delete;
  ~HostBytes() { PyBuffer_Release(&view_); }

  [[nodiscard]] rt::HostSpan<const std::byte> span() const {
    return {static_cast<const std::byte *>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

private:
  Py_buffer view_{};
};

Buffer allocate(const rt::Extents &shape, const std::string &typeName, const Stream &stream) {
  const std::optional<rt::DataType> type = rt::dataTypeNamed(typeName);
  if (!type)
    throw nb::value_error(("unknown dtype '" + typeName + "'; use a name like 'float32'").c_str());
  const std::optional<std::size_t> bytes = rt::denseBytes(shape, *type);
  if (!bytes)
    throw nb::value_error("the shape has a negative extent, or its size overflows");
  rt::DeviceBuffer<std::byte> memory(memoryOf(stream.device), *bytes, stream.view);
  return {rt::Tensor(std::move(memory), shape, *type), stream};
}

const rt::TensorView &useOn(Buffer &buffer, const Stream &stream) {
  if (stream.device != buffer.view().device)
    throw nb::value_error(("the buffer is on device " + std::to_string(buffer.view().device) +
                           ", but the stream is on device " + std::to_string(stream.device))
                              .c_str());
  return buffer.tensor().useOn(stream.view);
}

void requireSameBytes(const Buffer &to, std::size_t fromBytes) {
  if (to.view().sizeBytes() != fromBytes)
    throw nb::value_error(("the buffer has " + std::to_string(to.view().sizeBytes()) +
                           " bytes and the source " + std::to_string(fromBytes))
                              .c_str());
}

void copyFromBuffer(Buffer &to, Buffer &from, const std::optional<Stream> &named) {
  if (to.view().type != from.view().type || to.view().shape != from.view().shape)
    throw nb::value_error("the source has another shape or dtype");
  if (to.view().data == from.view().data && to.view().strides == from.view().strides)
    return;
  const Stream stream = named.value_or(to.stream());
  const rt::ContextScope scope(stream.context);
  rt::copyAsync(useOn(to, stream).span<std::byte>(), useOn(from, stream).span<const std::byte>(),
                stream.view);
}

void copyFromHost(Buffer &to, nb::handle source, const std::optional<Stream> &named) {
  const HostBytes from(source);
  requireSameBytes(to, from.span().size());
  const Stream stream = named.value_or(to.stream());
  const rt::ContextScope scope(stream.context);
  const rt::DeviceSpan<std::byte> span = useOn(to, stream).span<std::byte>();
  const nb::gil_scoped_release unlocked;
  rt::copy(span, from.span(), stream.view);
}

nb::bytes toBytes(Buffer &from, const std::optional<Stream> &named) {
  const Stream stream = named.value_or(from.stream());
  const rt::ContextScope scope(stream.context);
  const rt::DeviceSpan<const std::byte> span = useOn(from, stream).span<const std::byte>();
  auto bytes = nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, span.size()));
  if (!bytes.is_valid())
    throw nb::python_error();
  const rt::HostSpan<std::byte> to(reinterpret_cast<std::byte *>(PyBytes_AsString(bytes.ptr())),
                                   span.size());
  {
    const nb::gil_scoped_release unlocked;
    rt::copy(to, span, stream.view);
  }
  return bytes;
}

void zero(Buffer &buffer, const std::optional<Stream> &named) {
  const Stream stream = named.value_or(buffer.stream());
  const rt::ContextScope scope(stream.context);
  rt::zeroAsync(useOn(buffer, stream).span<std::byte>(), stream.view);
}

} // namespace

nb::class_<Buffer> bindBuffer(nb::module_ &module) {
  return nb::class_<Buffer>(module, "Buffer", nb::is_weak_referenceable())
      .def(
          "__init__",
          [](Buffer *self, const rt::Extents &shape, const std::string &type,
             const Stream &stream) { new (self) Buffer(allocate(shape, type, stream)); },
          "shape"_a, "dtype"_a = "uint8", nb::kw_only(), "stream"_a,
          "Allocate uninitialized row-major device memory in the order of `stream`.")
      .def_prop_ro("shape", [](const Buffer &self) { return toTuple(self.view().shape); })
      .def_prop_ro(
          "strides", [](const Buffer &self) { return toTuple(self.view().strides); },
          "In elements.")
      .def_prop_ro("dtype", [](const Buffer &self) { return rt::toString(self.view().type); })
      .def_prop_ro("nbytes", [](const Buffer &self) { return self.view().sizeBytes(); })
      .def_prop_ro("ptr",
                   [](const Buffer &self) { return rt::detail::toAddress(self.view().data); })
      .def_prop_ro("device", [](const Buffer &self) { return self.view().device; })
      .def_prop_ro("readonly", [](const Buffer &self) { return self.view().isReadOnly; })
      .def_prop_ro("stream", [](const Buffer &self) { return self.stream(); })
      .def(
          "use_on", [](Buffer &self, const Stream &stream) { useOn(self, stream); }, "stream"_a,
          "Make `stream` follow the buffer's earlier work, and the free follow `stream`.")
      .def("copy_from", copyFromBuffer, "source"_a, nb::kw_only(), "stream"_a = nb::none(),
           "Enqueue a copy from another contiguous buffer.")
      .def("copy_from", copyFromHost, "source"_a, nb::kw_only(), "stream"_a = nb::none(),
           "Copy from a bytes-like object, and wait.")
      .def("to_bytes", toBytes, nb::kw_only(), "stream"_a = nb::none(),
           "Copy to the host after the buffer's earlier work, and wait.")
      .def("zero", zero, nb::kw_only(), "stream"_a = nb::none(),
           "Enqueue the clearing of every byte.");
}

} // namespace streamtidy::python
