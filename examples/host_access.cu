// stream-unsynchronized-host-access: the host reads a result that has not arrived.

#include <cuda_runtime.h>

float readLoss(const float *deviceLoss, cudaStream_t stream) {
  float *staging;
  cudaMallocHost(&staging, sizeof(float));
  cudaMemcpyAsync(staging, deviceLoss, sizeof(float), cudaMemcpyDeviceToHost, stream);
  const float loss = *staging;
  cudaFreeHost(staging);
  return loss;
}

float readLossFixed(const float *deviceLoss, cudaStream_t stream) {
  float *staging;
  cudaMallocHost(&staging, sizeof(float));
  cudaMemcpyAsync(staging, deviceLoss, sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  const float loss = *staging;
  cudaFreeHost(staging);
  return loss;
}
