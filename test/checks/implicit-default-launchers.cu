// A launcher in another file works on the stream that it is given, and is not counted on to wait.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"

void launchSum(float *sum, const float *in, cudaStream_t stream);
float blockingSum(float *scratch, const float *in, cudaStream_t stream);
void copyBack(float *to, const float *from, cudaStream_t stream);

float result_in_callers_memory(float *sum, const float *in, cudaStream_t stream) {
  launchSum(sum, in, stream);
  float result;
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' works on the default stream, not on stream 'stream'
  cudaMemcpy(&result, sum, sizeof result, ToHost);
  return result;
}
float waits_first(float *sum, const float *in, cudaStream_t stream) {
  launchSum(sum, in, stream);
  cudaStreamSynchronize(stream);
  float result;
  cudaMemcpy(&result, sum, sizeof result, ToHost);
  return result;
}

// A callee that gives the host a result has waited for it, and one that copies may have.
float callee_returns_a_number(float *sum, const float *in, cudaStream_t stream) {
  float result = blockingSum(sum, in, stream);
  cudaMemcpy(&result, sum, sizeof result, ToHost);
  return result;
}
float callee_fills_a_local(const float *in, cudaStream_t stream) {
  float result;
  launchSum(&result, in, stream);
  cudaMemcpy(&result, in, sizeof result, ToHost);
  return result;
}
float callee_copies(float *sum, const float *in, cudaStream_t stream) {
  copyBack(sum, in, stream);
  float result;
  cudaMemcpy(&result, sum, sizeof result, ToHost);
  return result;
}

float result_in_scratch(const float *in, cudaStream_t stream) {
  float *sum;
  cudaMalloc(&sum, Bytes);
  launchSum(sum, in, stream);
  float result;
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' works on the default stream
  cudaMemcpy(&result, sum, sizeof result, ToHost);
  cudaFree(sum);
  return result;
}

void input_in_scratch(float *sum, cudaStream_t stream) {
  float *zeros;
  cudaMalloc(&zeros, Bytes);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemset' works on the default stream
  cudaMemset(zeros, 0, Bytes);
  launchSum(sum, zeros, stream);
  cudaFree(zeros);
}
void input_is_waited_for(float *sum, cudaStream_t stream) {
  float *zeros;
  cudaMalloc(&zeros, Bytes);
  cudaMemset(zeros, 0, Bytes);
  cudaStreamSynchronize(0);
  launchSum(sum, zeros, stream);
  cudaFree(zeros);
}

void launchTiles(float *out, const float *in, const dim3 &grid, cudaStream_t stream);
void launchAndSignal(float *out, const float *in, cudaEvent_t done, cudaStream_t stream);

void shape_is_plain_input(float *out, const float *in, float *host, cudaStream_t stream) {
  launchTiles(out, in, dim3(1), stream);
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' works on the default stream
  cudaMemcpy(host, out, Bytes, ToHost);
}
void event_is_not(float *out, const float *in, float *host, cudaEvent_t done, cudaStream_t stream) {
  launchAndSignal(out, in, done, stream);
  cudaEventSynchronize(done);
  cudaMemcpy(host, out, Bytes, ToHost);
}
