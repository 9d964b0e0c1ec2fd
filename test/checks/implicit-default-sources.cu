// The ways in which a function has a stream without being given one outright.
//
// RUN: rm -rf %t && split-file --leading-lines %s %t && cp -r %S/Inputs %t
// RUN: %streamtidy %t/held.cu | FileCheck %t/held.cu --implicit-check-not='{{^[^|]*}}warning:'
// RUN: %streamtidy %t/current.cu | FileCheck %t/current.cu --implicit-check-not='{{^[^|]*}}warning:'

//--- held.cu
#include "Inputs/streams.cuh"

#include <memory>

struct Session {
  cudaStream_t stream() const;
};

void behind_a_smart_pointer(std::shared_ptr<Session> session, float *out) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the stream of 'session'
  fill<<<1, N>>>(out);
}

struct Matrix {
  Session *session;
  float *data;
};
void behind_a_member(Matrix &matrix) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the stream of 'matrix'
  fill<<<1, N>>>(matrix.data);
}
void member_is_waited_for(Matrix &matrix) {
  cudaStreamSynchronize(matrix.session->stream());
  fill<<<1, N>>>(matrix.data);
  cudaDeviceSynchronize();
}

class Layer {
  Session &session;
  void forward(float *out);
};
void Layer::forward(float *out) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the stream of its object
  fill<<<1, N>>>(out);
}

class Demo {
  Session ownSession;
  void forward(float *out);
};
void Demo::forward(float *out) { fill<<<1, N>>>(out); }

class Operator {
protected:
  cudaStream_t Stream() const;
};
struct Relu : Operator {
  void compute(float *out);
};
void Relu::compute(float *out) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the stream of its object
  fill<<<1, N>>>(out);
}

void by_reference(float *out, cudaStream_t &stream) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on stream 'stream'
  fill<<<1, N>>>(out);
}
void reference_is_a_result(float *out, cudaStream_t &stream) {
  fill<<<1, N>>>(out);
  cudaStreamCreate(&stream);
}

void zero_is_a_placeholder(float *out, cudaStream_t stream) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on stream 'stream'
  fill<<<1, N, 0, 0>>>(out);
}
void legacy_is_meant(float *out, cudaStream_t stream) { fill<<<1, N, 0, cudaStreamLegacy>>>(out); }
void zero_is_meant(float *out, float *other, cudaStream_t stream) {
  fill<<<1, N, 0, 0>>>(out);
  fill<<<1, N, 0, stream>>>(other);
}

//--- current.cu
#include "Inputs/streams.cuh"

extern thread_local cudaStream_t current;
inline cudaStream_t getCurrentStream() { return current; }

void asks_for_it(float *a, float *b) {
  fill<<<1, N, 0, getCurrentStream()>>>(a);
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the current stream
  fill<<<1, N>>>(b);
}
void its_neighbour_does(float *a) {
  // CHECK: :[[@LINE+1]]:3: warning: kernel 'fill' works on the default stream, not on the current stream
  fill<<<1, N>>>(a);
}
void plain_download(float *host, const float *a) { cudaMemcpy(host, a, Bytes, ToHost); }

extern thread_local cudaStream_t threadsStream;
extern cudaStream_t anyGlobalStream;

void thread_has_one(float *a, float *host) {
  // CHECK: :[[@LINE+1]]:3: warning: 'cudaMemcpy' works on the default stream, not on the current stream
  cudaMemcpy(host, a, Bytes, ToHost);
  fill<<<1, N, 0, threadsStream>>>(a);
}
void plain_global_is_not_the_callers(float *a, float *host) {
  cudaMemcpy(host, a, Bytes, ToHost);
  fill<<<1, N, 0, anyGlobalStream>>>(a);
}

cudaStream_t activeStream();
void name_alone_shows_nothing(float *a, float *host) {
  cudaMemcpy(host, a, Bytes, ToHost);
  fill<<<1, N, 0, activeStream()>>>(a);
}
