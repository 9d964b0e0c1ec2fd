#include <pybind11/pybind11.h>
#include <cuda_runtime.h>
#include <stdexcept>

namespace py = pybind11;
#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

PYBIND11_MODULE(meminfo, m) {
  m.def(
      "free_bytes",
      [](int gpu) {
        if (gpu) RT(cudaSetDevice(gpu));  // EXPECT: stream-zero-as-absent
        size_t available = 0, total = 0;
        RT(cudaMemGetInfo(&available, &total));
        return available;
      },
      py::arg("gpu") = 0);
}
