#include <cuda_runtime.h>

__global__ void gemm_simt(float *c);
__global__ void gemm_mma(float *c);
using Kernel = void (*)(float *);

static Kernel choose(const cudaDeviceProp &p) {
  switch (p.major) {  // EXPECT: stream-version-cap-fallback
    case 8:  // EXPECT: stream-version-cap-fallback
    case 9:  // EXPECT: stream-version-cap-fallback
      return gemm_mma;
    default:  // EXPECT: stream-version-cap-fallback
      return gemm_simt;
  }
}

cudaError_t multiply(float *c, int device, cudaStream_t s) {
  cudaDeviceProp props;
  if (cudaError_t e = cudaGetDeviceProperties(&props, device)) return e;
  choose(props)<<<64, 128, 0, s>>>(c);  // EXPECT: stream-version-cap-fallback
  return cudaGetLastError();
}
