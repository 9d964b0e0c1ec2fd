// What a function hands to code out of view: a side stream, a result, a member, a moved handle.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"
#include <functional>
#include <vector>

void blur(const float *image, cudaStream_t stream);

void unseen_side_work(const float *image, cudaStream_t stream) {
  cudaStream_t side;
  cudaStreamCreate(&side);
  // CHECK: :[[@LINE+1]]:3: warning: 'image' is used on stream 'side', which does not follow stream 'stream' [stream-unfenced-side-work]
  blur(image, side);
  cudaStreamSynchronize(side);
  cudaStreamDestroy(side);
}
void unseen_side_work_follows(const float *image, cudaStream_t stream) {
  cudaStream_t side;
  cudaStreamCreate(&side);
  cudaStreamSynchronize(stream);
  blur(image, side);
  cudaStreamSynchronize(side);
  cudaStreamDestroy(side);
}

std::vector<float> toHost(const float *data, cudaStream_t stream) {
  std::vector<float> host(N);
  cudaMemcpyAsync(host.data(), data, Bytes, ToHost, stream);
  // CHECK: :[[@LINE+1]]:3: warning: 'toHost' returns data whose download has not been waited for [stream-unfenced-side-work]
  return host;
}
std::vector<float> toHostAndWait(const float *data, cudaStream_t stream) {
  std::vector<float> host(N);
  cudaMemcpyAsync(host.data(), data, Bytes, ToHost, stream);
  cudaStreamSynchronize(stream);
  return host;
}
std::vector<float> toHostAsync(const float *data, cudaStream_t stream) {
  std::vector<float> host(N);
  cudaMemcpyAsync(host.data(), data, Bytes, ToHost, stream);
  return host;
}

struct View {
  const float *data;
};
void *allocateOn(size_t bytes, cudaStream_t stream);
const float *someTable();

float source_is_in_a_view(View view, cudaStream_t stream) {
  float value;
  cudaMemcpyAsync(&value, view.data, sizeof value, cudaMemcpyDefault, stream);
  // CHECK: :[[@LINE+1]]:10: warning: 'value' is read by the host
  return value;
}
float source_is_made_on_a_stream(cudaStream_t stream) {
  float value;
  cudaMemcpyAsync(&value, allocateOn(4, stream), sizeof value, cudaMemcpyDefault, stream);
  // CHECK: :[[@LINE+1]]:10: warning: 'value' is read by the host
  return value;
}
float source_may_be_on_the_host(cudaStream_t stream) {
  float value;
  cudaMemcpyAsync(&value, someTable(), sizeof value, cudaMemcpyDefault, stream);
  return value;
}

class Detector {
public:
  void detect(float *out, int found) {
    // CHECK: :[[@LINE+1]]:5: warning: device memory 'scratch' leaks when the function returns early
    cudaMalloc(&scratch, Bytes);
    if (found == 0)
      return;
    fill<<<1, N>>>(scratch);
    cudaFree(scratch);
  }
  void stage(int found) {
    cudaMalloc(&staged, Bytes);
    if (found == 0)
      return;
    cudaFree(staged);
    staged = nullptr;
  }
  void finish() { cudaFree(staged); }

private:
  float *scratch;
  float *staged;
};

struct Copying {
  Copying() { cudaStreamCreate(&stream); }
  Copying(Copying &&other) : stream(other.stream) {}
  // CHECK: :[[@LINE+1]]:16: warning: 'stream' is destroyed twice [stream-handle-lifetime]
  ~Copying() { cudaStreamDestroy(stream); }
  cudaStream_t stream;
};
struct Moving {
  Moving() { cudaStreamCreate(&stream); }
  Moving(Moving &&other) : stream(other.stream) { other.stream = nullptr; }
  ~Moving() {
    if (stream)
      cudaStreamDestroy(stream);
  }
  cudaStream_t stream;
};

inline void record(cudaStream_t stream, cudaGraph_t *graph, const std::function<void()> &body) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} [stream-capture-violation]
  body();
  cudaStreamEndCapture(stream, graph);
}
void only_caller_in_view_does_not_throw(cudaStream_t stream, cudaGraph_t *graph) {
  record(stream, graph, [] {});
}

class Solver {
  cudaStream_t stream;
  float *x, *residual;

public:
  Solver() { cudaStreamCreate(&stream); }
  void solution(float *host) {
    cudaMemcpyAsync(host, x, Bytes, ToHost, stream);
    // CHECK: :[[@LINE+1]]:3: warning: the function returns while 'host' may still be written on stream 'stream'
  }
  void error(float *host) {
    cudaMemcpyAsync(host, residual, Bytes, ToHost, stream);
    cudaStreamSynchronize(stream);
  }
};

class SolverWithAWait {
  cudaStream_t stream;
  float *x;

public:
  SolverWithAWait() { cudaStreamCreate(&stream); }
  void solution(float *host) { cudaMemcpyAsync(host, x, Bytes, ToHost, stream); }
  void complete() { cudaStreamSynchronize(stream); }
};

void use_the_constructors() { Solver{}, SolverWithAWait{}; }

struct Link {
  bool isConnected;
  float *key;
};
static void writeKey(Link *link) {
  cudaStream_t aside;
  cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
  fill<<<1, N, 0, aside>>>(link->key);
  cudaStreamSynchronize(aside);
  cudaStreamDestroy(aside);
}
void key_is_set_up_once(Link *link, cudaStream_t stream) {
  if (!link->isConnected)
    writeKey(link);
  link->isConnected = true;
}
void key_is_written_each_time(Link *link, cudaStream_t stream) {
  // CHECK: :[[@LINE+1]]:3: warning: 'link->key' is written on stream 'aside', which does not follow
  writeKey(link);
}
