// What orders two streams: events, host waits and queries.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"

void two_streams_write(float *buf) {
  Streams s;
  cudaMemsetAsync(buf, 0, Bytes, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void one_stream_runs_in_order(float *buf) {
  Streams s;
  cudaMemsetAsync(buf, 0, Bytes, s.a);
  fill<<<1, N, 0, s.a>>>(buf);
}

void two_blocking_streams_write(float *buf) {
  cudaStream_t a = blockingStream(), b = blockingStream();
  fill<<<1, N, 0, a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b'
  fill<<<1, N, 0, b>>>(buf);
}

void read_after_write(float *buf, float *out) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on stream 's.b'
  copy<<<1, N, 0, s.b>>>(out, buf);
}
void write_after_read(float *buf, float *out) {
  Streams s;
  copy<<<1, N, 0, s.a>>>(out, buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void both_read(float *buf, float *left, float *right) {
  Streams s;
  copy<<<1, N, 0, s.a>>>(left, buf);
  copy<<<1, N, 0, s.b>>>(right, buf);
}

void record_then_wait(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  cudaStreamWaitEvent(s.b, s.ready);
  fill<<<1, N, 0, s.b>>>(buf);
}
void record_before_producer(float *buf) {
  Streams s;
  cudaEventRecord(s.ready, s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamWaitEvent(s.b, s.ready);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_before_record(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamWaitEvent(s.b, s.ready);
  cudaEventRecord(s.ready, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_after_consumer(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
  cudaStreamWaitEvent(s.b, s.ready);
}
void wait_in_wrong_direction(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  s.order(s.b, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}

void new_record_replaces_snapshot(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  cudaEventRecord(s.ready, s.c);
  cudaStreamWaitEvent(s.b, s.ready);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_keeps_its_snapshot(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  cudaStreamWaitEvent(s.b, s.ready);
  cudaEventRecord(s.ready, s.c);
  fill<<<1, N, 0, s.b>>>(buf);
}

void chain_built_backwards(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  s.order(s.b, s.c);
  s.order(s.a, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.c'
  fill<<<1, N, 0, s.c>>>(buf);
}
void edges_chain(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  s.order(s.a, s.b);
  s.order(s.b, s.c);
  fill<<<1, N, 0, s.c>>>(buf);
}

void host_waits_for_other_stream(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamSynchronize(s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void host_waits_for_stream(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamSynchronize(s.a);
  fill<<<1, N, 0, s.b>>>(buf);
}
void host_waits_for_device(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaDeviceSynchronize();
  fill<<<1, N, 0, s.b>>>(buf);
}
void host_waits_for_stream_that_waited(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  s.order(s.a, s.c);
  cudaStreamSynchronize(s.c);
  fill<<<1, N, 0, s.b>>>(buf);
}

void host_waits_for_early_event(float *buf) {
  Streams s;
  cudaEventRecord(s.ready, s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventSynchronize(s.ready);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void host_waits_for_event(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecordWithFlags(s.ready, s.a, cudaEventRecordDefault);
  cudaEventSynchronize(s.ready);
  fill<<<1, N, 0, s.b>>>(buf);
}

void query_ignored(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamQuery(s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void query_said_not_ready(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (cudaStreamQuery(s.a) == cudaErrorNotReady)
    // CHECK: :[[@LINE+1]]:5: {{warning}}: 'buf' is written on stream 's.b'
    fill<<<1, N, 0, s.b>>>(buf);
}
void query_succeeded(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (cudaStreamQuery(s.a) == cudaSuccess)
    fill<<<1, N, 0, s.b>>>(buf);
}
void event_polled(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  while (cudaEventQuery(s.ready) == cudaErrorNotReady) {
  }
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_only_if_not_ready(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  if (cudaEventQuery(s.ready) != cudaSuccess)
    cudaStreamWaitEvent(s.b, s.ready);
  fill<<<1, N, 0, s.b>>>(buf);
}

void destroy_does_not_wait(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamDestroy(s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void edge_outlives_event_and_stream(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  s.order(s.a, s.b);
  cudaEventDestroy(s.ready);
  cudaStreamDestroy(s.a);
  fill<<<1, N, 0, s.b>>>(buf);
}

void wait_on_one_branch(float *buf, bool careful) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (careful)
    s.order(s.a, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_and_use_share_a_condition(float *buf, int mode) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (mode > 1)
    s.order(s.a, s.b);
  idle<<<1, N, 0, s.c>>>();
  if (mode == 2)
    fill<<<1, N, 0, s.b>>>(buf);
}

void failed_wait_is_not_a_cause(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (cudaEventRecord(s.ready, s.a) != cudaSuccess ||
      cudaStreamWaitEvent(s.b, s.ready) != cudaSuccess)
    cudaGetLastError();
  fill<<<1, N, 0, s.b>>>(buf);
}

void failed_synchronize_still_orders(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (cudaStreamSynchronize(s.a) != cudaSuccess)
    fill<<<1, N, 0, s.b>>>(buf);
}
void failed_call_enqueues_nothing(float *buf) {
  Streams s;
  if (cudaMemsetAsync(buf, 0, Bytes, s.a) != cudaSuccess)
    fill<<<1, N, 0, s.b>>>(buf);
}

void switch_forgets_one_case(float *buf, int how) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  switch (how) {
  case 0:
    cudaStreamSynchronize(s.a);
    break;
  case 1:
    break;
  default:
    s.order(s.a, s.b);
  }
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void switch_covers_every_case(float *buf, int how) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  switch (how) {
  case 0:
    cudaStreamSynchronize(s.a);
    break;
  case 1:
    idle<<<1, N, 0, s.a>>>();
    [[fallthrough]];
  default:
    s.order(s.a, s.b);
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

enum class Wait { Host, Device };
void switch_over_all_enumerators(float *buf, Wait how) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  switch (how) {
  case Wait::Host:
    cudaStreamSynchronize(s.a);
    break;
  case Wait::Device:
    s.order(s.a, s.b);
    break;
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

static void notify(void *) {}
void host_function_orders_nothing_else(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaLaunchHostFunc(s.a, notify, nullptr);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}

void priorities_do_not_order(float *buf) {
  cudaStream_t high, low;
  cudaStreamCreateWithPriority(&high, cudaStreamNonBlocking, -1);
  cudaStreamCreateWithPriority(&low, cudaStreamNonBlocking, 0);
  fill<<<1, N, 0, high>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'low'
  fill<<<1, N, 0, low>>>(buf);
}

static cudaGraphExec_t captureFill(float *buf, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, Global);
  fill<<<1, N, 0, stream>>>(buf);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph);
  return exec;
}
void graph_runs_in_its_launch_stream(float *buf) {
  Streams s;
  cudaGraphLaunch(captureFill(buf, s.a), s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.a'
  fill<<<1, N, 0, s.a>>>(buf);
}
void graph_overtakes_earlier_work(float *buf) {
  Streams s;
  cudaGraphExec_t exec = captureFill(buf, s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written on stream 's.b'
  cudaGraphLaunch(exec, s.b);
}
void graph_and_consumer_share_a_stream(float *buf) {
  Streams s;
  cudaGraphLaunch(captureFill(buf, s.a), s.b);
  fill<<<1, N, 0, s.b>>>(buf);
}
void captured_work_has_not_run(float *buf) {
  Streams s;
  captureFill(buf, s.a);
  fill<<<1, N, 0, s.b>>>(buf);
}
void launches_of_one_graph_are_serial(float *buf) {
  Streams s;
  cudaGraphExec_t exec = captureFill(buf, s.a);
  cudaGraphLaunch(exec, s.a);
  cudaGraphLaunch(exec, s.b);
}

void device_synchronize_covers_one_device(float *buf) {
  cudaSetDevice(0);
  cudaStream_t first = blockingStream();
  fill<<<1, N, 0, first>>>(buf);
  cudaSetDevice(1);
  cudaStream_t second = blockingStream();
  cudaDeviceSynchronize();
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'second'
  fill<<<1, N, 0, second>>>(buf);
}
void device_synchronized_before_switch(float *buf) {
  cudaSetDevice(0);
  cudaStream_t first = blockingStream();
  fill<<<1, N, 0, first>>>(buf);
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  fill<<<1, N, 0, blockingStream()>>>(buf);
}

void each_device_has_a_default_stream(float *buf) {
  cudaSetDevice(0);
  fill<<<1, N>>>(buf);
  cudaSetDevice(1);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on the default stream
  fill<<<1, N>>>(buf);
}
void event_crosses_devices(float *buf, cudaEvent_t event) {
  cudaSetDevice(0);
  fill<<<1, N>>>(buf);
  cudaEventRecord(event);
  cudaSetDevice(1);
  cudaStreamWaitEvent(0, event);
  fill<<<1, N>>>(buf);
}
void device_restored(float *buf, int other) {
  int device;
  cudaGetDevice(&device);
  fill<<<1, N>>>(buf);
  cudaSetDevice(other);
  idle<<<1, 1>>>();
  cudaSetDevice(device);
  fill<<<1, N>>>(buf);
}
