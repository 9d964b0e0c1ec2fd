// A wait is understood if deleting it would be reported. waits-deleted.test deletes each of these.
//
// RUN: rm -rf %t
// RUN: streamtidy %s --show-waits --cache-dir=%t -- 2>&1 | FileCheck %s --implicit-check-not=remark: --implicit-check-not=warning:
// RUN: streamtidy %s --show-waits --cache-dir=%t -- 2>&1 | FileCheck %s
//
// A default run gives the same counts, in a line of their own, and nothing on standard output.
// RUN: streamtidy %s --cache-dir=%t -- 2>%t.err | count 0
// RUN: FileCheck %s --check-prefix=SUMMARY --match-full-lines < %t.err
// SUMMARY:      streamtidy: followed {{[0-9]+}} of {{[0-9]+}} stream operations; understood 9 of 15 waits
// SUMMARY-NEXT: streamtidy: 0 findings in 1 file
//
// RUN: streamtidy %s --show-waits --format=gitlab -- 2>%t.err | %python -m json.tool
// RUN: grep -c remark: %t.err | grep -x 15
//
// Only an enabled check can report a deletion.
// RUN: streamtidy %s --checks='-*,stream-unsynchronized-host-access' -- 2>&1 | grep 'understood 4 of 15 waits'

#include <cuda_runtime.h>

void inspect(void *);
__global__ void fill(int *data) { data[threadIdx.x] = 1; }

void event_orders_two_streams(int *data, cudaStream_t a, cudaStream_t b, cudaEvent_t ready) {
  cudaMemsetAsync(data, 0, 128, a);
  cudaEventRecord(ready, a);
  cudaStreamWaitEvent(b, ready);
  fill<<<1, 32, 0, b>>>(data);
  // CHECK: :[[@LINE-2]]:3: remark: 'cudaStreamWaitEvent' is understood
  // CHECK: :[[@LINE-2]]:3: note: without it, 'data' is written on stream 'b' while a write on stream 'a' may still be running (stream-unsynchronized-buffer-use)
  // CHECK: :[[@LINE-6]]:3: note: the earlier write is enqueued on stream 'a' here
}

int each_wait_covers_for_the_other(int *data, int *host, cudaStream_t stream) {
  cudaMemcpyAsync(host, data, 4, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: what 'cudaStreamSynchronize' orders is not known: the analysis saw no later access that depends on it alone
  cudaDeviceSynchronize();
  // CHECK: :[[@LINE-1]]:3: remark: what 'cudaDeviceSynchronize' orders is not known: the analysis knew of no pending work here
  return *host;
}

int unseen_code_may_wait_too(int *data, int *host, cudaStream_t stream) {
  cudaMemcpyAsync(host, data, 4, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: what 'cudaStreamSynchronize' orders is not known
  inspect(host);
  return *host;
}

void never_reached(cudaStream_t stream) {
  int rounds = 0;
  if (rounds)
    cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:5: remark: what 'cudaStreamSynchronize' orders is not known: the analysis did not reach it
}

// Each call of a wrapper is a wait of its own.
static void syncStream(cudaStream_t stream) { cudaStreamSynchronize(stream); }

int through_a_wrapper(int *data, int *host, cudaStream_t stream) {
  syncStream(stream);
  // CHECK: :[[@LINE-1]]:3: remark: what 'syncStream' orders is not known
  cudaMemcpyAsync(host, data, 4, cudaMemcpyDeviceToHost, stream);
  syncStream(stream);
  // CHECK: :[[@LINE-1]]:3: remark: 'syncStream' is understood
  return *host;
}

template <class T> T download(T *data, cudaStream_t stream) {
  T value;
  cudaMemcpyAsync(&value, data, sizeof value, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamSynchronize' is understood
  return value;
}
float instances_count_once(int *a, float *b) { return download(a, 0) + download(b, 0); }

void contract(int *data, cudaStream_t stream, cudaEvent_t) {
  cudaStream_t side;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(side, event);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamWaitEvent' is understood
  // CHECK: note: without it, 'data' is written on stream 'side', which does not follow stream 'stream'
  // CHECK: note: a caller that is still using 'data' on stream 'stream' is not waited for
  fill<<<1, 32, 0, side>>>(data);
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(stream, event);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamWaitEvent' is understood
  cudaEventDestroy(event);
  cudaStreamDestroy(side);
}

class LifeCycle {
public:
  LifeCycle();
  void push(int value);

private:
  int *staging, *device;
  cudaStream_t stream;
};

LifeCycle::LifeCycle() {
  cudaMallocHost(&staging, 4);
  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
}

void LifeCycle::push(int value) {
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamSynchronize' is understood
  // CHECK: note: when 'push' is called again
  *staging = value;
  cudaMemcpyAsync(device, staging, 4, cudaMemcpyHostToDevice, stream);
}

class Protocol {
public:
  Protocol();
  void start();
  void wait();
  int result() const;

private:
  int *host, *device;
  cudaStream_t stream;
};

Protocol::Protocol() {
  cudaMallocHost(&host, 4);
  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
}
void Protocol::start() { cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream); }
void Protocol::wait() {
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamSynchronize' is understood
  // CHECK: note: when 'result' is called after 'start'
}
int Protocol::result() const { return *host; }

void clear_async(int *data, cudaStream_t stream) { cudaMemsetAsync(data, 0, 4, stream); }
void clear_sync(int *data, cudaStream_t stream) {
  cudaMemsetAsync(data, 0, 4, stream);
  cudaStreamSynchronize(stream);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaStreamSynchronize' is understood
  // CHECK: note: without it, 'clear_sync' is named as a blocking form
}

float timing(cudaEvent_t start, cudaEvent_t stop) {
  float time;
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  // CHECK: :[[@LINE-1]]:3: remark: 'cudaEventSynchronize' is understood
  cudaEventElapsedTime(&time, start, stop);
  return time;
}

void a_copy_that_waits_is_no_wait(int *data, int *host) {
  cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost);
  cudaFree(data);
  cudaDeviceSynchronize();
  // CHECK: :[[@LINE-1]]:3: remark: what 'cudaDeviceSynchronize' orders is not known
}
