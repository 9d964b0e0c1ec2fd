// Error paths that lose a resource, in each style of check macro, and the owners that prevent it.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cuda_runtime.h>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#define RETURN_IF_FAILED(call)         \
  do {                                 \
    const cudaError_t status = (call); \
    if (status != cudaSuccess)         \
      return status;                   \
  } while (0)
#define GOTO_IF_FAILED(call, label)     \
  if ((result = (call)) != cudaSuccess) \
  goto label
#define THROW_IF_FAILED(call) throwIfFailed((call), #call)
#define EXIT_IF_FAILED(call) exitIfFailed(call)

static void throwIfFailed(cudaError_t status, const char *call) {
  if (status != cudaSuccess)
    throw std::runtime_error(call);
}

static void exitIfFailed(cudaError_t status) {
  if (status)
    std::exit(1);
}

static cudaError_t query() {
  int count;
  return cudaGetDeviceCount(&count);
}

cudaError_t macro_returns(cudaStream_t *out) {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:20: warning: stream 'stream' leaks when 'cudaGetDeviceCount' fails
  RETURN_IF_FAILED(cudaStreamCreate(&stream));
  RETURN_IF_FAILED(query());
  *out = stream;
  return cudaSuccess;
}
cudaError_t query_comes_first(cudaStream_t *out) {
  cudaStream_t stream;
  RETURN_IF_FAILED(query());
  RETURN_IF_FAILED(cudaStreamCreate(&stream));
  *out = stream;
  return cudaSuccess;
}
cudaError_t out_parameter_owns(cudaStream_t *out) {
  RETURN_IF_FAILED(cudaStreamCreate(out));
  RETURN_IF_FAILED(query());
  return cudaSuccess;
}

cudaStream_t macro_throws() {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:19: warning: stream 'stream' leaks when 'cudaGetDeviceCount' fails
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  THROW_IF_FAILED(query());
  return stream;
}
cudaStream_t handler_releases() {
  cudaStream_t stream;
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  try {
    THROW_IF_FAILED(query());
  } catch (...) {
    cudaStreamDestroy(stream);
    throw;
  }
  return stream;
}
cudaStream_t macro_exits() {
  cudaStream_t stream;
  EXIT_IF_FAILED(cudaStreamCreate(&stream));
  EXIT_IF_FAILED(query());
  return stream;
}

[[noreturn]] void fatal(const char *message);
cudaStream_t call_does_not_return() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  if (query() != cudaSuccess)
    fatal("query");
  assert(query() == cudaSuccess);
  return stream;
}
cudaStream_t exception_terminates() noexcept {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  THROW_IF_FAILED(query());
  return stream;
}

cudaError_t macro_jumps_past_release() {
  cudaError_t result;
  void *buf;
  // CHECK: :[[@LINE+1]]:18: warning: device memory 'buf' leaks when 'cudaGetDeviceCount' fails
  GOTO_IF_FAILED(cudaMalloc(&buf, 128), done);
  GOTO_IF_FAILED(query(), done);
  cudaFree(buf);
done:
  return result;
}
cudaError_t macro_jumps_to_release() {
  cudaError_t result;
  void *buf;
  GOTO_IF_FAILED(cudaMalloc(&buf, 128), done);
  GOTO_IF_FAILED(query(), release);
release:
  cudaFree(buf);
done:
  return result;
}

cudaError_t second_acquisition_fails() {
  void *first, *second;
  // CHECK: :[[@LINE+1]]:20: warning: device memory 'first' leaks when 'cudaMalloc' fails
  RETURN_IF_FAILED(cudaMalloc(&first, 128));
  RETURN_IF_FAILED(cudaMalloc(&second, 128));
  cudaFree(first);
  cudaFree(second);
  return cudaSuccess;
}

cudaError_t only_releases_fail() {
  void *first = nullptr, *second = nullptr;
  cudaMalloc(&first, 128);
  cudaMalloc(&second, 128);
  RETURN_IF_FAILED(cudaFree(first));
  RETURN_IF_FAILED(cudaFree(second));
  return cudaSuccess;
}

cudaError_t held_for_life() {
  cudaStream_t stream;
  RETURN_IF_FAILED(cudaStreamCreate(&stream));
  RETURN_IF_FAILED(query());
  return cudaSuccess;
}

int main() {
  void *buf;
  RETURN_IF_FAILED(cudaMalloc(&buf, 128));
  RETURN_IF_FAILED(query());
  cudaFree(buf);
}

cudaStream_t globalStream;
cudaError_t global_owns() {
  RETURN_IF_FAILED(cudaStreamCreate(&globalStream));
  RETURN_IF_FAILED(query());
  return cudaStreamDestroy(globalStream);
}

using StreamOwner = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;
StreamOwner smart_pointer_comes_late() {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:19: warning: stream 'stream' leaks when 'cudaGetDeviceCount' fails
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  THROW_IF_FAILED(query());
  return {stream, cudaStreamDestroy};
}
StreamOwner smart_pointer_owns() {
  cudaStream_t stream;
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  StreamOwner owner(stream, cudaStreamDestroy);
  THROW_IF_FAILED(query());
  return owner;
}
std::shared_ptr<void> only_bad_alloc_can_fail(std::vector<int> &log) {
  void *buf;
  THROW_IF_FAILED(cudaMalloc(&buf, 128));
  log.push_back(1);
  return {buf, cudaFree};
}

struct Guard {
  ~Guard() {
    if (armed)
      action();
  }
  std::function<void()> action;
  bool armed = true;
};
cudaStream_t guard_disarmed_early() {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:19: warning: stream 'stream' leaks when 'cudaGetDeviceCount' fails
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  Guard guard{[&] { cudaStreamDestroy(stream); }};
  guard.armed = false;
  THROW_IF_FAILED(query());
  return stream;
}
cudaStream_t guard_is_armed() {
  cudaStream_t stream;
  THROW_IF_FAILED(cudaStreamCreate(&stream));
  Guard guard{[&] { cudaStreamDestroy(stream); }};
  THROW_IF_FAILED(query());
  guard.armed = false;
  return stream;
}

struct ConstructorThrows {
  ConstructorThrows() {
    // CHECK: :[[@LINE+1]]:21: warning: stream 'stream' leaks when 'cudaGetDeviceCount' fails
    THROW_IF_FAILED(cudaStreamCreate(&stream));
    THROW_IF_FAILED(query());
  }
  ~ConstructorThrows() { cudaStreamDestroy(stream); }
  cudaStream_t stream;
};
struct ConstructorDelegates {
  ConstructorDelegates() = default;
  explicit ConstructorDelegates(unsigned flags) : ConstructorDelegates() {
    THROW_IF_FAILED(cudaStreamCreateWithFlags(&stream, flags));
    THROW_IF_FAILED(query());
  }
  ~ConstructorDelegates() { cudaStreamDestroy(stream); }
  cudaStream_t stream = nullptr;
};
struct TwoPhase {
  cudaError_t initialize() {
    RETURN_IF_FAILED(cudaStreamCreate(&stream));
    return query();
  }
  ~TwoPhase() { cudaStreamDestroy(stream); }
  cudaStream_t stream = nullptr;
};

struct Worker {
  ~Worker() { cudaStreamDestroy(stream); }
  cudaStream_t stream = nullptr;
};
Worker *raw_owner_is_lost() {
  Worker *worker = new Worker;
  // CHECK: :[[@LINE+1]]:19: warning: stream 'worker->stream' leaks when 'cudaGetDeviceCount' fails
  THROW_IF_FAILED(cudaStreamCreate(&worker->stream));
  THROW_IF_FAILED(query());
  return worker;
}
std::unique_ptr<Worker> destructor_will_run() {
  auto worker = std::make_unique<Worker>();
  THROW_IF_FAILED(cudaStreamCreate(&worker->stream));
  THROW_IF_FAILED(query());
  return worker;
}

std::vector<cudaEvent_t> loop_loses_earlier_events(int count) {
  std::vector<cudaEvent_t> events(count);
  for (cudaEvent_t &event : events)
    // CHECK: :[[@LINE+1]]:21: warning: event 'event' leaks when 'cudaEventCreate' fails
    THROW_IF_FAILED(cudaEventCreate(&event));
  return events;
}

cudaError_t loop_unwinds_what_it_made(cudaEvent_t *out, int count) {
  std::vector<cudaEvent_t> events(count);
  for (int i = 0; i < count; ++i) {
    if (cudaError_t status = cudaEventCreate(&events[i])) {
      while (i-- > 0)
        cudaEventDestroy(events[i]);
      return status;
    }
  }
  for (int i = 0; i < count; ++i)
    out[i] = events[i];
  return cudaSuccess;
}

void adopt(cudaStream_t stream);
bool readConfiguration();
bool unseen_step_fails(cudaStream_t *out) {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:3: warning: stream 'stream' leaks when a later step fails
  cudaStreamCreate(&stream);
  if (!readConfiguration())
    return false;
  *out = stream;
  return true;
}
bool unseen_callee_may_keep(cudaStream_t *out) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  adopt(stream);
  if (query() != cudaSuccess)
    return false;
  *out = stream;
  return true;
}

bool toolkit_call_does_not_keep(cudaStream_t *out) {
  cudaStream_t stream;
  int priority;
  // CHECK: :[[@LINE+1]]:3: warning: stream 'stream' leaks when 'cudaStreamGetPriority' fails
  cudaStreamCreate(&stream);
  if (cudaStreamGetPriority(stream, &priority) != cudaSuccess)
    return false;
  *out = stream;
  return true;
}

bool argument_checked_too_late(void **out, int count) {
  void *buf;
  // CHECK: :[[@LINE+1]]:3: warning: device memory 'buf' leaks when a later step fails
  cudaMalloc(&buf, 128);
  if (count < 0)
    throw std::invalid_argument("count");
  *out = buf;
  return true;
}

cudaError_t chained_status() {
  void *buf = nullptr;
  cudaError_t status = cudaMalloc(&buf, 128);
  if (status == cudaSuccess)
    status = query();
  if (status == cudaSuccess)
    status = cudaMemset(buf, 0, 128);
  if (buf)
    cudaFree(buf);
  return status;
}

bool two_acquisitions_in_one_test(cudaEvent_t *out) {
  cudaEvent_t start, stop;
  // CHECK: :[[@LINE+1]]:7: warning: event 'start' leaks when 'cudaEventCreate' fails
  if (cudaEventCreate(&start) || cudaEventCreate(&stop))
    return false;
  out[0] = start;
  out[1] = stop;
  return true;
}

cudaError_t own_stream_only_if_none_given(std::optional<cudaStream_t> given) {
  cudaStream_t stream;
  if (given)
    stream = *given;
  else
    RETURN_IF_FAILED(cudaStreamCreate(&stream));
  const cudaError_t status = query();
  if (!given)
    cudaStreamDestroy(stream);
  return status;
}

void *retry_after_failure(size_t bytes) {
  void *buf;
  while (cudaMalloc(&buf, bytes) != cudaSuccess) {
    bytes /= 2;
    if (bytes == 0)
      return nullptr;
  }
  return buf;
}

std::optional<CUcontext> context_stays_current(CUdevice device) {
  CUcontext context;
  int major;
  if (cuCtxCreate(&context, nullptr, 0, device))
    return {};
  if (cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))
    return {};
  // CHECK: :[[@LINE-4]]:7: {{warning}}: context 'context' leaks, and stays current on this thread,
  return context;
}

cudaError_t reset_releases_everything() {
  void *buf;
  RETURN_IF_FAILED(cudaMalloc(&buf, 128));
  if (cudaError_t status = query()) {
    cudaDeviceReset();
    return status;
  }
  return cudaFree(buf);
}

bool context_takes_its_memory_along(CUdevice device) {
  CUcontext context;
  CUdeviceptr buf;
  if (cuCtxCreate(&context, nullptr, 0, device))
    return false;
  if (cuMemAlloc(&buf, 128) || cuMemsetD8(buf, 0, 128)) {
    cuCtxDestroy(context);
    return false;
  }
  cuMemFree(buf);
  cuCtxDestroy(context);
  return true;
}

// Formatting is no step that can fail, whatever its helper tests.
static void describe(int number) {
  if (snprintf(nullptr, 0, "%d", number) + 1 <= 0)
    throw number;
}
void formats_a_message(int number) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  describe(number);
  cudaEventDestroy(event);
}
