#include <cuda_runtime.h>

static void drop_event(cudaEvent_t *e) {
  if (*e) cudaEventDestroy(*e);
}
static void drop_memory(void **p) { cudaFree(*p); }
#define SCOPED(fn) __attribute__((cleanup(fn)))
#define TRY(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) return e_; \
  } while (0)

cudaError_t time_clear(size_t bytes, cudaStream_t s, float *ms) {
  SCOPED(drop_memory) void *block = NULL;
  SCOPED(drop_event) cudaEvent_t start = NULL;
  SCOPED(drop_event) cudaEvent_t stop = NULL;
  TRY(cudaMalloc(&block, bytes));
  TRY(cudaEventCreate(&start));
  TRY(cudaEventCreate(&stop));
  TRY(cudaEventRecord(start, s));
  TRY(cudaMemsetAsync(block, 0, bytes, s));
  TRY(cudaEventRecord(stop, s));
  TRY(cudaEventSynchronize(stop));
  return cudaEventElapsedTime(ms, start, stop);
}
