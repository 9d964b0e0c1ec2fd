// An operator that picks a stream must stay on its device, and follow the current one.
// REQUIRES: torch
// RUN: %streamtidy %s -- %torch-flags -std=c++20 | FileCheck %s --implicit-check-not=warning:
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>

using c10::cuda::getCurrentCUDAStream;

__global__ void fill(float *data) { data[threadIdx.x] = 1; }

void stream_of_the_tensors_device(at::Tensor x) {
  const cudaStream_t stream = getCurrentCUDAStream(x.get_device());
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} [stream-device-mismatch]
  fill<<<1, 32, 0, stream>>>(x.data_ptr<float>());
}

void stream_of_the_current_device(at::Tensor x) {
  fill<<<1, 32, 0, getCurrentCUDAStream()>>>(x.data_ptr<float>());
}

void default_stream_is_not_the_callers(at::Tensor x) {
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} does not follow the current stream [stream-unfenced-side-work]
  fill<<<1, 32, 0, c10::cuda::getDefaultCUDAStream()>>>(x.data_ptr<float>());
}

void default_stream_is_fenced(at::Tensor x) {
  getCurrentCUDAStream().synchronize();
  fill<<<1, 32, 0, c10::cuda::getDefaultCUDAStream()>>>(x.data_ptr<float>());
  cudaDeviceSynchronize();
}
