// How a capture begins, forks, joins and ends, and the guards that make a call safe.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"
#include <functional>
#include <stdexcept>

void begin_on_default_stream(cudaGraph_t *graph) {
  // CHECK: :[[@LINE+1]]:3: warning: a capture cannot begin on the default stream
  cudaStreamBeginCapture(0, Global);
  cudaStreamEndCapture(0, graph);
}
void begin_on_per_thread_stream(cudaGraph_t *graph) {
  cudaStreamBeginCapture(cudaStreamPerThread, Global);
  idle<<<1, N, 0, cudaStreamPerThread>>>();
  cudaStreamEndCapture(cudaStreamPerThread, graph);
}

void begin_twice(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamBeginCapture' is called on a stream that is
  cudaStreamBeginCapture(s.a, Global);
  cudaStreamEndCapture(s.a, graph);
}
void begin_again_after_end(cudaGraph_t *graphs, int count) {
  Streams s;
  for (int i = 0; i < count; ++i) {
    cudaStreamBeginCapture(s.a, Global);
    idle<<<1, N, 0, s.a>>>();
    cudaStreamEndCapture(s.a, graphs + i);
    cudaStreamSynchronize(s.a);
  }
}

void fork_not_joined(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  idle<<<1, N, 0, s.b>>>();
  // CHECK: :[[@LINE+1]]:3: warning: the capture of stream 's.a' ends while work on stream 's.b'
  cudaStreamEndCapture(s.a, graph);
}
void work_after_join(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  s.order(s.b, s.a);
  idle<<<1, N, 0, s.b>>>();
  // CHECK: :[[@LINE+1]]:3: warning: the capture of stream 's.a' ends while work on stream 's.b'
  cudaStreamEndCapture(s.a, graph);
}
void fork_joined(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  idle<<<1, N, 0, s.b>>>();
  s.order(s.b, s.a);
  cudaStreamEndCapture(s.a, graph);
}
void fork_joined_through_another(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  idle<<<1, N, 0, s.b>>>();
  s.order(s.b, s.c);
  s.order(s.c, s.a);
  cudaStreamEndCapture(s.a, graph);
}
void fork_without_work(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  cudaStreamEndCapture(s.a, graph);
}

void forks_joined_in_second_loop(cudaGraph_t *graph, cudaStream_t *lanes, int count) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  for (int i = 0; i < count; ++i) {
    s.order(s.a, lanes[i]);
    idle<<<1, N, 0, lanes[i]>>>();
  }
  for (int i = 0; i < count; ++i)
    s.order(lanes[i], s.a);
  cudaStreamEndCapture(s.a, graph);
}

void end_on_fork(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: the capture of stream 's.a' is ended on another stream
  cudaStreamEndCapture(s.b, graph);
}
void fork_is_capturing_too(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Relaxed);
  s.order(s.a, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream
  cudaStreamSynchronize(s.b);
  cudaStreamEndCapture(s.a, graph);
}

void branches_of_graph_race(cudaGraph_t *graph, float *buf) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
  s.order(s.b, s.a);
  cudaStreamEndCapture(s.a, graph);
}

void event_recorded_again_after_capture(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  cudaEventRecord(s.done, s.a);
  cudaStreamEndCapture(s.a, graph);
  cudaEventRecord(s.done, s.a);
  cudaEventSynchronize(s.done);
}
void external_event_used_after_capture(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  cudaEventRecordWithFlags(s.done, s.a, cudaEventRecordExternal);
  cudaStreamEndCapture(s.a, graph);
  cudaEventSynchronize(s.done);
}

bool return_skips_end(cudaGraph_t *graph, cudaStream_t stream, float *buf) {
  cudaStreamBeginCapture(stream, Global);
  if (cudaMemsetAsync(buf, 0, Bytes, stream) != cudaSuccess)
    // CHECK: :[[@LINE+1]]:5: warning: the function is left while
    return false;
  return cudaStreamEndCapture(stream, graph) == cudaSuccess;
}
bool failed_begin_needs_no_end(cudaGraph_t *graph, cudaStream_t stream) {
  if (cudaStreamBeginCapture(stream, Global) != cudaSuccess)
    return false;
  idle<<<1, N, 0, stream>>>();
  return cudaStreamEndCapture(stream, graph) == cudaSuccess;
}
void caller_ends_the_capture(cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  idle<<<1, N, 0, stream>>>();
}
void failed_end_still_ends(cudaGraph_t *graph, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  if (cudaStreamEndCapture(stream, graph) != cudaSuccess)
    cudaStreamSynchronize(stream);
}

static void enqueue(cudaStream_t stream, int count) {
  if (count < 0)
    throw std::invalid_argument("count");
  idle<<<1, N, 0, stream>>>();
}
void throw_skips_end(cudaGraph_t *graph, cudaStream_t stream, int count) {
  cudaStreamBeginCapture(stream, Global);
  // CHECK: :[[@LINE+1]]:3: warning: the function is left while
  enqueue(stream, count);
  cudaStreamEndCapture(stream, graph);
}
void handler_ends_capture(cudaGraph_t *graph, cudaStream_t stream, int count) {
  cudaStreamBeginCapture(stream, Global);
  try {
    enqueue(stream, count);
  } catch (...) {
    cudaStreamEndCapture(stream, graph);
    throw;
  }
  cudaStreamEndCapture(stream, graph);
}

struct Tensor {
  float *data;
  bool onHost;
};
static void transfer(Tensor to, Tensor from, cudaStream_t stream) {
  cudaMemcpyAsync(to.data, from.data, Bytes, cudaMemcpyDefault, stream);
  if (to.onHost)
    cudaStreamSynchronize(stream);
}
static void runLayer(Tensor out, Tensor in, cudaStream_t stream) { transfer(out, in, stream); }
static void record(cudaGraph_t *graph, cudaStream_t stream, const std::function<void()> &body) {
  cudaStreamBeginCapture(stream, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream
  body();
  cudaStreamEndCapture(stream, graph);
}
void deep_branch_synchronizes(cudaGraph_t *graph, Tensor out, Tensor in, cudaStream_t stream) {
  record(graph, stream, [&] { runLayer(out, in, stream); });
}
void deep_branch_is_not_taken(cudaGraph_t *graph, float *out, Tensor in, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  runLayer({out, false}, in, stream);
  cudaStreamEndCapture(stream, graph);
}

static void finish(cudaStream_t stream) {
  cudaStreamCaptureStatus status;
  cudaStreamGetCaptureInfo(stream, &status);
  if (status != cudaStreamCaptureStatusActive)
    cudaStreamSynchronize(stream);
}
void query_asks_about_other_stream(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called while
  finish(s.b);
  cudaStreamEndCapture(s.a, graph);
}
void query_guards_call(cudaGraph_t *graph) {
  Streams s;
  cudaStreamBeginCapture(s.a, Global);
  finish(s.a);
  cudaStreamEndCapture(s.a, graph);
}

bool isCapturing(cudaStream_t stream);
void unseen_query_guards_call(cudaGraph_t *graph, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  if (!isCapturing(stream))
    cudaStreamSynchronize(stream);
  cudaStreamEndCapture(stream, graph);
}

void same_flag_begins_and_guards(cudaGraph_t *graph, cudaStream_t stream, bool useGraph) {
  if (useGraph)
    cudaStreamBeginCapture(stream, Global);
  idle<<<1, N, 0, stream>>>();
  if (!useGraph)
    cudaStreamSynchronize(stream);
  if (useGraph)
    cudaStreamEndCapture(stream, graph);
}

struct Session {
  void step() {
    idle<<<1, N, 0, stream>>>();
    if (!capturing)
      cudaStreamSynchronize(stream);
  }
  cudaStream_t stream;
  bool capturing;
};
void flag_is_set_too_late(cudaGraph_t *graph, Session &session) {
  session.capturing = false;
  cudaStreamBeginCapture(session.stream, Global);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream
  session.step();
  session.capturing = true;
  cudaStreamEndCapture(session.stream, graph);
}
void flag_is_set_in_time(cudaGraph_t *graph, Session &session) {
  session.capturing = true;
  cudaStreamBeginCapture(session.stream, Global);
  session.step();
  cudaStreamEndCapture(session.stream, graph);
}

struct Relax {
  Relax() { cudaThreadExchangeStreamCaptureMode(&mode); }
  ~Relax() { cudaThreadExchangeStreamCaptureMode(&mode); }
  cudaStreamCaptureMode mode = Relaxed;
};
void thread_is_no_longer_relaxed(cudaGraph_t *graph, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  {
    Relax relax;
  }
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMalloc' is called while
  deviceFloats();
  cudaStreamEndCapture(stream, graph);
}
void thread_is_relaxed(cudaGraph_t *graph, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  {
    Relax relax;
    deviceFloats();
  }
  cudaStreamEndCapture(stream, graph);
}

void mode_is_unknown(cudaGraph_t *graph, cudaStream_t stream, cudaStreamCaptureMode mode) {
  cudaStreamBeginCapture(stream, mode);
  deviceFloats();
  cudaStreamEndCapture(stream, graph);
}

struct Lazy {
  float *get() {
    if (!data)
      data = deviceFloats();
    return data;
  }
  float *data = nullptr;
};
void first_use_allocates(cudaGraph_t *graph, cudaStream_t stream) {
  Lazy scratch;
  cudaStreamBeginCapture(stream, Global);
  // CHECK: :[[@LINE+1]]:16: warning: 'cudaMalloc' is called while
  float *buf = scratch.get();
  fill<<<1, N, 0, stream>>>(buf);
  cudaStreamEndCapture(stream, graph);
}
void warm_up_allocates(cudaGraph_t *graph, cudaStream_t stream, Lazy &scratch) {
  scratch.get();
  cudaStreamBeginCapture(stream, Global);
  fill<<<1, N, 0, stream>>>(scratch.get());
  cudaStreamEndCapture(stream, graph);
}

void captured_on_second_iteration(cudaStream_t stream, int steps) {
  cudaGraph_t graph;
  cudaGraphExec_t exec = nullptr;
  for (int i = 0; i < steps; ++i) {
    if (i == 1)
      cudaStreamBeginCapture(stream, Global);
    if (i <= 1)
      idle<<<1, N, 0, stream>>>();
    if (i == 1) {
      cudaStreamEndCapture(stream, &graph);
      cudaGraphInstantiate(&exec, graph);
    }
    if (exec)
      cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
  }
}

void endCapture(cudaStream_t stream);
void unseen_callee_may_end_capture(cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  idle<<<1, N, 0, stream>>>();
  endCapture(stream);
  cudaStreamSynchronize(stream);
}

void enqueueModel(cudaStream_t stream);
void unseen_work_then_synchronize(cudaGraph_t *graph, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, Global);
  enqueueModel(stream);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaStreamSynchronize' is called on a capturing stream
  cudaStreamSynchronize(stream);
  cudaStreamEndCapture(stream, graph);
}

// A captured record does not run, so the event still stands for the copy before the capture.
static void download(const Streams &s, float *host, const float *device, unsigned flags) {
  cudaMemcpyAsync(host, device, Bytes, ToHost, s.a);
  cudaEventRecordWithFlags(s.done, s.a, flags);
}
static void captureDownload(const Streams &s, float *host, const float *device) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(s.a, ThreadLocal);
  download(s, host, device, cudaEventRecordExternal);
  cudaStreamEndCapture(s.a, &graph);
}
float runs_then_captures(const float *device) {
  Streams s;
  float *host = pinnedFloats();
  download(s, host, device, 0);
  captureDownload(s, host, device);
  cudaEventSynchronize(s.done);
  return host[0];
}
float records_only_in_the_capture(const float *device) {
  Streams s;
  float *host = pinnedFloats();
  cudaMemcpyAsync(host, device, Bytes, ToHost, s.a);
  captureDownload(s, host, device);
  cudaEventSynchronize(s.done);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: 'host' is read by the host
  return host[0];
}

// After an exception, a destructor ends the capture only to discard it.
struct Recording {
  explicit Recording(cudaStream_t stream) : stream(stream) { cudaStreamBeginCapture(stream, Global); }
  ~Recording() {
    cudaGraph_t graph;
    cudaStreamEndCapture(stream, &graph);
  }
  cudaStream_t stream;
};
void throws_before_the_join(float *buf, int size) {
  Streams s;
  const Recording recording(s.a);
  s.order(s.a, s.b);
  fill<<<1, N, 0, s.b>>>(buf);
  if (size < 0)
    throw size;
  s.order(s.b, s.a);
}
