#include <cuda_runtime.h>
#include <cstdlib>

#define CU(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

struct Status { int changed; int rounds; };

__global__ void relax(const int *edges, int *labels, int n, Status *status) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && labels[edges[i]] < labels[i]) {
    labels[i] = labels[edges[i]];
    status->changed = 1;
  }
}

int connected_components(const int *edges, int *labels, int n, cudaStream_t stream) {
  Status *status;
  CU(cudaMallocManaged(&status, sizeof(Status)));
  int rounds = 0;
  do {
    status->changed = 0;
    relax<<<(n + 255) / 256, 256, 0, stream>>>(edges, labels, n, status);
    CU(cudaStreamSynchronize(stream));
    ++rounds;
  } while (status->changed);
  CU(cudaFree(status));
  return rounds;
}
