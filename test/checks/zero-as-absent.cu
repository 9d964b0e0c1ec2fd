// Stream handles: each bug, then its nearest correct twins.
// RUN: %streamtidy --checks='-stream-*,stream-zero-as-absent' %s -- -std=c++17 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <vector>

__global__ void fill(float *data) { data[threadIdx.x] = 0; }
cudaStream_t pooled();
void enqueue(cudaStream_t stream);
static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
  }
}

// Another stream.

void ternary(cudaStream_t stream = nullptr) {
  enqueue(stream != nullptr ? stream : pooled());
  // CHECK: :[[@LINE-1]]:18: warning: an explicit 0 for parameter 'stream' is treated as absent: it gets the stream from 'pooled' instead of the default stream [stream-zero-as-absent]
  // CHECK: :[[@LINE-3]]:27: note: the value comes from outside here, and 0 is the default stream
  // CHECK: :[[@LINE-3]]:{{.*}} note: 0 gets the other stream here
  // CHECK: :[[@LINE-4]]:18: note: keep "no stream" in an optional
}
void ternary_spells_out_legacy(cudaStream_t stream) { enqueue(stream ? stream : cudaStreamLegacy); }
void ternary_spells_out_either(cudaStream_t stream, bool perThread) {
  enqueue(stream ? stream : perThread ? cudaStreamPerThread : cudaStreamLegacy);
}
void pointer_says_absent(const cudaStream_t *stream) { enqueue(stream ? *stream : pooled()); }

void elvis(void *handle) { enqueue(static_cast<cudaStream_t>(handle) ?: pooled()); }
// CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for parameter 'handle'

void per_thread(cudaStream_t stream) { enqueue(stream ? stream : cudaStreamPerThread); }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}} it gets the per-thread stream

#define OR_POOLED(stream) ((stream) ? (stream) : pooled())
void through_macro(cudaStream_t stream) { enqueue(OR_POOLED(stream)); }
// CHECK: :[[@LINE-1]]:{{.*}} warning:

void switched(uintptr_t handle) {
  switch (handle) {
  case 0:
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
    return enqueue(pooled());
  default:
    return enqueue(reinterpret_cast<cudaStream_t>(handle));
  }
}

void creates_in_place(float *data, cudaStream_t stream) {
  const bool owns = !stream;
  // CHECK: :[[@LINE-1]]:21: warning: {{.*}} it gets a new stream
  if (owns)
    check(cudaStreamCreate(&stream));
  fill<<<1, 32, 0, stream>>>(data);
  if (owns)
    cudaStreamDestroy(stream);
}
void replaces_with_warning(cudaStream_t stream) {
  if (!stream) {
    fprintf(stderr, "the default stream is not supported\n");
    stream = pooled();
  }
  enqueue(stream);
}
void replaces_any_default(cudaStream_t stream) {
  if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    stream = pooled();
  enqueue(stream);
}
void replaces_to_capture(cudaStream_t stream, cudaGraph_t *graph) {
  if (!stream)
    stream = pooled();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  enqueue(stream);
  cudaStreamEndCapture(stream, graph);
}
void replaces_after_joining(cudaStream_t stream, cudaEvent_t event) {
  if (!stream) {
    cudaEventRecord(event, nullptr);
    stream = pooled();
    cudaStreamWaitEvent(stream, event);
  }
  enqueue(stream);
}
void flag_comes_first(cudaStream_t stream, bool isGiven) {
  if (!isGiven && !stream)
    stream = pooled();
  enqueue(stream);
}
void flag_comes_second(cudaStream_t stream, bool isGiven) {
  if (!stream && !isGiven)
    stream = pooled();
  enqueue(stream);
}
void all_zero(uint64_t id, uint64_t handle) {
  enqueue(id || handle ? reinterpret_cast<cudaStream_t>(handle) : pooled());
}

void overrides_default(cudaStream_t stream) {
  cudaStream_t chosen = pooled();
  if (stream)
    // CHECK: :[[@LINE-1]]:7: warning: {{.*}} 'chosen' keeps its earlier stream
    chosen = stream;
  enqueue(chosen);
}
void overrides_null(cudaStream_t stream) {
  cudaStream_t chosen = nullptr;
  if (stream)
    chosen = stream;
  enqueue(chosen);
}

void launches_elsewhere(float *data, cudaStream_t stream) {
  if (stream)
    // CHECK: :[[@LINE-1]]:7: warning:
    fill<<<1, 32, 0, stream>>>(data);
  else
    fill<<<1, 32, 0, pooled()>>>(data);
}
void launches_on_default(float *data, cudaStream_t stream) {
  if (stream)
    fill<<<1, 32, 0, stream>>>(data);
  else
    fill<<<1, 32>>>(data);
}

void flattens_optional(std::optional<cudaStream_t> given) {
  cudaStream_t stream = given.value_or(nullptr);
  enqueue(stream ? stream : pooled());
  // CHECK: :[[@LINE-1]]:11: warning: an explicit 0 for parameter 'given'
}
void tests_inside_optional(const std::optional<uintptr_t> &given) {
  enqueue(given && *given ? reinterpret_cast<cudaStream_t>(*given) : pooled());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for parameter 'given'
}
void tests_optional(std::optional<cudaStream_t> given) { enqueue(given ? *given : pooled()); }

static bool isSet(cudaStream_t stream) { return stream != nullptr; }
// CHECK: :[[@LINE-1]]:56: warning:
void through_predicate(cudaStream_t stream) { enqueue(isSet(stream) ? stream : pooled()); }
// CHECK: :[[@LINE-1]]:{{.*}} note: the result of that test decides here

static cudaStream_t orPooled(cudaStream_t stream) { return stream ? stream : pooled(); }
void helper_gets_no_input() { enqueue(orPooled(nullptr)); }

// A skipped wait.

void skips_wait(cudaStream_t stream) {
  if (stream)
    // CHECK: :[[@LINE-1]]:7: warning: {{.*}} it skips 'cudaStreamSynchronize'
    check(cudaStreamSynchronize(stream));
}
void skips_each_wait(const std::vector<cudaStream_t> &streams) {
  for (cudaStream_t stream : streams) {
    if (!stream)
      // CHECK: :[[@LINE-1]]:9: warning:
      continue;
    cudaStreamSynchronize(stream);
  }
}
cudaError_t skips_handover(cudaStream_t producer, cudaEvent_t event) {
  if (producer == nullptr)
    // CHECK: :[[@LINE-1]]:16: warning: {{.*}} it skips 'cudaStreamWaitEvent'
    return cudaSuccess;
  cudaEventRecord(event, producer);
  return cudaStreamWaitEvent(pooled(), event);
}
void waits_more_widely(cudaStream_t stream) {
  if (stream)
    cudaStreamSynchronize(stream);
  else
    cudaDeviceSynchronize();
}
void copy_waits_anyway(void *to, void *from, cudaStream_t stream) {
  if (stream)
    cudaStreamSynchronize(stream);
  cudaMemcpy(to, from, 4, cudaMemcpyDeviceToHost);
}
void host_waits_for_consumer(cudaStream_t consumer, cudaStream_t own, cudaEvent_t event) {
  if (consumer) {
    cudaEventRecord(event, own);
    cudaStreamWaitEvent(consumer, event);
  } else {
    cudaStreamSynchronize(own);
  }
}
cudaError_t rejects_zero(cudaStream_t stream) {
  if (!stream)
    return cudaErrorInvalidValue;
  return cudaStreamSynchronize(stream);
}
void free_waits_anyway(void *data, cudaStream_t stream) {
  if (stream)
    cudaStreamSynchronize(stream);
  cudaFree(data);
}
void zero_copied_synchronously(void *to, void *from, cudaStream_t stream) {
  if (stream)
    cudaMemcpyAsync(to, from, 4, cudaMemcpyDefault, stream);
  else
    cudaMemcpy(to, from, 4, cudaMemcpyDefault);
  if (stream)
    cudaStreamSynchronize(stream);
}
static void demand(cudaStream_t stream) {
  if (!stream)
    throw std::invalid_argument("null stream");
}
void helper_throws(cudaStream_t stream) {
  demand(stream);
  if (stream)
    cudaStreamSynchronize(stream);
}
static int validate(cudaStream_t stream) {
  if (!stream)
    return 1;
  return 0;
}
int helper_returns_error(cudaStream_t stream) {
  if (const int error = validate(stream))
    return error;
  return cudaStreamSynchronize(stream);
}
static bool isUsable(cudaStream_t stream) {
  if (stream)
    return true;
  puts("null stream");
  return false;
}
void helper_complains(cudaStream_t stream) {
  if (isUsable(stream))
    cudaStreamSynchronize(stream);
}
void destroy_guard(cudaStream_t stream) {
  if (stream) {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
}

// Members.

class Worker {
public:
  Worker() { cudaStreamCreate(&stream); }
  void setStream(cudaStream_t other) {
    if (other)
      // CHECK: :[[@LINE-1]]:9: warning: {{.*}} 'stream' keeps its earlier stream
      stream = other;
  }

private:
  cudaStream_t stream;
};

class Lazy {
public:
  void use(cudaStream_t other) { stream = other; }
  void run() {
    if (!stream)
      // CHECK: :[[@LINE-1]]:9: warning: an explicit 0 for parameter 'other' {{.*}} a new stream
      create();
    enqueue(stream);
  }

private:
  void create() { cudaStreamCreate(&stream); }
  cudaStream_t stream = nullptr;
};

class LazyOwner {
public:
  void run() {
    if (!stream)
      cudaStreamCreate(&stream);
    enqueue(stream);
  }
  void drain() {
    if (stream)
      cudaStreamSynchronize(stream);
  }

private:
  cudaStream_t stream = nullptr;
};

class LazyUnlessBorrowed {
public:
  void use(cudaStream_t other) {
    stream = other;
    isBorrowed = true;
  }
  void prepare() {
    if (isBorrowed)
      return;
    if (!stream)
      cudaStreamCreate(&stream);
  }

private:
  cudaStream_t stream = nullptr;
  bool isBorrowed = false;
};

class Flagged {
public:
  explicit Flagged(cudaStream_t other) {
    if (other) {
      // CHECK: :[[@LINE-1]]:9: warning: {{.*}} from 'pooled'
      stream = other;
      hasStream = true;
    }
  }
  void run() { enqueue(hasStream ? stream : pooled()); }

private:
  cudaStream_t stream = nullptr;
  bool hasStream = false;
};

class NeverZero {
public:
  explicit NeverZero(cudaStream_t other) {
    if (!other)
      throw std::invalid_argument("null stream");
    stream = other;
  }
  void reset() { stream = nullptr; }
  void drain() {
    if (stream)
      cudaStreamSynchronize(stream);
  }

private:
  cudaStream_t stream;
};

struct Options {
  void *stream = nullptr;
  std::optional<cudaStream_t> maybe;
};
class Session {
public:
  explicit Session(const Options &options) : stream(static_cast<cudaStream_t>(options.stream)) {
    if (!options.stream)
      // CHECK: :[[@LINE-1]]:9: warning: an explicit 0 for member 'stream'
      cudaStreamCreate(&stream);
  }
  void drain() {
    if (stream)
      cudaStreamSynchronize(stream);
  }

private:
  cudaStream_t stream;
};
void optional_member(const Options &options) { enqueue(options.maybe.value_or(pooled())); }

class Adopter {
public:
  explicit Adopter(cudaStream_t adopted) : stream(adopted) {}
  ~Adopter() {
    if (stream)
      cudaStreamDestroy(stream);
  }
  void drain() {
    if (stream)
      cudaStreamSynchronize(stream);
  }

private:
  cudaStream_t stream;
};

class Pool {
public:
  void grow() { idle.push_back(pooled()); }
  void giveBack(cudaStream_t stream) {
    if (stream)
      idle.push_back(stream);
  }

private:
  std::vector<cudaStream_t> idle;
};

struct Limits {
  int device;
  int threads;
};
void clears_together(Limits &limits) {
  limits.device = limits.threads = -1;
  cudaSetDevice(limits.device);
}
void count_is_no_ordinal(Limits &limits, int threads) { limits.threads = threads ? threads : 256; }

// Wrappers.

struct View {
  explicit View(cudaStream_t raw) : raw(raw) {}
  static View current();
  cudaStream_t raw;
};
void replaces_wrapper(View view) {
  if (!view.raw)
    // CHECK: :[[@LINE-1]]:7: warning:
    view = View(pooled());
  enqueue(view.raw);
}
void chooses_wrapper(View view) {
  const View chosen = view.raw ? view : View::current();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}} from 'View::current'
  enqueue(chosen.raw);
}
void wraps_legacy(View view) {
  if (!view.raw)
    view = View(cudaStreamLegacy);
  enqueue(view.raw);
}

void captured_by_lambda(cudaStream_t stream) {
  const auto choose = [&] { return stream ? stream : pooled(); };
  // CHECK: :[[@LINE-1]]:36: warning: an explicit 0 for parameter 'stream'
  enqueue(choose());
}

struct StreamView {
  void follow(StreamView earlier, cudaEvent_t event) const {
    cudaEventRecord(event, earlier.handle);
    cudaStreamWaitEvent(handle, event);
  }
  cudaStream_t handle;
};
void wrapper_is_passed_by_value(StreamView mine, const StreamView &producer, cudaEvent_t event) {
  if (producer.handle)
    // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for member 'handle' is treated as absent
    mine.follow(producer, event);
}
struct OptionalView {
  cudaStream_t get() const { return handle; }
  void awaitedBy(cudaEvent_t event) const { cudaEventRecord(event, handle); }
  cudaStream_t handle;
};
static void recordOn(OptionalView view, cudaEvent_t event) { view.awaitedBy(event); }
void wrapper_is_in_an_optional(std::optional<OptionalView> producer, cudaStream_t mine, cudaEvent_t event) {
  if (producer && producer->get()) {
    // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for {{.*}} is treated as absent
    recordOn(*producer, event);
    cudaStreamWaitEvent(mine, event);
  }
}
void givesOptional(cudaStream_t producer, cudaStream_t mine, cudaEvent_t event) {
  wrapper_is_in_an_optional(OptionalView{producer}, mine, event);
}

// Each of these gets its own copy of the wrapper.
static void hop4(StreamView mine, StreamView other, cudaEvent_t event) { mine.follow(other, event); }
static void hop3(StreamView mine, StreamView other, cudaEvent_t event) { hop4(mine, other, event); }
static void hop2(StreamView mine, StreamView other, cudaEvent_t event) { hop3(mine, other, event); }
static void hop1(StreamView mine, StreamView other, cudaEvent_t event) { hop2(mine, other, event); }
void wrapper_is_handed_down(StreamView mine, StreamView producer, cudaEvent_t event) {
  if (producer.handle)
    // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for member 'handle' is treated as absent
    hop1(mine, producer, event);
}
void another_wrapper_is_handed_down(StreamView mine, StreamView producer, StreamView other, cudaEvent_t event) {
  if (producer.handle)
    hop1(mine, other, event);
}
void zero_is_handed_down_too(StreamView mine, StreamView producer, cudaEvent_t event) {
  if (producer.handle)
    hop1(mine, producer, event);
  else
    hop1(mine, StreamView{cudaStreamLegacy}, event);
}
void another_is_handed_down_instead(StreamView mine, StreamView producer, cudaEvent_t event) {
  if (producer.handle)
    // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for member 'handle' is treated as absent
    hop1(mine, producer, event);
  else
    hop1(mine, StreamView{pooled()}, event);
}
static void overwritesItsCopy(StreamView mine, StreamView other, cudaEvent_t event) {
  other = mine;
  hop2(mine, other, event);
}
void copy_is_overwritten(StreamView mine, StreamView producer, cudaEvent_t event) {
  if (producer.handle)
    overwritesItsCopy(mine, producer, event);
}
