// Omitted streams that take more to see: the stream is no parameter, the memory is not the
// caller's, or the function is a helper.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"

void stream_is_untyped(float *a, float *b, void *handle) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on stream 'handle'
  fill<<<1, N>>>(a);
  fill<<<1, N, 0, static_cast<cudaStream_t>(handle)>>>(b);
}
void untyped_stream_is_zero(float *a, void *handle) {
  if (!handle)
    fill<<<1, N>>>(a);
  else
    fill<<<1, N, 0, static_cast<cudaStream_t>(handle)>>>(a);
}

float *makeOn(cudaStream_t stream);
void consumeOn(float *data, cudaStream_t stream);
void download(float *data);
void waitForAll();

void between_unseen_calls(cudaStream_t stream) {
  float *data = makeOn(stream);
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on stream 'stream'
  fill<<<1, N>>>(data);
  consumeOn(data, stream);
}
void unseen_calls_may_fence(cudaStream_t stream) {
  float *data = makeOn(stream);
  fill<<<1, N>>>(data);
  waitForAll();
  consumeOn(data, stream);
}
void wait_then_unseen_download(cudaStream_t stream) {
  float *data = makeOn(stream);
  cudaStreamSynchronize(stream);
  fill<<<1, N>>>(data);
  download(data);
}

float *returns_new_memory(cudaStream_t stream) {
  float *data;
  cudaMalloc(&data, Bytes);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemsetAsync' works on the default stream
  cudaMemsetAsync(data, 0, Bytes);
  return data;
}
float *waits_for_new_memory(cudaStream_t stream) {
  float *data;
  cudaMalloc(&data, Bytes);
  cudaMemsetAsync(data, 0, Bytes);
  cudaDeviceSynchronize();
  return data;
}

template <class Body> __global__ void apply(Body body);
struct Row {
  float *data;
};
struct Scale {
  Row row;
};
void memory_is_behind_a_functor(float *data, cudaStream_t stream) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'apply' works on the default stream
  apply<<<1, N>>>(Scale{{data}});
  cudaDeviceSynchronize();
}
void functor_is_fenced(float *data, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  apply<<<1, N>>>(Scale{{data}});
  cudaDeviceSynchronize();
}

__global__ void warmUp();
void work_has_no_memory(cudaStream_t stream) { warmUp<<<1, 1>>>(); }

cudaStream_t workStream();
static void helperOfAnyStream(float *out, cudaStream_t stream) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream
  fill<<<1, N>>>(out);
}
void hands_on_any_stream(float *out) { helperOfAnyStream(out, workStream()); }

static void helperOfBlockingStream(float *out, cudaStream_t stream) { fill<<<1, N>>>(out); }
void hands_on_blocking_stream(float *out) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  helperOfBlockingStream(out, stream);
  cudaStreamDestroy(stream);
}

static void helperBetweenWaits(float *out, cudaStream_t stream) { fill<<<1, N>>>(out); }
void fences_its_helper(float *out) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  helperBetweenWaits(out, stream);
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream);
}

class Counter {
public:
  int read(cudaStream_t stream) {
    int value;
    // CHECK: :[[@LINE+1]]:5: warning: 'cudaMemcpy' works on the default stream
    cudaMemcpy(&value, count, sizeof value, ToHost);
    return value;
  }
  void setUp(const int *first, cudaStream_t stream) {
    cudaMemcpy(count, first, sizeof *first, cudaMemcpyHostToDevice);
  }

private:
  int *count;
};
