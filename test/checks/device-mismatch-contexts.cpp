// In the driver API, events and streams belong to the context that was current when they were made.
//
// RUN: %streamtidy --checks=-*,stream-device-mismatch %s | FileCheck %s --implicit-check-not=warning:

#include <cuda.h>

static CUcontext primary(int device) {
  CUcontext context;
  cuDevicePrimaryCtxRetain(&context, device);
  return context;
}
static CUstream streamIn(CUcontext context) {
  CUstream stream;
  cuCtxSetCurrent(context);
  cuStreamCreate(&stream, 0);
  return stream;
}
static CUevent eventIn(CUcontext context) {
  CUevent event;
  cuCtxSetCurrent(context);
  cuEventCreate(&event, 0);
  return event;
}

void record_across_contexts() {
  const CUstream stream = streamIn(primary(0));
  const CUevent event = eventIn(primary(1));
  // CHECK: :[[@LINE+1]]:3: warning: event 'event' is recorded on stream 'stream', which belongs to another context [stream-device-mismatch]
  cuEventRecord(event, stream);
}
void one_context_retained_twice(int device) {
  const CUstream stream = streamIn(primary(device));
  cuEventRecord(eventIn(primary(device)), stream);
}
void wait_across_contexts() {
  const CUcontext second = primary(1);
  const CUevent event = eventIn(second);
  cuEventRecord(event, streamIn(second));
  cuStreamWaitEvent(streamIn(primary(0)), event, 0);
}

void context_of_the_waiting_stream() {
  const CUstream earlier = streamIn(primary(0)), later = streamIn(primary(1));
  CUcontext context;
  cuStreamGetCtx(later, &context);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} which belongs to another context
  cuEventRecord(eventIn(context), earlier);
}
void context_of_the_awaited_stream() {
  const CUstream earlier = streamIn(primary(0)), later = streamIn(primary(1));
  CUcontext context;
  cuStreamGetCtx(earlier, &context);
  cuEventRecord(eventIn(context), earlier);
}

void enterFirstContext();
void switch_out_of_view() {
  const CUstream stream = streamIn(primary(0));
  cuCtxSetCurrent(primary(1));
  enterFirstContext();
  CUevent event;
  cuEventCreate(&event, 0);
  cuEventRecord(event, stream);
}
void context_is_popped() {
  const CUstream stream = streamIn(primary(0));
  cuCtxPushCurrent(primary(1));
  CUcontext popped;
  cuCtxPopCurrent(&popped);
  CUevent event;
  cuEventCreate(&event, 0);
  cuEventRecord(event, stream);
}
