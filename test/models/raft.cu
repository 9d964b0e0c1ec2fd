// RAFT's handles.
// REQUIRES: raft
// RUN: %streamtidy %s -- %raft-flags -std=c++20 | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <raft/core/resource/cuda_stream.hpp>
#include <raft/core/resource/thrust_policy.hpp>
#include <raft/util/cudart_utils.hpp>
#include <rmm/device_uvector.hpp>
#include <thrust/fill.h>

static cudaStream_t streamOf(const raft::resources &handle) {
  return cuda::stream_ref(raft::resource::get_cuda_stream(handle)).get();
}

void handle_has_one_stream(const raft::resources &handle, float *x) {
  WRITE(x, streamOf(handle));
  const raft::resources copy(handle);
  WRITE(x, streamOf(copy));
  thrust::fill_n(raft::resource::get_thrust_policy(handle), x, 16, 0.f);
}

void wait_covers_only_that_stream(const raft::resources &handle) {
  Streams s;
  rmm::device_uvector<float> x(16, cuda::stream_ref(streamOf(handle)));
  raft::resource::sync_stream(handle);
  WRITE(x.data(), s.a);
  raft::resource::sync_stream(handle);
  READ(x.data(), streamOf(handle));
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
  cudaDeviceSynchronize();
}

void wait_for_the_other_stream(const raft::resources &handle, float *x) {
  Streams s;
  raft::resource::sync_stream(handle);
  WRITE(x, s.a);
  raft::resource::sync_stream(handle, cuda::stream_ref(s.a));
  READ(x, streamOf(handle));
}

void stream_is_set(float *x) {
  Streams s;
  raft::resources handle;
  raft::resource::set_cuda_stream(handle, cuda::stream_ref(s.a));
  WRITE(x, s.a);
  READ(x, streamOf(handle));
  thrust::fill_n(raft::resource::get_thrust_policy(handle), x, 16, 0.f);
  READ(x, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void copy_of_the_policy_keeps_the_stream(const raft::resources &handle, float *x) {
  const auto policy = raft::resource::get_thrust_policy(handle);
  thrust::fill_n(policy, x, 16, 0.f);
  READ(x, streamOf(handle));
}

void given_stream_may_be_the_handles(const raft::resources &handle, float *x, cudaStream_t stream) {
  WRITE(x, streamOf(handle));
  READ(x, stream);
}

struct Fixture {
  void run(float *x);
  raft::resources handle;
};

void Fixture::run(float *x) {
  WRITE(x, cudaStreamPerThread);
  READ(x, streamOf(handle));
}

class Solver {
public:
  explicit Solver(const raft::resources &handle);
  void step(float *x, const raft::resources &given);

private:
  cudaStream_t stream;
};

void Solver::step(float *x, const raft::resources &given) {
  WRITE(x, stream);
  READ(x, streamOf(given));
}

float copies(const raft::resources &handle) {
  rmm::device_uvector<float> x(16, raft::resource::get_cuda_stream(handle));
  float first[2], second[2];
  raft::update_host(first, x.data(), 2, raft::resource::get_cuda_stream(handle));
  raft::resource::sync_stream(handle);
  raft::copy(second, x.data(), 2, raft::resource::get_cuda_stream(handle));
  return first[1] + second[1];
  // CHECK: :[[@LINE-1]]:{{.*}} 'second' {{.*}} [stream-unsynchronized-host-access]
}

float argument_may_be_the_handles(const raft::resources &handle, float *x, cudaStream_t stream) {
  float first;
  cudaMemcpyAsync(&first, x, sizeof first, cudaMemcpyDeviceToHost, stream);
  raft::resource::sync_stream(handle);
  return first;
}
