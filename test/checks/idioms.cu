// Correct idioms of real projects, rebuilt. Where one step is essential, a twin leaves it out.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <utility>
#include <vector>

void chunks_copied_back_on_shifted_streams(float *buf, float *host, cudaStream_t *streams,
                                           int count, int n) {
  for (int i = 0; i < count; ++i)
    fillN<<<n / count, 1, 0, streams[i]>>>(buf + i * n / count, n / count);
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is read on stream 'streams[(i + 1) % count]'
    cudaMemcpyAsync(host + i * n / count, buf + i * n / count, n * sizeof(float) / count, ToHost,
                    streams[(i + 1) % count]);
}
void chunks_copied_back_in_second_loop(float *buf, float *host, cudaStream_t *streams, int count,
                                       int n) {
  for (int i = 0; i < count; ++i)
    fillN<<<n / count, 1, 0, streams[i]>>>(buf + i * n / count, n / count);
  for (int i = 0; i < count; ++i)
    cudaMemcpyAsync(host + i * n / count, buf + i * n / count, n * sizeof(float) / count, ToHost,
                    streams[i]);
}

static cudaStream_t *makeStreams(int count, unsigned flags) {
  auto *streams = (cudaStream_t *)std::malloc(count * sizeof(cudaStream_t));
  for (int i = 0; i < count; ++i)
    cudaStreamCreateWithFlags(&streams[i], flags);
  return streams;
}
void reduction_after_non_blocking_streams(float *parts, float *sum, int count) {
  cudaStream_t *streams = makeStreams(count, cudaStreamNonBlocking);
  for (int i = 0; i < count; ++i)
    fill<<<1, 1, 0, streams[i]>>>(parts + i);
  // CHECK: :[[@LINE+1]]:3: warning: 'parts' is read on the default stream
  copy<<<1, count>>>(sum, parts);
}
void reduction_on_default_stream(float *parts, float *sum, int count) {
  cudaStream_t *streams = makeStreams(count, cudaStreamDefault);
  for (int i = 0; i < count; ++i)
    fill<<<1, 1, 0, streams[i]>>>(parts + i);
  copy<<<1, count>>>(sum, parts);
}
float event_on_default_stream_joins_all(float *buf, cudaEvent_t stop, int count) {
  cudaStream_t *streams = makeStreams(count, cudaStreamDefault);
  float *host = pinnedFloats(count * N);
  for (int i = 0; i < count; ++i)
    cudaMemcpyAsync(host + i * N, buf + i * N, Bytes, ToHost, streams[i]);
  cudaEventRecord(stop, 0);
  cudaEventSynchronize(stop);
  return host[0];
}

struct Slot {
  float *in, *out, *hostIn, *hostOut;
  cudaStream_t stream;
  cudaEvent_t finished;
};
void round_robin_slots(Slot slots[4], int rounds) {
  int current = 0;
  for (int i = 0; i < rounds; ++i) {
    const int next = (current + 1) % 4;
    Slot &now = slots[current], &soon = slots[next];
    cudaEventSynchronize(soon.finished);
    copy<<<1, N, 0, now.stream>>>(now.out, now.in);
    cudaMemcpyAsync(soon.in, soon.hostIn, Bytes, ToDevice, soon.stream);
    cudaMemcpyAsync(now.hostOut, now.out, Bytes, ToHost, now.stream);
    cudaEventRecord(now.finished, now.stream);
    current = next;
  }
}

void halves_not_swapped(FILE *file, const float *buf, size_t chunks, cudaStream_t stream) {
  float *filling = pinnedFloats(2 * N), *draining = filling + N;
  for (size_t i = 0; i < chunks; ++i) {
    cudaMemcpyAsync(filling, buf + i * N, Bytes, ToHost, stream);
    draining = filling;
    // CHECK: :[[@LINE+1]]:5: warning: {{.*}} is read by the host
    std::fwrite(draining, 1, Bytes, file);
    cudaStreamSynchronize(stream);
  }
}
void halves_swapped(FILE *file, const float *buf, size_t chunks, cudaStream_t stream) {
  float *filling = pinnedFloats(2 * N), *draining = filling + N;
  for (size_t i = 0; i < chunks; ++i) {
    cudaMemcpyAsync(filling, buf + i * N, Bytes, ToHost, stream);
    if (i > 0)
      std::fwrite(draining, 1, Bytes, file);
    cudaStreamSynchronize(stream);
    std::swap(filling, draining);
  }
}

struct Plan {
  float *device, *host;
  cudaStream_t stream;
};
static void issue(Plan *plans, int count) {
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(i);
    plans[i] = {deviceFloats(), pinnedFloats(), blockingStream()};
  }
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(i);
    fill<<<1, N, 0, plans[i].stream>>>(plans[i].device);
    cudaMemcpyAsync(plans[i].host, plans[i].device, Bytes, ToHost, plans[i].stream);
  }
}
float issue_loop_without_wait(int count) {
  Plan plans[32];
  float sum = 0;
  issue(plans, count);
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:12: warning: 'plans[i].host' is read by the host
    sum += plans[i].host[0];
  return sum;
}
float issue_loop_then_wait_loop(int count) {
  Plan plans[32];
  float sum = 0;
  issue(plans, count);
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(i);
    cudaStreamSynchronize(plans[i].stream);
    sum += plans[i].host[0];
  }
  return sum;
}

void forked_graph_launched_elsewhere(float *in, float *out, int launches) {
  Streams s;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  float *host = pinnedFloats();
  cudaStreamBeginCapture(s.a, Global);
  s.order(s.a, s.b);
  cudaMemsetAsync(out, 0, Bytes, s.b);
  fill<<<1, N, 0, s.a>>>(in);
  s.order(s.b, s.a);
  copy<<<1, N, 0, s.a>>>(out, in);
  cudaMemcpyAsync(host, out, Bytes, ToHost, s.a);
  cudaStreamEndCapture(s.a, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int i = 0; i < launches; ++i)
    cudaGraphLaunch(exec, s.c);
  cudaStreamSynchronize(s.c);
  std::printf("%f\n", host[0]);
}

void allocated_here_freed_on_peer(float *out) {
  cudaSetDevice(0);
  Streams s;
  float *buf = poolFloats(s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  cudaSetDevice(1);
  cudaStream_t peer = blockingStream();
  cudaStreamWaitEvent(peer, s.ready);
  copy<<<1, N, 0, peer>>>(out, buf);
  cudaFreeAsync(buf, peer);
}

void ordered_by_another_process(float *buf, cudaIpcEventHandle_t theirs, cudaEvent_t ours) {
  Streams s;
  cudaEvent_t event;
  cudaIpcOpenEventHandle(&event, theirs);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(ours, s.a);
  cudaStreamWaitEvent(s.b, event);
  fill<<<1, N, 0, s.b>>>(buf);
}

struct Job {
  cudaStream_t stream;
  float *host;
};
void startThread(void (*body)(Job *), Job *job);
static void retire(Job *job) {
  cudaFreeHost(job->host);
  cudaStreamDestroy(job->stream);
  delete job;
}
static void onDone(cudaStream_t, cudaError_t, void *job) {
  startThread(retire, static_cast<Job *>(job));
}
bool callback_takes_ownership(const float *buf) {
  Job *job = new Job{blockingStream(), pinnedFloats()};
  cudaMemcpyAsync(job->host, buf, Bytes, ToHost, job->stream);
  cudaStreamAddCallback(job->stream, onDone, job, 0);
  return cudaGetLastError() == cudaSuccess;
}

__global__ void streams_in_device_code(float *buf) {
  cudaStream_t left, right;
  cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
  cudaMemsetAsync(buf, 0, Bytes, left);
  cudaMemsetAsync(buf, 0, Bytes, right);
}

void managed_memory_attached_to_stream(cudaStream_t *streams, int thread, bool onHost) {
  float *buf = managedFloats();
  cudaStreamAttachMemAsync(streams[thread], buf, 0,
                           onHost ? cudaMemAttachHost : cudaMemAttachSingle);
  if (onHost) {
    cudaStreamSynchronize(streams[thread]);
    buf[0] = 1;
  } else {
    fill<<<1, N, 0, streams[thread]>>>(buf);
  }
}

float polling_gives_up(float *buf) {
  Streams s;
  float *host = pinnedFloats();
  cudaMemcpyAsync(host, buf, Bytes, ToHost, s.a);
  for (int i = 0; i < 3; ++i)
    if (cudaStreamQuery(s.a) == cudaSuccess)
      break;
  // CHECK: :[[@LINE+1]]:10: warning: 'host' is read by the host
  return host[0];
}
float polling_several_streams(float *buf, cudaStream_t *streams, int count) {
  float *host = pinnedFloats(count * N);
  for (int i = 0; i < count; ++i)
    cudaMemcpyAsync(host + i * N, buf + i * N, Bytes, ToHost, streams[i]);
  std::vector<char> done(count);
  for (int left = count; left > 0;)
    for (int i = 0; i < count; ++i)
      if (!done[i] && cudaStreamQuery(streams[i]) == cudaSuccess) {
        done[i] = true;
        --left;
      }
  return host[0];
}

void benchmark_races_on_purpose(float *first, float *second) {
  Streams s;
  cudaMemcpyAsync(first, second, Bytes, OnDevice, s.a);
  // NOLINTNEXTLINE(stream-unsynchronized-buffer-use): only the bandwidth matters
  cudaMemcpyAsync(second, first, Bytes, OnDevice, s.b);
}

static void reduceInBackground(const Streams &s, float *gradients) {
  s.order(s.a, s.b);
  fill<<<1, N, 0, s.b>>>(gradients);
}
void caller_forgets_forked_work(float *gradients, float *weights) {
  Streams s;
  reduceInBackground(s, gradients);
  // CHECK: :[[@LINE+1]]:3: warning: 'gradients' is read on stream 's.a'
  copy<<<1, N, 0, s.a>>>(weights, gradients);
}
void caller_waits_for_forked_work(float *gradients, float *weights) {
  Streams s;
  reduceInBackground(s, gradients);
  cudaDeviceSynchronize();
  copy<<<1, N, 0, s.a>>>(weights, gradients);
}

struct Ring {
  float *slots[2];
  cudaEvent_t consumed[2];
  bool valid[2];
  unsigned calls;
};
static void push(Ring &ring, const Streams &s, float *out) {
  const unsigned slot = ring.calls++ % 2;
  if (ring.valid[slot])
    cudaStreamWaitEvent(s.a, ring.consumed[slot]);
  fill<<<1, N, 0, s.a>>>(ring.slots[slot]);
  s.order(s.a, s.b);
  copy<<<1, N, 0, s.b>>>(out, ring.slots[slot]);
  cudaEventRecord(ring.consumed[slot], s.b);
  ring.valid[slot] = true;
}
void waits_guarded_by_validity_flags(Ring &ring, const Streams &s, float *out, int chunks) {
  for (int i = 0; i < chunks; ++i)
    push(ring, s, out);
}

struct Lanes {
  cudaStream_t get(int device, int lane) {
    if (streams[device][lane] == nullptr) {
      cudaSetDevice(device);
      cudaStreamCreateWithFlags(&streams[device][lane], cudaStreamNonBlocking);
    }
    return streams[device][lane];
  }
  cudaStream_t streams[16][8];
  int device;
};
void lazy_accessor_gives_two_lanes(Lanes &lanes, float *buf) {
  fill<<<1, N, 0, lanes.get(lanes.device, 0)>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'lanes.get(lanes.device, 1)'
  fill<<<1, N, 0, lanes.get(lanes.device, 1)>>>(buf);
}
void lazy_accessor_repeats_itself(Lanes &lanes, float *buf) {
  fill<<<1, N, 0, lanes.get(lanes.device, 0)>>>(buf);
  fill<<<1, N, 0, lanes.get(lanes.device, 0)>>>(buf);
}

struct Shape {
  dim3 grid, block;
  cudaStream_t stream;
};
template <class Kernel, class... Arguments>
void launch(Kernel kernel, const Shape &shape, Arguments &&...arguments) {
  cudaLaunchConfig_t config = {};
  config.gridDim = shape.grid;
  config.blockDim = shape.block;
  config.stream = shape.stream;
  cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...);
}
void forwarded_launches_on_two_streams(float *buf) {
  Streams s;
  launch(fill, {1, N, s.a}, buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written
  launch(fill, {1, N, s.b}, buf);
}
void forwarded_launches_on_one_stream(float *buf) {
  Streams s;
  launch(fill, {1, N, s.a}, buf);
  launch(fill, {1, N, s.a}, buf);
}

struct Backend {
  void (*finish)(Backend *);
  cudaStream_t stream;
  void *event;
};
void wait_behind_function_table(Backend *backend, float *buf, cudaStream_t other) {
  fill<<<1, N, 0, backend->stream>>>(buf);
  backend->finish(backend);
  fill<<<1, N, 0, other>>>(buf);
}
void event_stored_as_void_pointer(Backend *backend, float *buf, cudaStream_t other) {
  fill<<<1, N, 0, backend->stream>>>(buf);
  cudaEventRecord((cudaEvent_t)backend->event, backend->stream);
  cudaStreamWaitEvent(other, (cudaEvent_t)backend->event);
  fill<<<1, N, 0, other>>>(buf);
}

void ordered_by_batch_of_memory_operations(float *buf, CUstreamBatchMemOpParams *signals,
                                           CUstreamBatchMemOpParams *waits) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cuStreamBatchMemOp(s.a, 1, signals, 0);
  cuStreamBatchMemOp(s.b, 1, waits, 0);
  fill<<<1, N, 0, s.b>>>(buf);
}

struct Retired {
  Retired *next;
  cudaEvent_t event;
  float *host;
};
cudaError_t host_buffer_freed_later(Retired *&queue, float *buf, cudaStream_t stream) {
  auto *retired = new Retired{queue, nullptr, pinnedFloats()};
  queue = retired;
  cudaMemcpyAsync(buf, retired->host, Bytes, ToDevice, stream);
  if (cudaError_t status = cudaEventCreate(&retired->event))
    return status;
  return cudaEventRecord(retired->event, stream);
}

cudaError_t ladder_of_labels(cudaStream_t *outStream, void **outBuffer) {
  cudaError_t status;
  cudaStream_t stream;
  void *buf;
  if ((status = cudaStreamCreate(&stream)))
    goto fail;
  if ((status = cudaMalloc(&buf, Bytes)))
    goto failStream;
  if ((status = cudaMemsetAsync(buf, 0, Bytes, stream)))
    goto failBuffer;
  *outStream = stream;
  *outBuffer = buf;
  return cudaSuccess;
failBuffer:
  cudaFree(buf);
failStream:
  cudaStreamDestroy(stream);
fail:
  return status;
}

struct Scratch {
  ~Scratch() { cudaFreeAsync(data, stream); }
  float *data;
  cudaStream_t stream;
};
void container_destroyed_while_kernel_runs(cudaStream_t *pool, int size, int kernels) {
  for (int i = 0; i < kernels; ++i) {
    const Scratch scratch{poolFloats(pool[i % size]), pool[i % size]};
    fill<<<1, N, 0, scratch.stream>>>(scratch.data);
  }
}

void null_test_before_destroy(cudaStream_t stream) {
  if (stream)
    cudaStreamDestroy(stream);
}
bool null_test_of_new_stream(cudaStream_t *out) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  if (stream == nullptr)
    return false;
  *out = stream;
  return true;
}
bool null_test_identifies_default_stream(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy;
}
void file_named_stream(FILE *stream) {
  if (!stream)
    stream = stdout;
  std::fputs("done\n", stream);
}
