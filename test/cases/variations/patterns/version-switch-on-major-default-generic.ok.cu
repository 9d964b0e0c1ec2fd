#include <cuda_runtime.h>

__global__ void gemm_simt(float *c);
__global__ void gemm_mma(float *c);
using Kernel = void (*)(float *);

static Kernel choose(const cudaDeviceProp &p) {
  if (p.major > 9) return gemm_mma;
  switch (p.major) {
    case 8:
    case 9:
      return gemm_mma;
    default:
      return gemm_simt;
  }
}

cudaError_t multiply(float *c, int device, cudaStream_t s) {
  cudaDeviceProp props;
  if (cudaError_t e = cudaGetDeviceProperties(&props, device)) return e;
  choose(props)<<<64, 128, 0, s>>>(c);
  return cudaGetLastError();
}
