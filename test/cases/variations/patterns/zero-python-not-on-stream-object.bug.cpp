#include <Python.h>
#include <cuda_runtime.h>

cudaStream_t thread_stream();

struct Buffer {
  PyObject_HEAD
  void *data;
  Py_ssize_t bytes;
};

static bool convert_stream(PyObject *obj, cudaStream_t &out) {
  if (obj == nullptr || PyObject_Not(obj)) {  // EXPECT: stream-zero-as-absent
    out = thread_stream();
    return true;
  }
  out = static_cast<cudaStream_t>(PyLong_AsVoidPtr(obj));
  return !PyErr_Occurred();
}

PyObject *Buffer_fill(Buffer *self, PyObject *args) {
  int value;
  PyObject *stream_obj = nullptr;
  if (!PyArg_ParseTuple(args, "i|O", &value, &stream_obj)) return nullptr;
  cudaStream_t stream;
  if (!convert_stream(stream_obj, stream)) return nullptr;
  if (cudaMemsetAsync(self->data, value, self->bytes, stream) != cudaSuccess)
    return PyErr_Format(PyExc_RuntimeError, "fill failed");
  Py_RETURN_NONE;
}
