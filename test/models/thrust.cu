// Thrust's policies, vectors and iterators.
// RUN: %streamtidy %s -- | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

static float *raw(thrust::device_vector<float> &v) { return thrust::raw_pointer_cast(v.data()); }

void no_policy_means_the_default_stream() {
  Streams s;
  thrust::device_vector<float> v(64);
  WRITE(raw(v), s.a);
  thrust::fill(v.begin(), v.end(), 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void device_policy_means_the_default_stream(float *x) {
  WRITE(x + 8, newStream());
  thrust::fill(thrust::device, x, x + 64, 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void policy_names_the_stream(float *x) {
  Streams s;
  WRITE(x, s.a);
  thrust::fill(thrust::cuda::par.on(s.a), x, x + 64, 1.F);
}

void policy_with_an_allocator_names_the_stream(float *x, thrust::device_allocator<char> &allocator) {
  Streams s;
  WRITE(x, s.a);
  const auto policy = thrust::cuda::par(allocator).on(s.a);
  thrust::fill(policy, x, x + 64, 1.F);
  WRITE(x, s.b);
  thrust::fill(policy, x, x + 64, 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void par_waits(float *x) {
  Streams s;
  thrust::fill(thrust::cuda::par.on(s.a), x, x + 64, 1.F);
  READ(x, s.b);
}

void par_nosync_does_not_wait(float *x) {
  Streams s;
  thrust::fill(thrust::cuda::par_nosync.on(s.a), x, x + 64, 1.F);
  READ(x, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

float a_result_is_waited_for_even_with_nosync(float *x) {
  Streams s;
  READ(x, s.b);
  const float sum = thrust::reduce(thrust::cuda::par_nosync.on(s.a), x, x + 64);
  WRITE(x, s.b);
  return sum;
}

void par_in_a_capture(float *x, cudaGraph_t *graph) {
  Streams s;
  BEGIN_CAPTURE(s.a);
  thrust::fill(thrust::cuda::par.on(s.a), x, x + 64, 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-capture-violation]
  END_CAPTURE(s.a);
}

void par_nosync_in_a_capture(float *x, cudaGraph_t *graph) {
  Streams s;
  BEGIN_CAPTURE(s.a);
  thrust::fill(thrust::cuda::par_nosync.on(s.a), x, x + 64, 1.F);
  END_CAPTURE(s.a);
}

void host_algorithms_are_no_device_work(float *x, cudaGraph_t *graph) {
  Streams s;
  BEGIN_CAPTURE(s.a);
  thrust::fill(thrust::host, x, x + 64, 1.F);
  thrust::fill(x, x + 64, 1.F);
  END_CAPTURE(s.a);
}

void iterator_arithmetic_is_followed(float *x) {
  Streams s;
  const thrust::device_ptr<float> p(x);
  thrust::fill(thrust::cuda::par_nosync.on(s.a), p, p + 32, 1.F);
  thrust::fill(thrust::cuda::par_nosync.on(s.b), p + 32, p + 64, 1.F);
  thrust::fill(thrust::cuda::par_nosync.on(s.b), p + 31, p + 64, 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void vector_halves_are_apart() {
  Streams s;
  thrust::device_vector<float> v(64);
  thrust::fill(thrust::cuda::par_nosync.on(s.a), v.begin(), v.begin() + 32, 1.F);
  thrust::fill(thrust::cuda::par_nosync.on(s.b), v.end() - 32, v.end(), 1.F);
  thrust::fill(thrust::cuda::par_nosync.on(s.b), v.end() - 33, v.end(), 1.F);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

float element_read_on_the_default_stream() {
  thrust::device_vector<float> v(64);
  WRITE(raw(v), newStream());
  const float untouched = v[16];
  return untouched + v[15];
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void copy_to_the_host_on_the_default_stream(thrust::host_vector<float> &out) {
  thrust::device_vector<float> v(64);
  WRITE(raw(v), newStream());
  out = v;
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void swapped_vectors_change_places() {
  Streams s;
  thrust::device_vector<float> front(64), back(64);
  WRITE(raw(front), s.a);
  front.swap(back);
  WRITE(raw(front), s.b);
  WRITE(raw(back), s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

struct Clear {
  float *data;
  __device__ void operator()(int index) const { data[index] = 0; }
};

void functor_holds_the_buffer(const int *indices) {
  Streams s;
  float *data;
  cudaMallocAsync(&data, 256, s.a);
  thrust::for_each_n(thrust::cuda::par.on(s.a), indices, 64, Clear{data});
  cudaFreeAsync(data, s.a);
  cudaMallocAsync(&data, 256, s.a);
  thrust::for_each_n(thrust::cuda::par.on(s.b), indices, 64, Clear{data});
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
  cudaFreeAsync(data, s.a);
}
