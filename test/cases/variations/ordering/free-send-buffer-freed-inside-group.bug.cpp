#include <cuda_runtime.h>
#include <nccl.h>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define NC(expr) \
  do { int e_ = (int)(expr); if (__builtin_expect(e_ != 0, 0)) fatal_error(#expr, e_); } while (0)

struct Exchange {
  ncclComm_t comm;
  cudaStream_t stream;
  int peer;
};

static float *pack(const float *strided, size_t pitch, int rows, cudaStream_t s) {
  float *packed;
  NC(cudaMallocAsync(&packed, rows * sizeof(float), s));
  NC(cudaMemcpy2DAsync(packed, sizeof(float), strided, pitch, sizeof(float), rows, cudaMemcpyDeviceToDevice, s));
  return packed;
}

void swap_boundary(const Exchange &x, const float *edge, size_t pitch, float *ghost, int rows) {
  float *packed = pack(edge, pitch, rows, x.stream);
  NC(ncclGroupStart());
  NC(ncclSend(packed, rows, ncclFloat, x.peer, x.comm, x.stream));  // EXPECT: stream-unordered-free
  NC(cudaFreeAsync(packed, x.stream));  // EXPECT: stream-unordered-free
  NC(ncclRecv(ghost, rows, ncclFloat, x.peer, x.comm, x.stream));
  NC(ncclGroupEnd());  // EXPECT: stream-unordered-free
}
