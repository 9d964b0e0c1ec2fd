// Two names that may be one stream, each beside two that are not.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"
#include <functional>

static void follow(cudaStream_t later, cudaStream_t earlier, cudaEvent_t event) {
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event);
}

void waits_unless_equal(cudaStream_t a, cudaStream_t b, cudaStream_t c, cudaEvent_t e, float *p) {
  const bool isNew = a != b;
  fill<<<1, N, 0, b>>>(p);
  follow(c, a, e);
  if (isNew)
    follow(c, b, e);
  fill<<<1, N, 0, c>>>(p);
}
void waits_if_equal(cudaStream_t a, cudaStream_t b, cudaStream_t c, cudaEvent_t e, float *p) {
  const bool isNew = a != b;
  fill<<<1, N, 0, b>>>(p);
  follow(c, a, e);
  if (!isNew)
    follow(c, b, e);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} [stream-unsynchronized-buffer-use]
  fill<<<1, N, 0, c>>>(p);
}

class Buffer {
public:
  explicit Buffer(cudaStream_t stream) : stream(stream) {}
  float *cleared() {
    cudaMemsetAsync(data, 0, Bytes, stream);
    return data;
  }

private:
  float *data;
  cudaStream_t stream;
};
void buffer_beside_stream(Buffer &buffer, cudaStream_t stream) {
  fill<<<1, N, 0, stream>>>(buffer.cleared());
}
void buffer_beside_new_stream(Buffer &buffer) {
  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} while a write on the stream of 'buffer' may still be running
  fill<<<1, N, 0, other>>>(buffer.cleared());
  cudaDeviceSynchronize();
  cudaStreamDestroy(other);
}

void later(std::function<void()>);
void closures_share_a_capture(cudaStream_t stream, cudaStream_t other) {
  const auto allocate = [&] {
    void *block;
    cudaMallocAsync(&block, Bytes, stream);
    return block;
  };
  const auto release = [&](void *block) { cudaFreeAsync(block, stream); };
  later([&] { release(allocate()); });
}

void busy_stream_is_not_captured(cudaStream_t a, cudaStream_t b, cudaEvent_t e, float *p) {
  fill<<<1, N, 0, b>>>(p);
  cudaStreamBeginCapture(a, cudaStreamCaptureModeRelaxed);
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(b, &status);
  if (status != cudaStreamCaptureStatusNone)
    follow(a, b, e);
  else
    cudaStreamSynchronize(b);
  cudaGraph_t graph;
  cudaStreamEndCapture(a, &graph);
  cudaGraphDestroy(graph);
}

struct Worker;
struct Slot {
  Worker *worker;
};
struct Worker {
  cudaStream_t stream;
  Worker *peer;
  Slot slot;
};
void pointer_back_to_the_owner(Worker &worker, float *data) {
  fill<<<1, N, 0, worker.slot.worker->stream>>>(data);
  fill<<<1, N, 0, worker.stream>>>(data);
}
void pointer_to_a_peer(Worker &worker, float *data) {
  fill<<<1, N, 0, worker.peer->stream>>>(data);
  // CHECK: :[[@LINE+1]]:3: warning: 'data' is written on stream 'worker.stream'
  fill<<<1, N, 0, worker.stream>>>(data);
}
