#include <Python.h>
#include <cuda_runtime.h>

PyObject *start_recording(PyObject *module, PyObject *args) {
  unsigned long long handle;
  int device;
  if (!PyArg_ParseTuple(args, "Ki", &handle, &device)) return NULL;
  if (!handle) {
    PyErr_SetString(PyExc_ValueError, "the default stream is ambiguous here; pass 1 or 2");
    return NULL;
  }
  if (device < 0 && cudaGetDevice(&device) != cudaSuccess) return PyErr_Format(PyExc_RuntimeError, "no device");
  if (cudaSetDevice(device) != cudaSuccess || cudaStreamSynchronize((cudaStream_t)handle) != cudaSuccess)
    return PyErr_Format(PyExc_RuntimeError, "device %d failed", device);
  Py_RETURN_NONE;
}
