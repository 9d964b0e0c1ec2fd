// HIP: CUDA's rules under other names, and where they differ.
// REQUIRES: hip
// RUN: %streamtidy %s -- %hip-flags | FileCheck %s --implicit-check-not=warning:
#include <hip/hip_runtime_api.h>

static hipStream_t newStream() {
  hipStream_t stream;
  hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  return stream;
}

void nothing_orders_two_streams(float *x) {
  hipMemsetAsync(x, 0, 64, newStream());
  hipMemsetAsync(x, 1, 64, newStream());
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void event_orders_two_streams(float *x, hipEvent_t done) {
  hipStream_t a = newStream(), b = newStream();
  hipMemsetAsync(x, 0, 64, a);
  hipEventRecord(done, a);
  hipStreamWaitEvent(b, done, 0);
  hipMemsetAsync(x, 1, 64, b);
}

void upload_from_pinned_memory_is_asynchronous(float *x) {
  float *host;
  hipHostMalloc(&host, 64);
  hipMemcpyAsync(x, host, 64, hipMemcpyHostToDevice, newStream());
  host[0] = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-host-access]
}

void upload_from_pageable_memory_is_synchronous(float *x) {
  const float host[16] = {};
  hipMemcpyAsync(x, host, 64, hipMemcpyHostToDevice, newStream());
  hipMemsetAsync(x, 1, 64, newStream());
}

void free_of_pool_memory_waits() {
  hipStream_t stream = newStream();
  void *block;
  hipMallocAsync(&block, 64, stream);
  hipMemsetAsync(block, 0, 64, stream);
  hipFree(block);
}

void wait_in_a_capture(hipGraph_t *graph) {
  hipStream_t stream = newStream();
  hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  hipStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-capture-violation]
  hipStreamEndCapture(stream, graph);
}

bool finding_names_the_hip_call(hipEvent_t *out, int *device) {
  hipEvent_t event;
  if (hipEventCreate(&event) != hipSuccess)
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-acquire-before-fallible-query]
    return false;
  if (hipGetDevice(device) != hipSuccess)
    return false;
  // CHECK: note: {{.*}}hipEventDestroy
  *out = event;
  return true;
}
