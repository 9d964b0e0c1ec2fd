// Whole diagnostics: where the warning stands, and the notes that explain it.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning: --implicit-check-not=note:

#include "Inputs/streams.cuh"
#include <stdexcept>

void event_recorded_on_wrong_stream(float *buf) {
  Streams s;
  cudaMemsetAsync(buf, 0, Bytes, s.a);
  cudaEventRecord(s.ready, s.c);
  cudaStreamWaitEvent(s.b, s.ready);
  fill<<<1, N, 0, s.b>>>(buf);
}
// CHECK: :[[@LINE-2]]:3: warning: 'buf' is written on stream 's.b' while a write on stream 's.a' may still be running [stream-unsynchronized-buffer-use]
// CHECK: :[[@LINE-6]]:3: note: the earlier write is enqueued on stream 's.a' here by 'cudaMemsetAsync'
// CHECK: :[[@LINE-5]]:3: note: this wait does not cover the write
// CHECK: :[[@LINE-7]]:3: note: its event was recorded here, not on stream 's.a'
// CHECK: :[[@LINE-6]]:3: note: record an event on stream 's.a' after that write, and make stream 's.b' wait for it first

void event_not_recorded_yet(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamWaitEvent(s.b, s.ready);
  fill<<<1, N, 0, s.b>>>(buf);
}
// CHECK: :[[@LINE-2]]:3: warning: 'buf' is written on stream 's.b' while a write on stream 's.a' may still be running [stream-unsynchronized-buffer-use]
// CHECK: :[[@LINE-5]]:3: note: the earlier write is enqueued on stream 's.a' here by kernel 'fill'
// CHECK: :[[@LINE-5]]:3: note: this wait does nothing, since its event has not been recorded yet
// CHECK: :[[@LINE-5]]:3: note: record an event on stream 's.a' after that write, and make stream 's.b' wait for it first

void default_stream_beside_parameter(float *buf, cudaStream_t stream) {
  cudaMemset(buf, 0, Bytes);
  fill<<<1, N, 0, stream>>>(buf);
}
// CHECK: :[[@LINE-2]]:3: warning: 'buf' is written on stream 'stream' while a write on the default stream may still be running [stream-unsynchronized-buffer-use]
// CHECK: :[[@LINE-4]]:3: note: the earlier write is enqueued on the default stream here by 'cudaMemset'
// CHECK: :[[@LINE-4]]:3: note: stream 'stream' may be non-blocking, and then it is not ordered with the default stream
// CHECK: :[[@LINE-5]]:3: note: record an event on the default stream after that write, and make stream 'stream' wait for it first

void hazard_from_earlier_iteration(float *buf, float *out, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    cudaStreamSynchronize(s.a);
    copy<<<1, N, 0, s.b>>>(out, buf);
  }
}
// CHECK: :[[@LINE-5]]:5: warning: 'buf' is written on stream 's.a' while a read on stream 's.b' may still be running [stream-unsynchronized-buffer-use]
// CHECK: :[[@LINE-4]]:5: note: the earlier read is enqueued on stream 's.b' here by kernel 'copy', in an earlier iteration
// CHECK: :[[@LINE-7]]:5: note: record an event on stream 's.b' after that read, and make stream 's.a' wait for it first

struct Scratch {
  ~Scratch() { cudaFreeAsync(data, stream); }
  float *data;
  cudaStream_t stream;
};
void destructor_frees(float *memory, cudaStream_t owner, cudaStream_t worker) {
  Scratch scratch{memory, owner};
  fill<<<1, N, 0, worker>>>(scratch.data);
}
// CHECK: :[[@LINE-1]]:1: warning: 'memory' is freed on stream 'owner' while a write on stream 'worker' may still be running [stream-unordered-free]
// CHECK: :[[@LINE-9]]:16: note: it is freed here by 'cudaFreeAsync'
// CHECK: :[[@LINE-4]]:3: note: the earlier write is enqueued on stream 'worker' here by kernel 'fill'
// CHECK: :[[@LINE-4]]:1: note: record an event on stream 'worker' after that write, and make stream 'owner' wait for it first

static void download(float *to, const float *from, cudaStream_t queue) {
  cudaMemcpyAsync(to, from, Bytes, ToHost, queue);
}
float host_waits_for_wrong_stream(const float *buf) {
  Streams s;
  float *host = pinnedFloats();
  download(host, buf, s.a);
  cudaStreamSynchronize(s.b);
  return host[0];
}
// CHECK: :[[@LINE-2]]:10: warning: 'host' is read by the host while a write on stream 's.a' may still be running [stream-unsynchronized-host-access]
// CHECK: :[[@LINE-5]]:3: note: through this call to 'download'
// CHECK: :[[@LINE-11]]:3: note: the earlier write is enqueued on stream 's.a' here by 'cudaMemcpyAsync'
// CHECK: :[[@LINE-6]]:3: note: this waits for other work, not for stream 's.a'
// CHECK: :[[@LINE-6]]:10: note: synchronize stream 's.a', or an event recorded after that write, first

static void drain(cudaStream_t stream) { cudaStreamSynchronize(stream); }
static void step(cudaStream_t stream) { drain(stream); }
void illegal_call_two_levels_down(cudaStream_t stream, cudaGraph_t *graph) {
  cudaStreamBeginCapture(stream, Global);
  step(stream);
  cudaStreamEndCapture(stream, graph);
}
// CHECK: :[[@LINE-3]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream, which invalidates the capture [stream-capture-violation]
// CHECK: :[[@LINE-7]]:41: note: through this call to 'drain'
// CHECK: :[[@LINE-9]]:42: note: 'cudaStreamSynchronize' is called here
// CHECK: :[[@LINE-7]]:3: note: the capture begins here
// CHECK: :[[@LINE-7]]:3: note: move it out of the capture, or skip it when 'cudaStreamIsCapturing' says so

cudaEvent_t exception_loses_event() {
  cudaEvent_t done;
  cudaEventCreate(&done);
  int device;
  if (cudaGetDevice(&device) != cudaSuccess)
    throw std::runtime_error("no device");
  return done;
}
// CHECK: :[[@LINE-6]]:3: warning: event 'done' leaks when 'cudaGetDevice' fails [stream-acquire-before-fallible-query]
// CHECK: :[[@LINE-5]]:7: note: 'cudaGetDevice' can fail here
// CHECK: :[[@LINE-5]]:5: note: this exception leaves it without an owner
// CHECK: :[[@LINE-9]]:3: note: run the fallible step first, give it an owner at once, or call 'cudaEventDestroy' on that path
