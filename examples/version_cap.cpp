// stream-version-cap-fallback: GPUs newer than the code silently get the path of the oldest.

#include <cuda_runtime.h>

void multiplyWithTensorCores(cudaStream_t stream);
void multiplyPortably(cudaStream_t stream);

void multiply(int device, cudaStream_t stream) {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  if (major >= 8 && major <= 9)
    multiplyWithTensorCores(stream);
  else
    multiplyPortably(stream);
}

void multiplyFixed(int device, cudaStream_t stream) {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  if (major >= 8)
    multiplyWithTensorCores(stream);
  else
    multiplyPortably(stream);
}
