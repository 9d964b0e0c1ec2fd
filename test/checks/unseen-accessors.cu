// An accessor whose body is in another file orders nothing.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"

struct Array {
  float *data();
  const float *hostData() const;
};
struct Session {
  cudaStream_t stream() const;
  cudaStream_t sideStream() const;
  const cudaDeviceProp &properties() const;
  Array *input(int index) const;
  Array *output(int index);
  void finishStep();
};

float stream_is_asked_for_again(const Session &session, float *a, float *b) {
  float first;
  cudaMemcpyAsync(&first, a, sizeof first, ToHost, session.stream());
  fill<<<1, session.properties().warpSize, 0, session.stream()>>>(b);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'first' is read by the host
  return first;
}
float method_may_wait(Session &session, float *a) {
  float first;
  cudaMemcpyAsync(&first, a, sizeof first, ToHost, session.stream());
  session.finishStep();
  return first;
}

void two_accessors_may_give_one_stream(const Session &session, float *a) {
  fill<<<1, N, 0, session.stream()>>>(a);
  fill<<<1, N, 0, session.sideStream()>>>(a);
}
void argument_may_be_the_sessions_stream(const Session &session, cudaStream_t stream) {
  float *data = session.input(0)->data();
  fill<<<1, N, 0, stream>>>(data);
  fill<<<1, N, 0, session.stream()>>>(data);
}

float host_array(Array &host, float *a, cudaStream_t stream) {
  cudaMemcpyAsync(host.data(), a, Bytes, ToHost, stream);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'host.data()' is read by the host
  return host.data()[0];
}
float host_view_may_wait(Array &host, float *a, cudaStream_t stream) {
  cudaMemcpyAsync(host.data(), a, Bytes, ToHost, stream);
  return host.hostData()[0];
}

float operands_come_from_the_session(Session &session) {
  Array *in = session.input(0);
  session.output(0);
  float first;
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' works on the default stream, not on the stream of 'session'
  cudaMemcpy(&first, in->data(), sizeof first, ToHost);
  return first;
}
