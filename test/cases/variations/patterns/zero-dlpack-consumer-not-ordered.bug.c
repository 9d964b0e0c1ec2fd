#include <Python.h>
#include <cuda_runtime.h>
#include <stdint.h>

typedef struct {
  PyObject_HEAD
  void *data;
  cudaEvent_t produced;
} Array;

PyObject *wrap_capsule(Array *self);

static int order_consumer(Array *self, long long consumer) {
  if (consumer <= 0) return 0;  // EXPECT: stream-zero-as-absent
  if (cudaStreamWaitEvent((cudaStream_t)(intptr_t)consumer, self->produced, 0) == cudaSuccess) return 0;
  PyErr_SetString(PyExc_BufferError, "cannot order the consumer");
  return -1;
}

PyObject *Array_export(Array *self, PyObject *args, PyObject *kw) {
  static char *keywords[] = {"stream", NULL};
  long long consumer = -1;
  if (!PyArg_ParseTupleAndKeywords(args, kw, "|$L", keywords, &consumer)) return NULL;
  if (order_consumer(self, consumer) < 0) return NULL;
  return wrap_capsule(self);
}
