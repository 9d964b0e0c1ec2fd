// Work whose branches on data decide which memory it is about.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not='{{^[^|]*}}warning:'

#include "Inputs/streams.cuh"

__global__ void steep(float *out, const float *slope) {
  if (slope[threadIdx.x] > 1)
    out[threadIdx.x] = 1;
}
__global__ void flat(float *out, const float *slope) {
  if (slope[threadIdx.x] <= 1)
    out[threadIdx.x] = 2;
}
__global__ void all(float *out) { out[threadIdx.x] = 3; }

void kernels_share_the_elements(float *out, float *slope, cudaStream_t a, cudaStream_t b) {
  steep<<<1, N, 0, a>>>(out, slope);
  flat<<<1, N, 0, b>>>(out, slope);
}
void one_kernel_takes_them_all(float *out, float *slope, cudaStream_t a, cudaStream_t b) {
  steep<<<1, N, 0, a>>>(out, slope);
  // CHECK: :[[@LINE+1]]:3: warning: 'out' is written on stream 'b'
  all<<<1, N, 0, b>>>(out);
}

float *encode();
bool isOnDevice(const void *pointer);

void freed_memory_was_not_on_the_device(float *to, cudaStream_t stream) {
  float *codes = encode();
  if (isOnDevice(codes))
    cudaMemcpyAsync(to, codes, Bytes, cudaMemcpyDeviceToDevice, stream);
  else
    cudaMemcpyAsync(to, codes, Bytes, cudaMemcpyHostToDevice, stream);
  delete[] codes;
}
