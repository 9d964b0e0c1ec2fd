#include <cuda_runtime.h>
#include <cusparse.h>
#include <cstdio>
#include <cstdlib>

static void sp_at(int code, const char *file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define SP(expr) sp_at((int)(expr), __FILE__, __LINE__)

struct Staging {
  cudaStream_t stream;
  cudaEvent_t landed;
  void put(float *dev, const float *host, int n) const {
    SP(cudaMemcpyAsync(dev, host, n * sizeof(float), cudaMemcpyHostToDevice, stream));
    SP(cudaEventRecord(landed, stream));
  }
  bool arrived() const { return cudaEventQuery(landed) == cudaSuccess; }
};

void rank_step(cusparseHandle_t sparse, cusparseSpMatDescr_t links, const Staging &staging, const float *host_rank,
               float *rank, float *next, void *work, int n, cudaStream_t stream) {
  cusparseDnVecDescr_t x, y;
  SP(cusparseCreateDnVec(&x, n, rank, CUDA_R_32F));
  SP(cusparseCreateDnVec(&y, n, next, CUDA_R_32F));
  SP(cusparseSetStream(sparse, stream));
  staging.put(rank, host_rank, n);
  if (staging.arrived()) SP(cudaStreamWaitEvent(stream, staging.landed));
  const float damping = 0.85f, zero = 0;
  SP(cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &damping, links, x, &zero, y,  // EXPECT: stream-unsynchronized-buffer-use
                  CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, work));
  SP(cusparseDestroyDnVec(x));
  SP(cusparseDestroyDnVec(y));
}
