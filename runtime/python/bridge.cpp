// The Python side of DLPack and the CUDA Array Interface: capsules, dictionaries and handshakes.
#include "bindings.hpp"

#include <streamtidy/rt/array_interface.hpp>
#include <streamtidy/rt/dlpack.hpp>

#include <nanobind/stl/pair.h>

#include <cstdint>
#include <memory>
#include <string>

namespace streamtidy::python {
namespace {

using namespace nb::literals;
using IntPair = std::pair<int, int>;

template <class Managed> struct CapsuleNames;
template <> struct CapsuleNames<rt::dlpack::Legacy> {
  static constexpr const char *fresh = "dltensor";
  static constexpr const char *used = "used_dltensor";
};
template <> struct CapsuleNames<rt::dlpack::Versioned> {
  static constexpr const char *fresh = "dltensor_versioned";
  static constexpr const char *used = "used_dltensor_versioned";
};

template <class Managed> using Owner = std::unique_ptr<Managed, rt::dlpack::CallDeleter>;

std::string textOf(nb::handle object) { return nb::str(object).c_str(); }

/// The package's version goes into messages only. It never decides anything.
rt::Producer producerOf(nb::handle object) {
  const std::string module = textOf(nb::getattr(object.type(), "__module__", nb::str("")));
  const std::string package = module.substr(0, module.find('.'));
  const nb::object loaded = nb::module_::import_("sys").attr("modules").attr("get")(package);
  return {module + "." + textOf(object.type().attr("__qualname__")),
          textOf(nb::getattr(loaded, "__version__", nb::str("unknown")))};
}

/// Words a producer's own exception as ours. Interrupts and exits pass through.
[[noreturn]] void throwRefusal(const nb::python_error &error, const char *call,
                               const rt::Producer &producer, const std::string &wayOut) {
  if (!error.matches(PyExc_Exception))
    throw nb::python_error(error);
  throw rt::BridgeError(call, producer,
                        "refused the export (" + textOf(error.type().attr("__name__")) + ": " +
                            textOf(error.value()) + ")",
                        wayOut);
}

nb::object requestCapsule(nb::handle object, const Stream &stream, const rt::Producer &producer) {
  try {
    IntPair device;
    if (!nb::try_cast(object.attr("__dlpack_device__")(), device))
      throw rt::BridgeError("from_dlpack", producer, "gave no valid DLPack device",
                            "report this to its maintainers");
    rt::dlpack::requireCudaDevice(device.first, producer);
    if (device.first == rt::dlpack::cudaDevice) // Before the producer is handed a foreign stream.
      rt::detail::requireStreamOnDevice(stream.view, device.second, "from_dlpack", producer);
    const std::uintptr_t handle = rt::dlpack::streamArgument(stream.view);
    try {
      return object.attr("__dlpack__")(
          "stream"_a = handle,
          "max_version"_a = nb::make_tuple(rt::dlpack::majorVersion, rt::dlpack::minorVersion));
    } catch (const nb::python_error &error) {
      if (!error.matches(PyExc_TypeError)) // How a legacy producer declares itself.
        throw;
    }
    return object.attr("__dlpack__")("stream"_a = handle);
  } catch (const nb::python_error &error) {
    throwRefusal(error, "from_dlpack", producer, "resolve that, or use from_cuda_array_interface");
  }
}

/// Null unless `capsule` holds an unconsumed tensor of this kind.
template <class Managed> Owner<Managed> consume(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, CapsuleNames<Managed>::fresh) == 0)
    return nullptr;
  Owner<Managed> managed(
      static_cast<Managed *>(PyCapsule_GetPointer(capsule, CapsuleNames<Managed>::fresh)));
  PyCapsule_SetName(capsule, CapsuleNames<Managed>::used);
  return managed;
}

template <class Managed> nb::object toCapsule(Owner<Managed> managed) {
  const auto deleteUnconsumed = [](PyObject *capsule) {
    const nb::error_scope pendingError;
    consume<Managed>(capsule).reset();
  };
  PyObject *capsule = PyCapsule_New(managed.get(), CapsuleNames<Managed>::fresh, deleteUnconsumed);
  if (capsule == nullptr)
    throw nb::python_error();
  managed.release(); // NOLINT(bugprone-unused-return-value): the capsule has it.
  return nb::steal(capsule);
}

Buffer fromDLPack(nb::handle object, const Stream &stream) {
  const rt::Producer producer = producerOf(object);
  if (!nb::hasattr(object, "__dlpack__"))
    throw rt::BridgeError("from_dlpack", producer, "has no __dlpack__",
                          "pass the tensor itself, or use from_cuda_array_interface");
  const rt::ContextScope scope(stream.context);
  const nb::object capsule = requestCapsule(object, stream, producer);
  if (rt::dlpack::VersionedPtr managed = consume<rt::dlpack::Versioned>(capsule.ptr()))
    return {rt::fromDLPack(std::move(managed), stream.view, producer), stream};
  if (rt::dlpack::LegacyPtr managed = consume<rt::dlpack::Legacy>(capsule.ptr()))
    return {rt::fromDLPack(std::move(managed), stream.view, producer), stream};
  throw rt::BridgeError("from_dlpack", producer, "returned no unused DLPack capsule",
                        "report this to its maintainers");
}

nb::object toDLPack(Buffer &buffer, std::optional<std::intptr_t> stream,
                    std::optional<IntPair> maxVersion, std::optional<IntPair> device,
                    std::optional<bool> copy) {
  if (copy.value_or(false) ||
      (device && *device != IntPair(rt::dlpack::cudaDevice, buffer.view().device)))
    throw rt::BridgeError("__dlpack__", "a Buffer is exported only in place",
                          "import it without a copy, then copy it in the consumer");
  const std::optional<rt::StreamView> consumer = rt::dlpack::consumerStream(stream);
  if (maxVersion && maxVersion->first >= 1)
    return toCapsule(rt::toDLPack(buffer.tensor(), consumer));
  return toCapsule(rt::toLegacyDLPack(buffer.tensor(), consumer));
}

template <class Value>
Value field(const nb::dict &interface, const char *key, const rt::Producer &producer) {
  Value value{};
  if (!nb::try_cast(interface.attr("get")(key), value))
    throw rt::BridgeError("from_cuda_array_interface", producer,
                          "gave no valid '" + std::string(key) + "' in its array interface",
                          "report this to its maintainers, or use from_dlpack");
  return value;
}

rt::ArrayInterface readInterface(nb::handle object, const rt::Producer &producer) {
  nb::dict interface;
  try {
    interface = nb::dict(object.attr("__cuda_array_interface__"));
  } catch (const nb::python_error &error) {
    throwRefusal(error, "from_cuda_array_interface", producer, "resolve that, or use from_dlpack");
  }
  rt::ArrayInterface array;
  array.version = field<int>(interface, "version", producer);
  std::tie(array.data, array.isReadOnly) =
      field<std::pair<std::uintptr_t, bool>>(interface, "data", producer);
  array.typestr = field<std::string>(interface, "typestr", producer);
  array.shape = field<rt::Extents>(interface, "shape", producer);
  array.strides = field<std::optional<rt::Extents>>(interface, "strides", producer);
  array.stream = field<std::optional<std::uintptr_t>>(interface, "stream", producer);
  array.hasMask = !interface.attr("get")("mask").is_none();
  return array;
}

/// The last reference may go on any thread, with or without the GIL.
std::shared_ptr<void> keepAlive(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject *held) {
            if (!nb::is_alive())
              return;
            const nb::gil_scoped_acquire locked;
            Py_DECREF(held);
          }};
}

Buffer fromArrayInterface(nb::handle object, const Stream &stream,
                          const std::optional<Stream> &producerStream) {
  const rt::Producer producer = producerOf(object);
  const rt::ArrayInterface array = readInterface(object, producer);
  std::optional<rt::StreamView> named;
  if (producerStream)
    named = producerStream->view;
  const rt::ContextScope scope(stream.context);
  return {rt::fromArrayInterface(array, keepAlive(object), stream.view, named, producer), stream};
}

nb::dict toArrayInterface(Buffer &buffer) {
  const rt::ArrayInterface array = rt::toArrayInterface(buffer.tensor());
  nb::dict interface;
  interface["version"] = array.version;
  interface["data"] = nb::make_tuple(array.data, array.isReadOnly);
  interface["typestr"] = array.typestr;
  interface["shape"] = toTuple(array.shape);
  interface["strides"] = array.strides ? nb::object(toTuple(*array.strides)) : nb::none();
  interface["stream"] = array.stream;
  return interface;
}

/// Consumers probe for the attribute, and must find it absent to go on to DLPack.
nb::dict arrayInterfaceAttribute(Buffer &buffer) {
  try {
    return toArrayInterface(buffer);
  } catch (const rt::BridgeError &error) {
    throw nb::attribute_error(error.what());
  }
}

} // namespace

void bindBridge(nb::module_ &module, nb::class_<Buffer> &buffer) {
  buffer
      .def("__dlpack__", toDLPack, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__",
           [](const Buffer &self) { return IntPair(rt::dlpack::cudaDevice, self.view().device); })
      .def_prop_ro("__cuda_array_interface__", arrayInterfaceAttribute);
  module.def("from_dlpack", fromDLPack, "tensor"_a, nb::kw_only(), "stream"_a,
             "View a framework's tensor without a copy, ready for work on `stream`.");
  module.def("from_cuda_array_interface", fromArrayInterface, "array"_a, nb::kw_only(), "stream"_a,
             "producer_stream"_a = nb::none(),
             "View an array without a copy, ready for work on `stream`.\n\n"
             "Versions before 3 name no stream, so they need `producer_stream`.");
}

} // namespace streamtidy::python
