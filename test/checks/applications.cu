// Larger shapes as applications write them: pipelines, pools, caches and solvers.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <queue>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

struct InFlight {
  cudaEvent_t done;
  float *host;
};
float queue_read_without_wait(const float *buf, int steps, cudaStream_t stream) {
  std::deque<InFlight> queue;
  float sum = 0;
  for (int i = 0; i < steps; ++i) {
    InFlight item{nullptr, pinnedFloats()};
    cudaEventCreate(&item.done);
    cudaMemcpyAsync(item.host, buf, Bytes, ToHost, stream);
    cudaEventRecord(item.done, stream);
    queue.push_back(item);
    if (queue.size() > 1) {
      // CHECK: :[[@LINE+1]]:14: warning: {{.*}} is read by the host
      sum += queue.front().host[0];
      queue.pop_front();
    }
  }
  return sum;
}

struct Pending {
  cudaEvent_t done;
  float *host;
};
float queue_drained_when_full(const float *buf, int steps, cudaStream_t stream) {
  std::queue<Pending> queue;
  float sum = 0;
  for (int i = 0; i < steps; ++i) {
    Pending item{nullptr, pinnedFloats()};
    cudaEventCreate(&item.done);
    cudaMemcpyAsync(item.host, buf, Bytes, ToHost, stream);
    cudaEventRecord(item.done, stream);
    queue.push(item);
    while (queue.size() > 2) {
      cudaEventSynchronize(queue.front().done);
      sum += queue.front().host[0];
      queue.pop();
    }
  }
  return sum;
}

void thread_waits_and_is_joined(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  std::thread waiter([&] { cudaStreamSynchronize(s.a); });
  waiter.join();
  fill<<<1, N, 0, s.b>>>(buf);
}
void future_waits(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  std::async([&] { cudaStreamSynchronize(s.a); }).get();
  fill<<<1, N, 0, s.b>>>(buf);
}

float callback_sets_a_flag(const float *buf, cudaStream_t stream) {
  float *host = pinnedFloats();
  std::atomic<bool> done{false};
  cudaMemcpyAsync(host, buf, Bytes, ToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; }, &done);
  while (!done)
    std::this_thread::yield();
  return host[0];
}

float callback_keeps_a_promise(const float *buf, cudaStream_t stream) {
  float *host = pinnedFloats();
  std::promise<void> done;
  auto future = done.get_future();
  cudaMemcpyAsync(host, buf, Bytes, ToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void *promise) { static_cast<std::promise<void> *>(promise)->set_value(); },
      &done);
  future.get();
  return host[0];
}

static __global__ void publish(float *result, volatile int *flag) {
  result[0] = 1;
  __threadfence_system();
  *flag = 1;
}
float kernel_publishes_through_a_flag(cudaStream_t stream) {
  float *result = pinnedFloats();
  volatile int *flag = reinterpret_cast<int *>(pinnedFloats());
  *flag = 0;
  publish<<<1, 1, 0, stream>>>(result, flag);
  while (!*flag) {
  }
  return result[0];
}

void lock_does_not_order_streams(float *buf, std::mutex &mutex) {
  Streams s;
  {
    std::lock_guard<std::mutex> lock(mutex);
    fill<<<1, N, 0, s.a>>>(buf);
  }
  std::lock_guard<std::mutex> lock(mutex);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}

void streams_chosen_by_name(float *buf, const std::string &mode) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (mode == "overlap")
    s.order(s.a, s.b);
  fill<<<1, N, 0, mode == "overlap" ? s.b : s.a>>>(buf);
}

void mode_compared_as_text(float *buf, const char *mode) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (std::strcmp(mode, "overlap") == 0)
    s.order(s.a, s.b);
  if (!std::strcmp(mode, "overlap"))
    fill<<<1, N, 0, s.b>>>(buf);
}

void mode_read_from_environment(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  if (getenv("OVERLAP"))
    s.order(s.a, s.b);
  if (getenv("OVERLAP"))
    fill<<<1, N, 0, s.b>>>(buf);
}

void sizes_imply_each_other(float *buf, int n) {
  Streams s;
  const int blocks = (n + 255) / 256;
  if (blocks > 0)
    fillN<<<blocks, 256, 0, s.a>>>(buf, n);
  if (n > 0)
    cudaStreamSynchronize(s.a);
  fill<<<1, N, 0, s.b>>>(buf);
}

void visitor_waits_either_way(float *buf, bool byEvent) {
  Streams s;
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.done, s.a);
  std::variant<cudaStream_t, cudaEvent_t> token = s.a;
  if (byEvent)
    token = s.done;
  if (auto *event = std::get_if<cudaEvent_t>(&token))
    cudaEventSynchronize(*event);
  else
    cudaStreamSynchronize(std::get<cudaStream_t>(token));
  fill<<<1, N, 0, s.b>>>(buf);
}

void initializer_list_skips_a_stream(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.c>>>(buf);
  for (cudaStream_t stream : {s.a, s.b})
    cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.a'
  fill<<<1, N, 0, s.a>>>(buf);
}
void initializer_list_covers_it(float *buf) {
  Streams s;
  fill<<<1, N, 0, s.c>>>(buf);
  for (cudaStream_t stream : {s.b, s.c})
    cudaStreamSynchronize(stream);
  fill<<<1, N, 0, s.a>>>(buf);
}

void events_collected_in_a_list(float *buf, cudaStream_t *streams, int count, cudaStream_t last) {
  std::list<cudaEvent_t> events;
  for (int i = 0; i < count; ++i) {
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, streams[i]);
    events.push_back(event);
  }
  for (cudaEvent_t event : events)
    cudaStreamWaitEvent(last, event);
  cudaMemsetAsync(buf, 0, count * Bytes, last);
}

void streams_collected_once_each(float *buf, cudaStream_t *streams, int count, cudaStream_t last) {
  std::vector<cudaStream_t> used;
  for (int i = 0; i < count; ++i) {
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
    if (std::find(used.begin(), used.end(), streams[i]) == used.end())
      used.push_back(streams[i]);
  }
  for (cudaStream_t stream : used)
    cudaStreamSynchronize(stream);
  cudaMemsetAsync(buf, 0, count * Bytes, last);
}

class StreamPool {
public:
  explicit StreamPool(int size) : streams(size) {
    for (auto &stream : streams)
      cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  }
  cudaStream_t next() { return streams[turn++ % streams.size()]; }
  void drain() {
    for (auto stream : streams)
      cudaStreamSynchronize(stream);
  }

private:
  std::vector<cudaStream_t> streams;
  size_t turn = 0;
};
void pool_gives_another_stream(StreamPool &pool, float *buf) {
  fill<<<1, N, 0, pool.next()>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written
  fill<<<1, N, 0, pool.next()>>>(buf);
}
void pool_is_drained(StreamPool &pool, float *buf) {
  fill<<<1, N, 0, pool.next()>>>(buf);
  pool.drain();
  fill<<<1, N, 0, pool.next()>>>(buf);
}
void large_pool_is_drained(float *buf, int jobs) {
  StreamPool pool(32);
  for (int i = 0; i < jobs; ++i)
    fill<<<1, N, 0, pool.next()>>>(buf + i * N);
  pool.drain();
  cudaMemset(buf, 0, jobs * Bytes);
}

struct Cache {
  float *take() {
    if (idle.empty())
      return deviceFloats();
    float *block = idle.back();
    idle.pop_back();
    return block;
  }
  void give(float *block) { idle.push_back(block); }
  std::vector<float *> idle;
};
void cache_hands_out_busy_block() {
  Streams s;
  Cache cache;
  float *first = cache.take();
  fill<<<1, N, 0, s.a>>>(first);
  cache.give(first);
  // CHECK: :[[@LINE+1]]:3: warning: 'cache.take()' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(cache.take());
}
void cache_hands_out_two_blocks(Cache &cache) {
  Streams s;
  float *first = cache.take();
  fill<<<1, N, 0, s.a>>>(first);
  fill<<<1, N, 0, s.b>>>(cache.take());
  cache.give(first);
}

static __global__ void relax(float *next, const float *now, int width, int first, int last) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y + first;
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (y < last && x < width - 1)
    next[y * width + x] = now[(y - 1) * width + x] + now[(y + 1) * width + x];
}
void border_and_interior_not_joined(float *now, float *next, int width, int height, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[@LINE+1]]:5: warning: 'now' is read on stream 's.a'
    relax<<<dim3(8, 1), dim3(32, 1), 0, s.a>>>(next, now, width, 1, 2);
    relax<<<dim3(8, 8), dim3(32, 32), 0, s.b>>>(next, now, width, 2, height - 1);
    s.order(s.a, s.b);
    std::swap(now, next);
  }
}

static __global__ void smooth(float *next, const float *now, int width, int first, int last) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y + first;
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (y < last && x < width - 1)
    next[y * width + x] = now[(y - 1) * width + x] + now[(y + 1) * width + x];
}
void border_and_interior_joined(float *now, float *next, int width, int height, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    smooth<<<dim3(8, 8), dim3(32, 32), 0, s.a>>>(next, now, width, 1, 2);
    smooth<<<dim3(8, 8), dim3(32, 32), 0, s.b>>>(next, now, width, 2, height - 1);
    s.order(s.a, s.b);
    s.order(s.b, s.a);
    std::swap(now, next);
  }
}

static __global__ void updateColour(float *grid, int colour) {
  if ((threadIdx.x & 1) == colour)
    grid[threadIdx.x] = 1;
}
void kernels_pick_elements_by_a_test(float *grid) {
  Streams s;
  updateColour<<<1, N, 0, s.a>>>(grid, 0);
  updateColour<<<1, N, 0, s.b>>>(grid, 1);
}

struct Particle {
  float position, velocity;
};
static __global__ void move(Particle *particles) { particles[threadIdx.x].position = 1; }
static __global__ void kick(Particle *particles) { particles[threadIdx.x].velocity = 1; }
void same_member_of_each_element(Particle *particles) {
  Streams s;
  move<<<1, N, 0, s.a>>>(particles);
  // CHECK: :[[@LINE+1]]:3: warning: 'particles' is written on stream 's.b'
  move<<<1, N, 0, s.b>>>(particles);
}
void other_member_of_each_element(Particle *particles) {
  Streams s;
  move<<<1, N, 0, s.a>>>(particles);
  kick<<<1, N, 0, s.b>>>(particles);
}

static __global__ void fillColumn(float *matrix, int width, int column) {
  matrix[threadIdx.x * width + column] = 1;
}
void columns_on_their_own_streams(float *matrix, int width, cudaStream_t *streams) {
  for (int column = 0; column < width; ++column)
    fillColumn<<<1, N, 0, streams[column]>>>(matrix, width, column);
}

static __global__ void flagError(int *failed, const float *in) {
  if (in[threadIdx.x] < 0)
    *failed = 1;
}
void flag_cleared_on_other_stream(int *failed, float *in) {
  Streams s;
  cudaMemsetAsync(failed, 0, sizeof(int), s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'failed' is written on stream 's.b'
  flagError<<<1, N, 0, s.b>>>(failed, in);
}

static __global__ void fillIndirect(float **table) { table[blockIdx.x][threadIdx.x] = 1; }
void table_upload_overtaken(float **table, float **host) {
  Streams s;
  cudaMemcpyAsync(table, host, 8, ToDevice, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'table' is read on stream 's.b'
  fillIndirect<<<1, N, 0, s.b>>>(table);
}
void table_is_only_read(float **table, float **host) {
  Streams s;
  cudaMemcpyAsync(host, table, 8, ToHost, s.a);
  fillIndirect<<<1, N, 0, s.b>>>(table);
  cudaStreamSynchronize(s.a);
}

template <class T> struct View {
  __device__ T &operator()(int row, int column) const { return data[row * pitch + column]; }
  View rows(int first) const { return {data + first * pitch, pitch}; }
  T *data;
  int pitch;
};
static __global__ void fillView(View<float> view) { view(blockIdx.x, threadIdx.x) = 1; }
void views_overlap(float *data) {
  Streams s;
  View<float> view{data, N};
  fillView<<<4, N, 0, s.a>>>(view);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written on stream 's.b'
  fillView<<<4, N, 0, s.b>>>(view.rows(3));
}
void views_are_disjoint(float *data) {
  Streams s;
  View<float> view{data, N};
  fillView<<<4, N, 0, s.a>>>(view);
  fillView<<<4, N, 0, s.b>>>(view.rows(4));
}

static size_t alignUp(size_t bytes) { return (bytes + 255) & ~size_t{255}; }
void workspace_carved_with_alignment(char *workspace, size_t first, size_t second) {
  Streams s;
  cudaMemsetAsync(workspace, 0, first, s.a);
  cudaMemsetAsync(workspace + alignUp(first), 0, second, s.b);
}

void chunks_given_by_offsets(float *buf, const std::vector<int> &offsets, cudaStream_t *streams) {
  for (size_t i = 0; i + 1 < offsets.size(); ++i)
    cudaMemsetAsync(buf + offsets[i], 0, (offsets[i + 1] - offsets[i]) * sizeof(float), streams[i]);
}

void last_chunk_takes_the_rest(float *buf, int n, int count, cudaStream_t *streams) {
  const int chunk = n / count;
  for (int i = 0; i < count; ++i) {
    const int size = i == count - 1 ? n - i * chunk : chunk;
    fillN<<<(size + 255) / 256, 256, 0, streams[i]>>>(buf + i * chunk, size);
  }
}

void whole_size_passed_to_each_chunk(float *buf, int n, cudaStream_t *streams) {
  const int chunk = n / 4;
  for (int i = 0; i < 4; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is written
    cudaMemsetAsync(buf + i * chunk, 0, n * sizeof(float), streams[i]);
}
void guard_is_looser_than_the_grid(float *buf, int n, cudaStream_t *streams) {
  for (int i = 0; i < 4; ++i)
    fillN<<<4, 256, 0, streams[i]>>>(buf + i * 1024, 4096);
}

void guard_is_looser_than_a_run_time_grid(float *buf, int blocks, cudaStream_t *streams) {
  for (int i = 0; i < 4; ++i)
    fillN<<<blocks, 256, 0, streams[i]>>>(buf + i * blocks * 256, 4 * blocks * 256);
}

class Engine {
public:
  Engine();
  ~Engine();
  void upload(const float *host);
  void run();

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
};
struct Engine::Parts {
  Streams s;
  float *input = deviceFloats();
};
Engine::Engine() : parts(new Parts) {}
Engine::~Engine() = default;
void Engine::upload(const float *host) {
  cudaMemcpyAsync(parts->input, host, Bytes, ToDevice, parts->s.a);
}
void Engine::run() { fill<<<1, N, 0, parts->s.b>>>(parts->input); }
void hidden_implementation_races(const float *host) {
  Engine engine;
  engine.upload(host);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written
  engine.run();
}

template <class Derived> struct Stage {
  void run(float *buf) { static_cast<Derived *>(this)->enqueue(buf); }
};
struct Named {
  virtual ~Named() = default;
  const char *name;
};
struct Filter : Named, Stage<Filter> {
  void enqueue(float *buf) { fill<<<1, N, 0, stream>>>(buf); }
  cudaStream_t stream = blockingStream();
};
void stages_own_their_streams(float *buf) {
  Filter first, second;
  first.run(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written
  second.run(buf);
}
void stages_share_a_stream(float *buf) {
  Filter first;
  Filter second = first;
  first.run(buf);
  second.run(buf);
}

struct Layer {
  virtual ~Layer() = default;
  virtual void forward(float *buf, cudaStream_t stream) = 0;
};
struct Scale : Layer {
  void forward(float *buf, cudaStream_t stream) override { fill<<<1, N, 0, stream>>>(buf); }
};
struct Shift : Layer {
  void forward(float *buf, cudaStream_t) override { fill<<<1, N>>>(buf); }
};
void layer_ignores_its_stream(float *buf) {
  Streams s;
  std::vector<std::unique_ptr<Layer>> layers;
  layers.push_back(std::make_unique<Scale>());
  layers.push_back(std::make_unique<Shift>());
  for (auto &layer : layers)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is written on the default stream
    layer->forward(buf, s.a);
}

float residual_read_one_step_late(float *residual, int steps, cudaStream_t stream,
                                  cudaEvent_t copied[2]) {
  float *host = pinnedFloats(2);
  float last = 1;
  for (int i = 0; i < steps && last > 0; ++i) {
    fill<<<1, N, 0, stream>>>(residual);
    cudaMemcpyAsync(host + i % 2, residual, sizeof(float), ToHost, stream);
    cudaEventRecord(copied[i % 2], stream);
    if (i > 0) {
      cudaEventSynchronize(copied[(i - 1) % 2]);
      last = host[(i - 1) % 2];
    }
  }
  return last;
}

void residual_read_in_loop_condition(float *residual, cudaStream_t stream) {
  float *host = pinnedFloats();
  do {
    fill<<<1, N, 0, stream>>>(residual);
    cudaMemcpyAsync(host, residual, sizeof(float), ToHost, stream);
    // CHECK: :[[@LINE+1]]:12: warning: 'host' is read by the host
  } while (*host > 0);
}

void slot_chosen_by_polling(float *buf, cudaStream_t streams[2], cudaEvent_t done[2], int jobs) {
  float *staging[] = {pinnedFloats(), pinnedFloats()};
  for (int job = 0; job < jobs; ++job) {
    int slot = 0;
    while (cudaEventQuery(done[slot]) != cudaSuccess)
      slot ^= 1;
    staging[slot][0] = job;
    cudaMemcpyAsync(buf + job * N, staging[slot], Bytes, ToDevice, streams[slot]);
    cudaEventRecord(done[slot], streams[slot]);
  }
}

void staging_wraps_after_a_wait(float *buf, int jobs, cudaStream_t stream) {
  float *staging = pinnedFloats(16 * N);
  int used = 0;
  for (int job = 0; job < jobs; ++job) {
    if (used == 16) {
      cudaStreamSynchronize(stream);
      used = 0;
    }
    float *slot = staging + used++ * N;
    slot[0] = job;
    cudaMemcpyAsync(buf + job * N, slot, Bytes, ToDevice, stream);
  }
}

void every_device_synchronized(float *host, int devices) {
  std::vector<float *> results(devices);
  for (int i = 0; i < devices; ++i) {
    cudaSetDevice(i);
    results[i] = managedFloats();
    fill<<<1, N>>>(results[i]);
  }
  for (int i = 0; i < devices; ++i) {
    cudaSetDevice(i);
    cudaDeviceSynchronize();
  }
  for (int i = 0; i < devices; ++i)
    host[i] = results[i][0];
}

struct Shard {
  int device;
  cudaStream_t stream;
  float *data;
};
void stream_belongs_to_the_selected_device(Shard &shard, int other, cudaStream_t reader) {
  cudaSetDevice(other);
  fill<<<1, N, 0, shard.stream>>>(shard.data);
  cudaSetDevice(shard.device);
  cudaDeviceSynchronize();
  fill<<<1, N, 0, reader>>>(shard.data);
}

struct Managed {
  void *operator new(size_t bytes) {
    void *memory;
    cudaMallocManaged(&memory, bytes);
    return memory;
  }
  void operator delete(void *memory) { cudaFree(memory); }
  int total;
};
static __global__ void tally(Managed *object) { object->total = 1; }
int managed_object_read_early() {
  auto *object = new Managed;
  tally<<<1, 1>>>(object);
  // CHECK: :[[@LINE+1]]:10: warning: 'object' is read by the host
  return object->total;
}

struct Mirror {
  float *onHost() {
    if (stale) {
      cudaMemcpyAsync(host, device, Bytes, ToHost, stream);
      cudaStreamSynchronize(stream);
      stale = false;
    }
    return host;
  }
  float *onDevice() {
    cudaMemcpyAsync(device, host, Bytes, ToDevice, stream);
    return device;
  }
  float *host = pinnedFloats(), *device = deviceFloats();
  cudaStream_t stream = blockingStream();
  bool stale = false;
};
void mirror_not_marked_stale() {
  Mirror mirror;
  fill<<<1, N, 0, mirror.stream>>>(mirror.onDevice());
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written by the host
  mirror.onHost()[0] = 1;
}
void mirror_marked_stale() {
  Mirror mirror;
  fill<<<1, N, 0, mirror.stream>>>(mirror.onDevice());
  mirror.stale = true;
  mirror.onHost()[0] = 1;
}
