#include <cuda_runtime.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>

static void ok_at(int code, const char *file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define OK(expr) ok_at((int)(expr), __FILE__, __LINE__)

#define MAX_GPUS 8
struct rank { cudaStream_t stream; float *data; };

float reduce_everywhere(ncclComm_t *comms, int gpus, size_t n) {
  struct rank ranks[MAX_GPUS];
  float *first, sum = 0;
  if (gpus < 1 || gpus > MAX_GPUS) return 0;
  OK(cudaMallocHost((void **)&first, gpus * sizeof(float)));
  for (int g = 0; g < gpus; g++) {
    OK(cudaSetDevice(g));
    OK(cudaStreamCreateWithFlags(&ranks[g].stream, cudaStreamNonBlocking));
    OK(cudaMalloc((void **)&ranks[g].data, n * sizeof(float)));
    OK(cudaMemsetAsync(ranks[g].data, 0, n * sizeof(float), ranks[g].stream));
  }
  OK(ncclGroupStart());
  for (int g = 0; g < gpus; g++)
    OK(ncclAllReduce(ranks[g].data, ranks[g].data, n, ncclFloat, ncclSum, comms[g], ranks[g].stream));
  OK(ncclGroupEnd());
  for (struct rank *r = ranks; r != ranks + gpus; r++)
    OK(cudaMemcpyAsync(first + (r - ranks), r->data, sizeof(float), cudaMemcpyDeviceToHost, r->stream));
  for (int g = gpus - 1; g >= 0; g--) OK(cudaStreamSynchronize(ranks[g].stream));
  for (int g = 0; g < gpus; g++) {
    sum += first[g];
    OK(cudaFree(ranks[g].data));
    OK(cudaStreamDestroy(ranks[g].stream));
  }
  OK(cudaFreeHost(first));
  return sum;
}
