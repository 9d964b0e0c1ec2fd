// Which calls each capture mode allows: the table of the check's page.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"

struct Capture {
  Capture(cudaStream_t stream, cudaStreamCaptureMode mode) : stream(stream) {
    cudaStreamBeginCapture(stream, mode);
  }
  ~Capture() {
    cudaGraph_t graph;
    cudaStreamEndCapture(stream, &graph);
  }
  cudaStream_t stream;
};

// Not even relaxed mode allows these.
void synchronize_capturing_stream() {
  Streams s;
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream
  cudaStreamSynchronize(s.a);
}
void query_capturing_stream() {
  Streams s;
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamQuery' is called on a capturing stream
  cudaStreamQuery(s.a);
}
void synchronize_device() {
  Streams s;
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaDeviceSynchronize' waits for the whole device while
  cudaDeviceSynchronize();
}
void add_callback() {
  Streams s;
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamAddCallback' is called on a capturing stream
  cudaStreamAddCallback(s.a, nullptr, nullptr, 0);
}
void launch_graph(cudaGraphExec_t exec) {
  Streams s;
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaGraphLaunch' is called on a capturing stream
  cudaGraphLaunch(exec, s.a);
}
void synchronize_captured_event() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaEventRecord(s.ready, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventSynchronize' is called on a captured event
  cudaEventSynchronize(s.ready);
}
void query_captured_event() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaEventRecord(s.ready, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventQuery' is called on a captured event
  cudaEventQuery(s.ready);
}

void synchronize_other_stream() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called while
  cudaStreamSynchronize(s.b);
}
void synchronize_other_stream_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaStreamSynchronize(s.b);
}

void query_other_stream() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamQuery' is called while
  cudaStreamQuery(s.b);
}
void query_other_stream_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaStreamQuery(s.b);
}

void synchronize_other_event() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventSynchronize' is called while
  cudaEventSynchronize(s.done);
}
void synchronize_other_event_relaxed() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Relaxed);
  cudaEventSynchronize(s.done);
}

void query_other_event() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventQuery' is called while
  cudaEventQuery(s.done);
}
void query_other_event_relaxed() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Relaxed);
  cudaEventQuery(s.done);
}

void allocate() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMalloc' is called while
  deviceFloats();
}
void allocate_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  deviceFloats();
}

void allocate_managed() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMallocManaged' is called while
  managedFloats();
}
void allocate_managed_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  managedFloats();
}

void allocate_pinned() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMallocHost' is called while
  pinnedFloats();
}
void allocate_pinned_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  pinnedFloats();
}

void free_null() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaFree' is called while
  cudaFree(nullptr);
}
void free_null_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaFree(nullptr);
}

void free_pinned(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaFreeHost' is called while
  cudaFreeHost(buf);
}
void free_pinned_relaxed(float *buf) {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaFreeHost(buf);
}

void register_memory(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaHostRegister' is called while
  cudaHostRegister(buf, Bytes, 0);
}
void register_memory_relaxed(float *buf) {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaHostRegister(buf, Bytes, 0);
}

void unregister_memory(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaHostUnregister' is called while
  cudaHostUnregister(buf);
}
void unregister_memory_relaxed(float *buf) {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaHostUnregister(buf);
}

void allocate_on_other_stream() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMallocAsync' is called while
  poolFloats(s.b);
}
void allocate_on_other_stream_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  poolFloats(s.b);
}

void free_on_other_stream(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaFreeAsync' is called while
  cudaFreeAsync(buf, s.b);
}
void free_on_other_stream_relaxed(float *buf) {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaFreeAsync(buf, s.b);
}

void synchronize_legacy_stream() {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called while
  cudaStreamSynchronize(0);
}
void synchronize_legacy_stream_relaxed() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaStreamSynchronize(0);
}

void thread_local_mode_is_as_strict() {
  Streams s;
  Capture capture(s.a, ThreadLocal);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMalloc' is called while
  deviceFloats();
}

void free_memory_from_outside() {
  Streams s;
  float *buf = poolFloats(s.a);
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaFreeAsync' fails while
  cudaFreeAsync(buf, s.a);
}
void free_memory_of_the_graph() {
  Streams s;
  Capture capture(s.a, Global);
  cudaFreeAsync(poolFloats(s.a), s.a);
}

void blocking_capture_and_legacy_launch() {
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'idle' uses the default stream while
  idle<<<1, 1>>>();
}
void blocking_capture_and_legacy_record() {
  Streams s;
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventRecord' uses the default stream while
  cudaEventRecord(s.done, 0);
}
void blocking_capture_and_legacy_synchronize() {
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' uses the default stream while
  cudaStreamSynchronize(0);
}
void blocking_capture_and_legacy_query() {
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamQuery' uses the default stream while
  cudaStreamQuery(0);
}
void blocking_capture_and_legacy_copy(float *buf) {
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' uses the default stream while
  cudaMemcpy(buf, buf + N, Bytes, OnDevice);
}
void blocking_capture_and_legacy_memset(float *buf) {
  Capture capture(blockingStream(), Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemset' uses the default stream while
  cudaMemset(buf, 0, Bytes);
}
void non_blocking_capture_and_legacy_work(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  idle<<<1, 1>>>();
  cudaEventRecord(s.done, 0);
  cudaMemset(buf, 0, Bytes);
}

void legacy_work_on_buffer_of_graph(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemset' uses 'buf' on the default stream while
  cudaMemset(buf, 0, Bytes);
}
void legacy_work_before_graph_uses_buffer(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemset' uses 'buf' on the default stream while
  cudaMemset(buf, 0, Bytes);
  fill<<<1, N, 0, s.a>>>(buf);
}

void legacy_stream_waits_for_captured_event() {
  Streams s;
  Capture capture(s.a, Relaxed);
  cudaEventRecord(s.ready, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamWaitEvent' uses the default stream while
  cudaStreamWaitEvent(0, s.ready);
}

void wait_for_outside_event() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Relaxed);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamWaitEvent' makes a capturing stream wait for an
  cudaStreamWaitEvent(s.a, s.done);
}
void wait_for_outside_event_as_external() {
  Streams s;
  cudaEventRecord(s.done, s.b);
  Capture capture(s.a, Global);
  cudaStreamWaitEvent(s.a, s.done, cudaEventWaitExternal);
}
void wait_for_unrecorded_event() {
  Streams s;
  Capture capture(s.a, Global);
  cudaStreamWaitEvent(s.a, s.done);
}

void wait_for_event_of_other_capture() {
  Streams s;
  Capture capture(s.a, Relaxed);
  Capture other(s.b, Relaxed);
  cudaEventRecord(s.done, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamWaitEvent' makes a capturing stream wait for an
  cudaStreamWaitEvent(s.a, s.done);
}
void two_independent_captures() {
  Streams s;
  Capture capture(s.a, Global);
  Capture other(s.b, Global);
  idle<<<1, N, 0, s.a>>>();
  idle<<<1, N, 0, s.b>>>();
}

void create_and_destroy_handles() {
  Streams s;
  Capture capture(s.a, Global);
  Streams more;
  cudaEventDestroy(more.done);
  cudaStreamDestroy(more.a);
}
void launch_on_other_stream() {
  Streams s;
  Capture capture(s.a, Global);
  idle<<<1, N, 0, s.b>>>();
}
void launch_host_function() {
  Streams s;
  Capture capture(s.a, Global);
  cudaLaunchHostFunc(s.a, [](void *) {}, nullptr);
}
void copy_pageable_memory(float *buf) {
  Streams s;
  Capture capture(s.a, Global);
  static float host[N];
  cudaMemcpyAsync(buf, host, Bytes, ToDevice, s.a);
}

// An event of a capture stays unusable after the end.
static void recordInCapture(const Streams &s, unsigned flags = 0) {
  Capture capture(s.a, Global);
  cudaEventRecordWithFlags(s.done, s.a, flags);
}
void wait_for_event_of_ended_capture() {
  Streams s;
  recordInCapture(s);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventSynchronize' fails, because its event was last recorded in a capture that has ended
  cudaEventSynchronize(s.done);
  cudaEventQuery(s.done);
}
void stream_waits_for_event_of_ended_capture() {
  Streams s;
  recordInCapture(s);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamWaitEvent' fails, because
  cudaStreamWaitEvent(s.b, s.done);
}
void time_event_of_ended_capture(float *milliseconds) {
  Streams s;
  cudaEventRecord(s.ready, s.a);
  recordInCapture(s);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaEventElapsedTime' fails, because
  cudaEventElapsedTime(milliseconds, s.ready, s.done);
}
void event_is_recorded_again() {
  Streams s;
  recordInCapture(s);
  cudaEventRecord(s.done, s.a);
  cudaEventSynchronize(s.done);
}
void graph_records_the_event() {
  Streams s;
  recordInCapture(s, cudaEventRecordExternal);
  cudaEventSynchronize(s.done);
}
void recordElsewhere();
void unseen_code_may_record_the_event(const Streams &s) {
  recordInCapture(s);
  recordElsewhere();
  cudaEventSynchronize(s.done);
}
