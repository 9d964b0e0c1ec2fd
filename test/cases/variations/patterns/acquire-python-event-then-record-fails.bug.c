#include <Python.h>
#include <cuda_runtime.h>

typedef struct {
  PyObject_HEAD
  cudaEvent_t event;
} Marker;

static PyObject *raise_cuda(cudaError_t e) {
  PyErr_SetString(PyExc_RuntimeError, cudaGetErrorString(e));
  return NULL;
}

PyObject *Marker_new(PyTypeObject *type, PyObject *args, PyObject *kw) {
  unsigned flags = cudaEventDisableTiming;
  cudaEvent_t event;
  if (!PyArg_ParseTuple(args, "|I", &flags)) return NULL;
  cudaError_t e = cudaEventCreateWithFlags(&event, flags);  // EXPECT: stream-acquire-before-fallible-query
  if (e != cudaSuccess) return raise_cuda(e);

  e = cudaEventRecord(event, cudaStreamPerThread);  // EXPECT: stream-acquire-before-fallible-query
  if (e != cudaSuccess) {  // EXPECT: stream-acquire-before-fallible-query
    return raise_cuda(e);  // EXPECT: stream-acquire-before-fallible-query
  }

  Marker *self = (Marker *)type->tp_alloc(type, 0);
  if (self == NULL) {
    cudaEventDestroy(event);
    return NULL;
  }
  self->event = event;
  return (PyObject *)self;
}

void Marker_dealloc(Marker *self) {
  cudaEventDestroy(self->event);
  Py_TYPE(self)->tp_free(self);
}
