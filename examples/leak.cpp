// stream-acquire-before-fallible-query: a failed query leaves a stream with no owner.

#include <cuda_runtime.h>
#include <optional>

struct Worker {
  cudaStream_t stream;
  int processors;
};

std::optional<Worker> makeWorker(int device) {
  Worker worker;
  if (cudaStreamCreate(&worker.stream) != cudaSuccess)
    return std::nullopt;
  if (cudaDeviceGetAttribute(&worker.processors, cudaDevAttrMultiProcessorCount, device))
    return std::nullopt;
  return worker;
}

// Asks first and acquires last, so a failure leaves nothing to release.
std::optional<Worker> makeWorkerFixed(int device) {
  Worker worker;
  if (cudaDeviceGetAttribute(&worker.processors, cudaDevAttrMultiProcessorCount, device))
    return std::nullopt;
  if (cudaStreamCreate(&worker.stream) != cudaSuccess)
    return std::nullopt;
  return worker;
}
