#include <pybind11/pybind11.h>
#include <cstdio>
#include <string>

namespace py = pybind11;
void *pointer_from_native(py::handle tensor);
void *pointer_from_capsule(py::handle tensor);

namespace {
class Framework {
 public:
  Framework() {
    const auto text = py::module_::import("torch").attr("__version__").cast<std::string>();
    std::sscanf(text.c_str(), "%d.%d", &major_, &minor_);
  }
  bool native_layout() const {
    return major_ == 2 && minor_ >= 1 && minor_ < 8;  // EXPECT: stream-version-cap-fallback
  }

 private:
  int major_ = 0, minor_ = 0;
};
}  // namespace

void *data_pointer(py::handle tensor) {
  static const Framework framework;
  if (framework.native_layout()) return pointer_from_native(tensor);  // EXPECT: stream-version-cap-fallback
  return pointer_from_capsule(tensor);
}
