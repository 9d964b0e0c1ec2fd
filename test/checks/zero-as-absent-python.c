// Values that CPython parses.
// REQUIRES: python
// RUN: %streamtidy %s -- %python-flags | FileCheck %s --implicit-check-not=warning:
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <cuda_runtime_api.h>

typedef struct {
  cudaStream_t raw;
} Queue;
Queue adopt(cudaStream_t raw);
Queue pooled(int priority);
PyObject *wrap(Queue queue);

PyObject *keyword_starts_at_zero(PyObject *args, PyObject *kwargs) {
  static char *names[] = {"label", "priority", "stream_ptr", NULL};
  const char *label = NULL;
  Py_ssize_t length = 0;
  int priority = 0;
  unsigned long long handle = 0;
  if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|s#i$K:new", names, &label, &length, &priority,
                                   &handle))
    return NULL;
  if (handle && priority)
    return PyErr_Format(PyExc_ValueError, "an external stream has no priority");
  return wrap(handle ? adopt((cudaStream_t)handle) : pooled(priority));
  // CHECK: :[[@LINE-1]]:15: warning: an explicit 0 for keyword 'stream_ptr' is treated as absent: it gets the stream from 'pooled' instead of the default stream
}
PyObject *keyword_starts_absent(PyObject *args, PyObject *kwargs) {
  static char *names[] = {"stream_ptr", NULL};
  PyObject *handle = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O", names, &handle))
    return NULL;
  return wrap(handle ? adopt(PyLong_AsVoidPtr(handle)) : pooled(0));
}

PyObject *positional(PyObject *args) {
  int device = 0;
  if (!PyArg_ParseTuple(args, "|i", &device))
    return NULL;
  if (device == 0)
    // CHECK: :[[@LINE-1]]:14: warning: an explicit 0 for argument 'device'
    Py_RETURN_NONE;
  cudaSetDevice(device);
  Py_RETURN_NONE;
}

PyObject *tests_truth(PyObject *args, PyObject *kwargs) {
  char *names[] = {"stream", NULL};
  PyObject *stream = Py_None;
  if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O", names, &stream))
    return NULL;
  if (PyObject_IsTrue(stream) == 1)
    // CHECK: :[[@LINE-1]]:7: warning: an explicit 0 for keyword 'stream' {{.*}} skips 'cudaStreamSynchronize'
    // CHECK: note: compare the object with None
    cudaStreamSynchronize(PyLong_AsVoidPtr(stream));
  Py_RETURN_NONE;
}
void tests_falsehood(PyObject *gpu) {
  cudaSetDevice(PyObject_Not(gpu) ? -1 : PyLong_AsLong(gpu));
  // CHECK: :[[@LINE-1]]:17: warning: {{.*}} it gets device -1
}
void tests_none(PyObject *stream) {
  if (stream && stream != Py_None)
    cudaStreamSynchronize(PyLong_AsVoidPtr(stream));
}
PyObject *raises(PyObject *object) {
  void *stream = PyLong_AsVoidPtr(object);
  if (!stream && PyErr_Occurred())
    return NULL;
  cudaStreamSynchronize(stream);
  Py_RETURN_NONE;
}
