#include <pybind11/pybind11.h>
#include <cuda_runtime.h>
#include <cstdint>

namespace py = pybind11;
cudaStream_t next_pool_stream();
void enqueue_resize(std::uintptr_t image, int width, cudaStream_t stream);

namespace {
struct Resizer {
  int width;
  void run(std::uintptr_t image, py::object handle) const {
    cudaStream_t stream = handle.is_none() ? next_pool_stream() : reinterpret_cast<cudaStream_t>(handle.cast<std::uintptr_t>());
    enqueue_resize(image, width, stream);
  }
};
}  // namespace

PYBIND11_MODULE(vision, m) {
  py::class_<Resizer>(m, "Resizer")
      .def(py::init<int>())
      .def("run", &Resizer::run, py::arg("image"), py::arg("stream") = py::none());
}
