// Races between two calls of one object, and the protocols that are none.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:
// RUN: %streamtidy %s --config='{CheckOptions: {StrictMode: true}}' \
// RUN:   | FileCheck %s --check-prefix=STRICT

#include "Inputs/streams.cuh"
#include <functional>

class RefillsStaging {
public:
  RefillsStaging() : staging(pinnedFloats()) {}
  void push(float *to, float value, cudaStream_t stream) {
    // CHECK: :[[@LINE+2]]:5: warning: 'staging' is written by the host while a read on stream 'stream'
    // CHECK: :[[@LINE-2]]:8: note: when 'push' is called again
    *staging = value;
    cudaMemcpyAsync(to, staging, sizeof value, ToDevice, stream);
  }

private:
  float *staging;
};
class GuardsStaging {
public:
  GuardsStaging() : staging(pinnedFloats()) {}
  void push(float *to, float value, cudaStream_t stream) {
    cudaEventSynchronize(sent);
    *staging = value;
    cudaMemcpyAsync(to, staging, sizeof value, ToDevice, stream);
    cudaEventRecord(sent, stream);
  }

private:
  float *staging;
  cudaEvent_t sent;
};

class NoWayToWait {
public:
  void start(const float *from) { cudaMemcpyAsync(host, from, Bytes, ToHost, stream); }
  // CHECK: :[[@LINE+2]]:{{.*}} warning: 'host' is read by the host
  // CHECK: note: when 'result' is called after 'start'
  float result() const { return *host; }

private:
  float *host;
  cudaStream_t stream;
};
class Protocol {
public:
  void start(const float *from) { cudaMemcpyAsync(host, from, Bytes, ToHost, stream); }
  void block() { cudaStreamSynchronize(stream); }
  // STRICT: :[[@LINE+1]]:{{.*}} warning: 'host' is read by the host
  float result() const { return *host; }

private:
  float *host;
  cudaStream_t stream;
};
class CallerHasTheStream {
public:
  void start(const float *from, cudaStream_t stream) { cudaMemcpyAsync(host, from, Bytes, ToHost, stream); }
  float result() const { return *host; }

private:
  float *host;
};
class MethodInAnotherFile {
public:
  void start(const float *from) { cudaMemcpyAsync(host, from, Bytes, ToHost, stream); }
  void complete();
  float result() const { return *host; }

private:
  float *host;
  cudaStream_t stream;
};

class ClearedOnDefaultStream {
public:
  ClearedOnDefaultStream() : sums(deviceFloats()) {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemset(sums, 0, Bytes);
  }
  // CHECK: :[[@LINE+1]]:16: warning: 'sums' is written on stream 'stream' while a write on the default stream
  void add() { fill<<<1, N, 0, stream>>>(sums); }

private:
  float *sums;
  cudaStream_t stream;
};
class ClearedBeforeBlockingStream {
public:
  ClearedBeforeBlockingStream() : sums(deviceFloats()), stream(blockingStream()) { cudaMemset(sums, 0, Bytes); }
  void add() { fill<<<1, N, 0, stream>>>(sums); }

private:
  float *sums;
  cudaStream_t stream;
};

class LosesJoin {
public:
  void begin() {
    cudaStreamBeginCapture(origin, Global);
    cudaEventRecord(event, origin);
    cudaStreamWaitEvent(side, event);
    idle<<<1, 1, 0, side>>>();
  }
  // CHECK: :[[@LINE+1]]:34: warning: the capture of stream 'origin' ends while work on stream 'side' has not been joined
  void end(cudaGraph_t *graph) { cudaStreamEndCapture(origin, graph); }

private:
  cudaStream_t origin, side;
  cudaEvent_t event;
};
class Joins {
public:
  void begin() {
    cudaStreamBeginCapture(origin, Global);
    cudaEventRecord(event, origin);
    cudaStreamWaitEvent(side, event);
    idle<<<1, 1, 0, side>>>();
  }
  void end(cudaGraph_t *graph) {
    cudaEventRecord(event, side);
    cudaStreamWaitEvent(origin, event);
    cudaStreamEndCapture(origin, graph);
  }

private:
  cudaStream_t origin, side;
  cudaEvent_t event;
};

void callback_may_throw(const std::function<void()> &work, cudaStream_t stream, cudaGraph_t *graph) {
  cudaStreamBeginCapture(stream, Global);
  // CHECK: :[[@LINE+1]]:3: warning: the function is left while stream 'stream' is being captured
  work();
  cudaStreamEndCapture(stream, graph);
}
void callback_is_guarded(const std::function<void()> &work, cudaStream_t stream, cudaGraph_t *graph) {
  cudaStreamBeginCapture(stream, Global);
  try {
    work();
  } catch (...) {
    cudaStreamEndCapture(stream, graph);
    throw;
  }
  cudaStreamEndCapture(stream, graph);
}

__device__ float total;
static __global__ void addUp() { atomicAdd(&total, 1); }
void shares_a_device_variable(const float *zero, cudaStream_t stream) {
  // STRICT: :[[@LINE+2]]:3: warning: 'total' is written on stream 'stream'
  // STRICT: note: when 'shares_a_device_variable' is called for two streams at once
  cudaMemcpyToSymbolAsync(total, zero, sizeof total, 0, OnDevice, stream);
  addUp<<<1, 1, 0, stream>>>();
}

class InDeviceMemory {
  int number;

public:
  void set(const int &given) {
    cudaMemcpyAsync(&number, &given, sizeof number, cudaMemcpyHostToDevice);
  }
  __host__ __device__ int get() const { return number; }
};
