// Wrapper libraries as frameworks write them: status objects, check helpers, guards and handles.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cuda_runtime.h>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

class Status {
public:
  Status() = default;
  explicit Status(std::string message)
      : message(std::make_unique<std::string>(std::move(message))) {}
  bool ok() const { return message == nullptr; }

private:
  std::unique_ptr<std::string> message;
};

inline Status toStatus(cudaError_t error) {
  return error == cudaSuccess ? Status() : Status(cudaGetErrorString(error));
}

#define TRY(expression)                    \
  do {                                     \
    Status status = (expression);          \
    if (__builtin_expect(!status.ok(), 0)) \
      return status;                       \
  } while (0)
#define CUDA_TRY(call) TRY(toStatus(call))

Status status_object_returns_early(cudaStream_t *out) {
  cudaStream_t stream;
  int device;
  // CHECK: :[[@LINE+1]]:12: warning: stream 'stream' leaks when 'cudaGetDevice' fails
  CUDA_TRY(cudaStreamCreate(&stream));
  CUDA_TRY(cudaGetDevice(&device));
  *out = stream;
  return {};
}
Status status_object_of_the_acquisition(cudaStream_t *out) {
  cudaStream_t stream;
  CUDA_TRY(cudaStreamCreate(&stream));
  *out = stream;
  return {};
}

Status convert(cudaError_t error, const char *text);
Status unseen_conversion_of_the_acquisition(cudaStream_t *out) {
  cudaStream_t stream;
  TRY(convert(cudaStreamCreate(&stream), "create"));
  *out = stream;
  return {};
}

Status describe(cudaError_t error, const char *text);
static Status finish(cudaStream_t stream) {
  TRY(describe(cudaStreamSynchronize(stream), "wait"));
  return {};
}
Status unseen_conversion_keeps_the_order(void *buf, cudaStream_t a, cudaStream_t b) {
  TRY(describe(cudaMemsetAsync(buf, 0, 8, a), "clear"));
  TRY(finish(a));
  return describe(cudaMemsetAsync(buf, 0, 8, b), "clear");
}

static std::optional<cudaEvent_t> tryEvent() {
  cudaEvent_t event;
  if (cudaEventCreate(&event))
    return {};
  return event;
}
bool second_optional_is_empty(cudaEvent_t *out) {
  // CHECK: :[[@LINE+1]]:16: warning: event 'event' leaks when 'cudaEventCreate' fails
  auto start = tryEvent();
  if (!start)
    return false;
  auto stop = tryEvent();
  if (!stop)
    return false;
  out[0] = *start;
  out[1] = *stop;
  return true;
}

struct Fatal {
  ~Fatal() {
    std::cerr << text.str();
    std::abort();
  }
  std::ostringstream text;
};
#define MUST(call)           \
  if ((call) != cudaSuccess) \
  Fatal().text << #call
cudaStream_t logger_aborts_in_its_destructor() {
  cudaStream_t stream;
  int device;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaGetDevice(&device)) << "no device";
  return stream;
}

struct Raise {
  ~Raise() noexcept(false) { throw std::runtime_error(text.str()); }
  std::ostringstream text;
};
#define ENSURE(call)         \
  if ((call) != cudaSuccess) \
  Raise().text << #call
cudaStream_t logger_throws_in_its_destructor() {
  cudaStream_t stream;
  int device;
  // CHECK: :[[@LINE+1]]:10: warning: stream 'stream' leaks when 'cudaGetDevice' fails
  ENSURE(cudaStreamCreate(&stream));
  ENSURE(cudaGetDevice(&device)) << "no device";
  return stream;
}

void reportAndExit(const char *what);
bool unseen_reporter_may_not_return(void *buf, cudaStream_t a, cudaStream_t b, int mode) {
  cudaMemsetAsync(buf, 0, 8, a);
  if (mode == 0)
    cudaStreamSynchronize(a);
  else if (mode == 1)
    cudaDeviceSynchronize();
  else
    reportAndExit("mode");
  return cudaMemsetAsync(buf, 0, 8, b) == cudaSuccess;
}

template <class T, cudaError_t (*Destroy)(T)> class Handle {
public:
  Handle() = default;
  Handle(const Handle &) = delete;
  ~Handle() {
    if (raw)
      Destroy(raw);
  }
  T *operator&() { return &raw; }
  T release() {
    T old = raw;
    raw = nullptr;
    return old;
  }

private:
  T raw = nullptr;
};
Status handle_released_early(cudaStream_t *out) {
  Handle<cudaStream_t, cudaStreamDestroy> owner;
  int device;
  // CHECK: :[[@LINE+1]]:12: warning: stream 'owner' leaks when 'cudaGetDevice' fails
  CUDA_TRY(cudaStreamCreate(&owner));
  cudaStream_t stream = owner.release();
  CUDA_TRY(cudaGetDevice(&device));
  *out = stream;
  return {};
}
Status handle_released_last(cudaStream_t *out) {
  Handle<cudaStream_t, cudaStreamDestroy> owner;
  int device;
  CUDA_TRY(cudaStreamCreate(&owner));
  CUDA_TRY(cudaGetDevice(&device));
  *out = owner.release();
  return {};
}

Status cleanups_run_from_a_list() {
  struct Cleanups {
    ~Cleanups() {
      for (auto action = actions.rbegin(); action != actions.rend(); ++action)
        (*action)();
    }
    std::vector<std::function<void()>> actions;
  } cleanups;
  void *buf;
  CUDA_TRY(cudaMalloc(&buf, 8));
  cleanups.actions.push_back([=] { cudaFree(buf); });
  CUDA_TRY(cudaMemset(buf, 0, 8));
  return {};
}

Status null_shared_pointer_as_guard() {
  void *buf;
  CUDA_TRY(cudaMalloc(&buf, 8));
  std::shared_ptr<void> guard(nullptr, [&](void *) { cudaFree(buf); });
  CUDA_TRY(cudaMemset(buf, 0, 8));
  return {};
}

Status key_of_a_map_owns(std::unordered_map<void *, size_t> &sizes) {
  void *buf;
  CUDA_TRY(cudaMalloc(&buf, 8));
  sizes[buf] = 8;
  CUDA_TRY(cudaMemset(buf, 0, 8));
  sizes.erase(buf);
  return toStatus(cudaFree(buf));
}

struct Owner {
  explicit Owner(cudaStream_t stream);
  ~Owner();
};
Status unseen_constructor_takes_it(std::unique_ptr<Owner> &out) {
  cudaStream_t stream;
  int device;
  CUDA_TRY(cudaStreamCreate(&stream));
  auto owner = std::make_unique<Owner>(stream);
  CUDA_TRY(cudaGetDevice(&device));
  out = std::move(owner);
  return {};
}

struct Opaque {
  ~Opaque();
  cudaStream_t stream = nullptr;
};
Status unseen_destructor_may_release(std::unique_ptr<Opaque> &out) {
  auto opaque = std::make_unique<Opaque>();
  int device;
  CUDA_TRY(cudaStreamCreate(&opaque->stream));
  CUDA_TRY(cudaGetDevice(&device));
  out = std::move(opaque);
  return {};
}

struct Queue {
  cudaStream_t get() const { return reinterpret_cast<cudaStream_t>(id); }
  bool operator==(const Queue &other) const { return id == other.id; }
  std::uintptr_t id;
};
void handles_kept_as_integers(void *buf, Queue a, Queue b) {
  cudaMemsetAsync(buf, 0, 8, a.get());
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b.get()'
  cudaMemsetAsync(buf, 0, 8, b.get());
}
void wrappers_compared_equal(void *buf, Queue a, Queue b) {
  cudaMemsetAsync(buf, 0, 8, a.get());
  if (!(a == b))
    cudaStreamSynchronize(a.get());
  cudaMemsetAsync(buf, 0, 8, b.get());
}

struct Numbered {
  int index;
  cudaStream_t stream;
};
void streams_compared_by_their_number(void *buf, Numbered *a, Numbered *b) {
  cudaMemsetAsync(buf, 0, 8, a->stream);
  if (a != b)
    cudaStreamSynchronize(a->stream);
  cudaMemsetAsync(buf, 0, 8, b->stream);
}

void streams_compared_by_index(void *buf, cudaStream_t *streams, int a, int b) {
  cudaMemsetAsync(buf, 0, 8, streams[a]);
  if (a != b)
    cudaStreamSynchronize(streams[a]);
  cudaMemsetAsync(buf, 0, 8, streams[b]);
}

struct Storage {
  void *data;
  std::map<cudaStream_t, cudaEvent_t> uses;
  void mark(cudaStream_t stream) {
    cudaEvent_t &event = uses[stream];
    if (!event)
      cudaEventCreate(&event);
    cudaEventRecord(event, stream);
  }
  void release(cudaStream_t owner) {
    for (auto &[stream, event] : uses)
      cudaStreamWaitEvent(owner, event);
    cudaFreeAsync(data, owner);
  }
};
void use_is_not_marked(void *buf, cudaStream_t owner, cudaStream_t worker) {
  Storage storage{buf};
  cudaMemsetAsync(buf, 0, 8, worker);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is freed on stream 'owner'
  storage.release(owner);
}
void use_is_marked_on_new_storage(void *buf, cudaStream_t owner, cudaStream_t worker) {
  Storage storage{buf};
  cudaMemsetAsync(buf, 0, 8, worker);
  storage.mark(worker);
  storage.release(owner);
}

struct DeviceGuard {
  explicit DeviceGuard(int device) {
    cudaGetDevice(&saved);
    if (saved != device)
      cudaSetDevice(device);
  }
  ~DeviceGuard() { cudaSetDevice(saved); }
  int saved;
};
void guards_select_one_device(void *buf, void *host, int device) {
  {
    DeviceGuard guard(device);
    cudaMemset(buf, 0, 8);
  }
  DeviceGuard guard(device);
  cudaMemcpy(host, buf, 8, cudaMemcpyDeviceToHost);
}

void device_is_asked_of_the_pointer(void *buf, void *host) {
  cudaMemset(buf, 0, 8);
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, buf);
  cudaSetDevice(attributes.device);
  cudaMemcpy(host, buf, 8, cudaMemcpyDeviceToHost);
}

struct Tensor {
  template <class T> T *data() const { return static_cast<T *>(storage.get()) + offset; }
  Tensor slice(size_t first) const { return {storage, offset + first}; }
  std::shared_ptr<void> storage;
  size_t offset;
};
void slices_share_storage(const Tensor &tensor, cudaStream_t a, cudaStream_t b) {
  cudaMemsetAsync(tensor.data<float>(), 0, 64, a);
  // CHECK: :[[@LINE+1]]:3: warning: 'tensor.slice(8).data<float>()' is written on stream 'b'
  cudaMemsetAsync(tensor.slice(8).data<float>(), 0, 64, b);
}
void slices_are_disjoint(const Tensor &tensor, cudaStream_t a, cudaStream_t b) {
  cudaMemsetAsync(tensor.data<float>(), 0, 64, a);
  cudaMemsetAsync(tensor.slice(16).data<float>(), 0, 64, b);
}

struct Options {
  bool graphs;
  bool profile;
};
Status options_exclude_each_other(const Options &options, cudaStream_t stream, cudaGraph_t *graph) {
  if (options.graphs && options.profile)
    return Status("unsupported");
  if (options.graphs)
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  if (options.profile)
    cudaStreamSynchronize(stream);
  if (options.graphs)
    cudaStreamEndCapture(stream, graph);
  return {};
}

class Runner {
public:
  Status begin_and_end_in_two_methods(void *buf) {
    TRY(start());
    // CHECK: :[[@LINE+1]]:5: warning: the function is left while
    CUDA_TRY(cudaMemsetAsync(buf, 0, 8, stream));
    return stop();
  }

private:
  Status start() { return toStatus(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); }
  Status stop() { return toStatus(cudaStreamEndCapture(stream, &graph)); }
  cudaStream_t stream;
  cudaGraph_t graph;
};
