// GoogleTest's comparisons read their operands.
// RUN: %streamtidy %s -- | FileCheck %s --implicit-check-not=warning:
#include <cuda_runtime.h>
#include <gtest/gtest.h>

void compares_at_once(const int *count, cudaStream_t stream) {
  int value;
  cudaMemcpyAsync(&value, count, sizeof value, cudaMemcpyDeviceToHost, stream);
  EXPECT_EQ(3, value);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-host-access]
}

void waits_first(const int *count, cudaStream_t stream) {
  int value;
  cudaMemcpyAsync(&value, count, sizeof value, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(3, value);
}

void compares_the_address(cudaStream_t stream) {
  void *block;
  cudaMallocAsync(&block, 64, stream);
  EXPECT_EQ(nullptr, block);
  cudaFreeAsync(block, stream);
}
