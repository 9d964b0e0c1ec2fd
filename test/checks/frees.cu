// Stream-ordered allocation, and frees that must follow every use.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

class Buffer {
public:
  explicit Buffer(cudaStream_t stream) : data(poolFloats(stream)), stream(stream) {}
  Buffer(Buffer &&other) noexcept
      : data(std::exchange(other.data, nullptr)), stream(other.stream) {}
  Buffer &operator=(Buffer &&other) noexcept {
    release();
    data = std::exchange(other.data, nullptr);
    stream = other.stream;
    return *this;
  }
  ~Buffer() { release(); }
  void release() {
    if (data)
      cudaFreeAsync(data, stream);
    data = nullptr;
  }
  float *data;
  cudaStream_t stream;
};

static void fillOnSecondStream(const Streams &s, float *buf) {
  s.order(s.a, s.b);
  fill<<<1, N, 0, s.b>>>(buf);
}

void use_overtakes_allocation() {
  Streams s;
  float *buf = poolFloats(s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on stream 's.b'
  copy<<<1, N, 0, s.b>>>(deviceFloats(), buf);
}
void use_follows_allocation() {
  Streams s;
  fillOnSecondStream(s, poolFloats(s.a));
}

void use_overtakes_allocation_from_pool(cudaMemPool_t pool) {
  Streams s;
  float *buf;
  cudaMallocFromPoolAsync(&buf, Bytes, pool, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}

void free_overtakes_allocation() {
  Streams s;
  float *buf = poolFloats(s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.b'
  cudaFreeAsync(buf, s.b);
}
void free_overtakes_write() {
  Streams s;
  float *buf = poolFloats(s.a);
  fillOnSecondStream(s, buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.a'
  cudaFreeAsync(buf, s.a);
}
void free_overtakes_read(float *buf, float *out) {
  Streams s;
  copy<<<1, N, 0, s.b>>>(out, buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.a'
  cudaFreeAsync(buf, s.a);
}
void free_follows_join() {
  Streams s;
  float *buf = poolFloats(s.a);
  fillOnSecondStream(s, buf);
  s.order(s.b, s.a);
  cudaFreeAsync(buf, s.a);
}
void free_on_the_last_stream() {
  Streams s;
  float *buf = poolFloats(s.a);
  fillOnSecondStream(s, buf);
  cudaFreeAsync(buf, s.b);
}

void free_follows_one_of_two_readers(float *buf, float *left, float *right) {
  Streams s;
  copy<<<1, N, 0, s.b>>>(left, buf);
  copy<<<1, N, 0, s.c>>>(right, buf);
  s.order(s.c, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.a'
  cudaFreeAsync(buf, s.a);
}
void free_covers_the_whole_allocation(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.b>>>(buf + 8 * N);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.a'
  cudaFreeAsync(buf, s.a);
}

void plain_memory_freed_in_stream_order() {
  Streams s;
  float *buf = deviceFloats();
  fill<<<1, N, 0, s.b>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 's.a'
  cudaFreeAsync(buf, s.a);
}
void pool_memory_freed_without_a_wait() {
  Streams s;
  float *buf = poolFloats(s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed without a wait, as pool memory is,
  cudaFree(buf);
}
void pool_memory_freed_after_a_wait() {
  Streams s;
  float *buf = poolFloats(s.a);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaStreamSynchronize(s.a);
  cudaFree(buf);
}
void plain_free_waits() {
  Streams s;
  float *buf = deviceFloats();
  fill<<<1, N, 0, s.a>>>(buf);
  cudaFree(buf);
}
void unknown_memory_may_be_plain(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaFree(buf);
}

void use_after_free() {
  Streams s;
  float *buf = poolFloats(s.a);
  cudaFreeAsync(buf, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.a' after it was freed
  fill<<<1, N, 0, s.a>>>(buf);
}
void download_after_plain_free(float *host) {
  float *buf = deviceFloats();
  cudaFree(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on the default stream after it was freed
  cudaMemcpy(host, buf, Bytes, ToHost);
}
void variable_is_allocated_again() {
  Streams s;
  float *buf = poolFloats(s.a);
  cudaFreeAsync(buf, s.a);
  cudaMallocAsync(&buf, Bytes, s.a);
  fill<<<1, N, 0, s.a>>>(buf);
}

void legacy_free_skips_non_blocking_stream(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on the default stream
  cudaFreeAsync(buf, 0);
}
void legacy_free_follows_blocking_stream(float *buf) {
  fill<<<1, N, 0, blockingStream()>>>(buf);
  cudaFreeAsync(buf, 0);
}

void destructor_at_closing_brace() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  // CHECK: :[[@LINE+1]]:1: warning: {{.*}} is freed
}
void destructor_follows_join() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  s.order(s.b, s.a);
}
void owner_changes_its_stream() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  buf.stream = s.b;
}

void early_return_skips_join(bool done) {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  if (done)
    // CHECK: :[[@LINE+1]]:5: warning: {{.*}} is freed
    return;
  s.order(s.b, s.a);
}

static void require(bool condition) {
  if (!condition)
    throw std::runtime_error("failed");
}
void exception_skips_join(bool valid) {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  require(valid);
  s.order(s.b, s.a);
}
void exception_follows_join(bool valid) {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  s.order(s.b, s.a);
  require(valid);
}

void failed_launch_check_skips_join() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  s.order(s.b, s.a);
  if (cudaGetLastError() != cudaSuccess)
    return;
  idle<<<1, N, 0, s.a>>>();
}
void failed_join_is_not_a_cause() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  if (cudaEventRecord(s.done, s.b) != cudaSuccess)
    return;
  if (cudaStreamWaitEvent(s.a, s.done) != cudaSuccess)
    return;
}

void temporary_dies_before_use() {
  Streams s;
  float *buf = Buffer(s.a).data;
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.a' after it was freed
  fill<<<1, N, 0, s.a>>>(buf);
}
void temporary_outlives_the_launch() {
  Streams s;
  fill<<<1, N, 0, s.a>>>(Buffer(s.a).data);
}

void assignment_frees_old_buffer() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buf = Buffer(s.a);
}
Buffer move_keeps_buffer_alive() {
  Streams s;
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  return buf;
}

void unique_pointer_reset() {
  Streams s;
  auto buf = std::make_unique<Buffer>(s.a);
  fillOnSecondStream(s, buf->data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buf.reset();
}
void optional_reset() {
  Streams s;
  std::optional<Buffer> buf;
  buf.emplace(s.a);
  fillOnSecondStream(s, buf->data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buf = std::nullopt;
}
void vector_cleared() {
  Streams s;
  std::vector<Buffer> buffers;
  buffers.emplace_back(s.a);
  fillOnSecondStream(s, buffers[0].data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buffers.clear();
}

void last_shared_owner_resets() {
  Streams s;
  auto buf = std::make_shared<Buffer>(s.a);
  fillOnSecondStream(s, buf->data);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buf.reset();
}
void another_shared_owner_remains(std::shared_ptr<Buffer> &kept) {
  Streams s;
  auto buf = std::make_shared<Buffer>(s.a);
  fillOnSecondStream(s, buf->data);
  kept = buf;
  buf.reset();
}

void deleter_frees_on_its_stream() {
  Streams s;
  auto deleter = [&](float *memory) { cudaFreeAsync(memory, s.a); };
  std::unique_ptr<float, decltype(deleter)> buf(poolFloats(s.a), deleter);
  fillOnSecondStream(s, buf.get());
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed
  buf.reset();
}

struct JoinAtExit {
  ~JoinAtExit() { s.order(s.b, s.a); }
  const Streams &s;
};
void guard_is_destroyed_after_buffer() {
  Streams s;
  JoinAtExit join{s};
  Buffer buf(s.a);
  fillOnSecondStream(s, buf.data);
  // CHECK: :[[@LINE+1]]:1: warning: {{.*}} is freed
}
void guard_is_destroyed_before_buffer() {
  Streams s;
  Buffer buf(s.a);
  JoinAtExit join{s};
  fillOnSecondStream(s, buf.data);
}

struct Workspace {
  float *get(size_t bytes, cudaStream_t stream) {
    if (bytes > capacity) {
      cudaFreeAsync(data, stream);
      cudaMallocAsync(&data, bytes, stream);
      capacity = bytes;
    }
    return data;
  }
  float *data = nullptr;
  size_t capacity = 0;
};
void growth_frees_busy_workspace() {
  Streams s;
  Workspace workspace;
  fillOnSecondStream(s, workspace.get(Bytes, s.a));
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed on stream 's.a'
  workspace.get(2 * Bytes, s.a);
}
void growth_leaves_stale_pointer() {
  Streams s;
  Workspace workspace;
  float *first = workspace.get(Bytes, s.a);
  float *second = workspace.get(2 * Bytes, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'first' is read on stream 's.a' after it was freed
  copy<<<1, N, 0, s.a>>>(second, first);
}
void workspace_is_large_enough() {
  Streams s;
  Workspace workspace;
  fillOnSecondStream(s, workspace.get(2 * Bytes, s.a));
  workspace.get(Bytes, s.a);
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
void graph_outlives_its_buffer() {
  Streams s;
  float *buf = deviceFloats();
  cudaGraphExec_t exec = captureFill(buf, s.a);
  cudaFree(buf);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written on stream 's.a' after it was freed
  cudaGraphLaunch(exec, s.a);
}
void graph_owns_its_buffer(int steps) {
  Streams s;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(s.a, Global);
  {
    Buffer buf(s.a);
    fill<<<1, N, 0, s.a>>>(buf.data);
  }
  cudaStreamEndCapture(s.a, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int i = 0; i < steps; ++i)
    cudaGraphLaunch(exec, s.a);
}

void previous_buffer_freed_in_loop(int steps) {
  Streams s;
  float *previous = poolFloats(s.a);
  for (int i = 0; i < steps; ++i) {
    float *next = poolFloats(s.a);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(next, previous);
    // CHECK: :[[@LINE+1]]:5: warning: 'previous' is freed on stream 's.a'
    cudaFreeAsync(previous, s.a);
    previous = next;
  }
}
void previous_buffer_freed_after_use(int steps) {
  Streams s;
  float *previous = poolFloats(s.a);
  for (int i = 0; i < steps; ++i) {
    float *next = poolFloats(s.a);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(next, previous);
    cudaFreeAsync(previous, s.b);
    previous = next;
  }
}

struct Counted {
  void unref() {
    if (--references == 0)
      cudaFree(data);
  }
  float *data;
  int references;
};
void caller_holds_another_reference(Counted &buf, cudaStream_t stream) {
  ++buf.references;
  fill<<<1, N, 0, stream>>>(buf.data);
  buf.unref();
  fill<<<1, N, 0, stream>>>(buf.data);
}

void freed_only_when_owned(float *given, bool again, cudaStream_t stream) {
  float *buf = given ? given : poolFloats(stream);
  fill<<<1, N, 0, stream>>>(buf);
  if (buf != given)
    cudaFreeAsync(buf, stream);
  if (given && again)
    fill<<<1, N, 0, stream>>>(buf);
}
