// A wait inside a capture does not order the work that was enqueued before it began.
// RUN: %streamtidy %s -- %{driver} | %{reported}

#include <cuda.h>
void f(CUdeviceptr d, CUevent e, CUgraph *g) {
  CUstream a, b;
  cuStreamCreate(&a, CU_STREAM_NON_BLOCKING); cuStreamCreate(&b, CU_STREAM_NON_BLOCKING);
  cuMemsetD32Async(d, 1, 16, a);
  cuStreamBeginCapture(b, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  cuEventRecord(e, b); cuStreamWaitEvent(a, e, 0);
  cuEventRecord(e, a); cuStreamWaitEvent(b, e, 0);
  cuStreamEndCapture(b, g);
  cuMemsetD32Async(d, 2, 16, b);
}
