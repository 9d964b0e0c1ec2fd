// Leaks that only show beside what other paths do: early returns, resources that unseen code
// borrows, error paths that merge, and out parameters.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:
// RUN: %streamtidy %s --config='{CheckOptions: {StrictMode: true}}' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STRICT --implicit-check-not=warning:

#include <cuda_runtime.h>
#include <functional>
#include <vector>

#define TRY(call)                    \
  if (cudaError_t status = (call))   \
  return status
#define THROW(call) \
  if (call)         \
  throw 1
#define JUMP(call)        \
  if ((result = (call)))  \
  goto fail

bool isCached(int key);

cudaError_t nothing_to_do(int count) {
  void *in, *out;
  // CHECK: :[[@LINE+1]]:3: warning: device memory 'in' leaks when the function returns early
  cudaMalloc(&in, 128);
  cudaMalloc(&out, 128);
  if (count == 0)
    // CHECK: :[[@LINE+2]]:5: note: this return leaves it without an owner
    // CHECK: :[[@LINE-3]]:3: note: device memory 'out' leaks the same way
    return cudaSuccess;
  cudaFree(in);
  return cudaFree(out);
}
cudaError_t returns_before_acquiring(int count) {
  if (count == 0)
    return cudaSuccess;
  void *buf;
  TRY(cudaMalloc(&buf, 128));
  return cudaFree(buf);
}
void nothing_was_allocated(int count) {
  void *buf;
  cudaMalloc(&buf, count * sizeof(float));
  if (count <= 0)
    return;
  cudaFree(buf);
}
int answer_is_cached(int key) {
  cudaEvent_t done;
  // CHECK: :[[@LINE+1]]:3: warning: event 'done' leaks when the function returns early
  cudaEventCreate(&done);
  if (isCached(key))
    return 0;
  cudaEventDestroy(done);
  return 0;
}
void returns_from_a_loop(const std::vector<int> &sizes) {
  for (int size : sizes) {
    void *buf;
    // CHECK: :[[@LINE+1]]:5: warning: device memory 'buf' leaks when the function returns early
    cudaMalloc(&buf, 128);
    if (size > 128)
      return;
    cudaFree(buf);
  }
}
void conditions_may_exclude_each_other(bool times, bool isQuiet) {
  cudaEvent_t start = nullptr;
  if (times)
    cudaEventCreate(&start);
  if (isQuiet)
    return;
  if (start)
    cudaEventDestroy(start);
}
int only_the_failure_releases(int key) {
  cudaStream_t forever;
  cudaStreamCreate(&forever);
  if (key >= 0)
    return 0;
  cudaStreamDestroy(forever);
  return -1;
}

bool isRuntimeAlive();
struct Buffer {
  Buffer() { cudaMalloc(&data, 128); }
  ~Buffer() {
    if (isRuntimeAlive())
      cudaFree(data);
  }
  void *data;
};
cudaError_t destructor_may_decline(int count) {
  Buffer buffer;
  if (count == 0)
    return cudaSuccess;
  TRY(cudaMemset(buffer.data, 0, 128));
  return cudaSuccess;
}

cudaError_t compute(void *buf);
cudaError_t trackAllocation(void *buf);
void dispose(void *buf);
cudaError_t callee_only_borrows() {
  void *buf;
  // CHECK: :[[@LINE+1]]:7: warning: device memory 'buf' leaks when 'compute' fails
  TRY(cudaMalloc(&buf, 128));
  TRY(compute(buf));
  return cudaFree(buf);
}
cudaError_t callee_may_keep() {
  void *buf;
  TRY(cudaMalloc(&buf, 128));
  TRY(compute(buf));
  return cudaDeviceSynchronize();
}
cudaError_t callee_is_named_like_a_keeper() {
  void *buf;
  TRY(cudaMalloc(&buf, 128));
  trackAllocation(buf);
  TRY(cudaDeviceSynchronize());
  return cudaFree(buf);
}
bool failure_hands_it_on(int key) {
  void *buf;
  cudaMalloc(&buf, 128);
  compute(buf);
  if (!isCached(key)) {
    dispose(buf);
    return false;
  }
  cudaFree(buf);
  return true;
}

struct Table {
  ~Table() { cudaFree(rows); }
  void build(const std::function<void(void *)> &fill);
  void load(const std::vector<int> &sizes);
  void loadSafely(const std::vector<int> &sizes);
  void *rows = nullptr;
  std::vector<void *> columns;
};
void Table::build(const std::function<void(void *)> &fill) {
  void *block;
  // CHECK: :[[@LINE+1]]:9: warning: device memory 'block' leaks when 'cudaDeviceSynchronize' fails
  THROW(cudaMalloc(&block, 128));
  fill(block);
  THROW(cudaDeviceSynchronize());
  rows = block;
}
void Table::load(const std::vector<int> &sizes) {
  for (int size : sizes) {
    void *column;
    // CHECK: :[[@LINE+1]]:11: warning: device memory 'column' leaks when 'cudaMemset' fails
    THROW(cudaMalloc(&column, size));
    THROW(cudaMemset(column, 0, size));
    columns.push_back(column);
  }
}
void Table::loadSafely(const std::vector<int> &sizes) {
  for (int size : sizes) {
    void *column;
    THROW(cudaMalloc(&column, size));
    columns.push_back(column);
    THROW(cudaMemset(column, 0, size));
  }
}

struct Queue {
  void *scratch;
  void *spare;
};
cudaError_t label_is_reached_before_the_store(Queue *queue) {
  cudaError_t result;
  void *buf;
  // CHECK: :[[@LINE+1]]:8: warning: device memory 'buf' leaks when 'cudaMemset' fails
  JUMP(cudaMalloc(&buf, 128));
  JUMP(cudaMemset(buf, 0, 128));
  queue->scratch = buf;
  JUMP(cudaDeviceSynchronize());
fail:
  return result;
}
cudaError_t each_side_has_an_owner(Queue *queue, bool isSpare) {
  cudaError_t result;
  void *buf;
  JUMP(cudaMalloc(&buf, 128));
  if (isSpare)
    queue->spare = buf;
  else
    queue->scratch = buf;
  JUMP(cudaDeviceSynchronize());
fail:
  return result;
}

cudaError_t one_failure_cleans_up(void **out) {
  // CHECK: :[[@LINE+1]]:7: warning: device memory {{.*}}leaks when 'cudaDeviceSynchronize' fails
  TRY(cudaMalloc(out, 128));
  if (cudaError_t status = cudaMemset(*out, 0, 128)) {
    cudaFree(*out);
    return status;
  }
  // CHECK: :[[@LINE+1]]:3: note: this return leaves it in 'out', assuming a caller that frees it only
  TRY(cudaDeviceSynchronize());
  return cudaSuccess;
}
cudaError_t no_failure_cleans_up(void **out) {
  // STRICT: :[[@LINE+1]]:7: warning: device memory {{.*}}leaks when 'cudaMemset' fails
  TRY(cudaMalloc(out, 128));
  TRY(cudaMemset(*out, 0, 128));
  return cudaSuccess;
}
cudaError_t member_is_left_dangling(Queue *queue) {
  // CHECK: :[[@LINE+1]]:7: warning: device memory 'queue->scratch' leaks when 'cudaDeviceSynchronize'
  TRY(cudaMalloc(&queue->scratch, 128));
  if (cudaError_t status = cudaMemset(queue->scratch, 0, 128)) {
    cudaFree(queue->scratch);
    return status;
  }
  TRY(cudaDeviceSynchronize());
  return cudaSuccess;
}
cudaError_t caller_may_free_what_is_set(Queue *queue) {
  TRY(cudaMalloc(&queue->scratch, 128));
  if (cudaError_t status = cudaMemset(queue->scratch, 0, 128)) {
    cudaFree(queue->scratch);
    queue->scratch = nullptr;
    return status;
  }
  TRY(cudaDeviceSynchronize());
  return cudaSuccess;
}

static bool open(void **out, int key) {
  cudaMalloc(out, 128);
  if (!isCached(key))
    return false;
  return true;
}
void frees_only_on_success(int key) {
  void *buf;
  // CHECK: :[[@LINE+1]]:7: warning: device memory {{.*}}leaks when a later step fails
  if (open(&buf, key))
    cudaFree(buf);
}
void always_frees(int key) {
  void *buf;
  if (open(&buf, key))
    cudaMemset(buf, 0, 128);
  cudaFree(buf);
}

void validateCount(int count);
static void setCount(int count) {
  validateCount(count);
  if (count < 1)
    throw count;
}
void input_was_validated_before(int count) {
  validateCount(count);
  void *data;
  cudaMalloc(&data, 64);
  setCount(count);
  cudaFree(data);
}
void input_is_validated_too_late(int count) {
  void *data;
  // CHECK: :[[@LINE+1]]:3: warning: device memory 'data' leaks
  cudaMalloc(&data, 64);
  setCount(count);
  cudaFree(data);
}
