// Values that arrive through a binding.
// REQUIRES: pybind11
// RUN: %streamtidy %s -- -std=c++17 %pybind11-flags | FileCheck %s --implicit-check-not=warning:
#include <cuda_runtime_api.h>
#include <pybind11/pybind11.h>

namespace py = pybind11;
using namespace py::literals;

cudaStream_t pooled();
void enqueue(int count, cudaStream_t stream);

static void choose(int ordinal) {
  if (ordinal)
    // CHECK: :[[@LINE-1]]:7: warning: an explicit 0 for keyword 'device'
    cudaSetDevice(ordinal);
}

void testsTruth(const py::object &gpu) {
  if (py::bool_(gpu))
    // CHECK: :[[@LINE-1]]:7: warning: an explicit 0 for parameter 'gpu'
    cudaSetDevice(gpu.cast<int>());
}
void testsNone(const py::object &gpu) {
  if (gpu && !gpu.is_none())
    cudaSetDevice(gpu.cast<int>());
}

void readsKeyword(const py::kwargs &kwargs) {
  const auto handle = kwargs.contains("stream") ? kwargs["stream"].cast<uintptr_t>() : 0;
  enqueue(1, handle ? reinterpret_cast<cudaStream_t>(handle) : pooled());
  // CHECK: :[[@LINE-1]]:14: warning: an explicit 0 for 'stream'
}

PYBIND11_MODULE(example, m) {
  m.def("choose", &choose, "device"_a = 0);
  m.def(
      "run",
      [](int count, uintptr_t handle) {
        enqueue(count, handle ? reinterpret_cast<cudaStream_t>(handle) : pooled());
        // CHECK: :[[@LINE-1]]:24: warning: an explicit 0 for keyword 'stream'
      },
      py::arg("count"), py::arg("stream") = 0);
  m.def(
      "passes_zero_on",
      [](int count, uintptr_t handle) {
        enqueue(count ? count : 1, reinterpret_cast<cudaStream_t>(handle));
      },
      py::arg("count") = 0, py::arg("stream") = 0);
}
