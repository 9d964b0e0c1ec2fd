#include <pybind11/pybind11.h>
#include <cuda_runtime.h>
#include <cstdint>

namespace py = pybind11;
cudaStream_t next_pool_stream();
void enqueue_resize(std::uintptr_t image, int width, cudaStream_t stream);

namespace {
struct Resizer {
  int width;
  void run(std::uintptr_t image, std::uintptr_t handle) const {
    cudaStream_t stream = handle ? reinterpret_cast<cudaStream_t>(handle) : next_pool_stream();  // EXPECT: stream-zero-as-absent
    enqueue_resize(image, width, stream);
  }
};
}  // namespace

PYBIND11_MODULE(vision, m) {
  py::class_<Resizer>(m, "Resizer")
      .def(py::init<int>())
      .def("run", &Resizer::run, py::arg("image"), py::arg("stream") = 0);
}
