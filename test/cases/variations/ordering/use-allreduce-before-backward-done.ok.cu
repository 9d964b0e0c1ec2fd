#include <cuda_runtime.h>
#include <nccl.h>
#include <cstdlib>

#define MUST(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) abort(); \
  } while (0)

__global__ void backward(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

struct Bucket { float *grad; const float *activation; int count; };

class Reducer {
 public:
  explicit Reducer(ncclComm_t comm) : comm_(comm) {
    MUST(cudaStreamCreateWithPriority(&wire_, cudaStreamNonBlocking, -1));
    MUST(cudaEventCreateWithFlags(&ready_, cudaEventDisableTiming));
  }
  ~Reducer() {
    cudaStreamSynchronize(wire_);
    cudaEventDestroy(ready_);
    cudaStreamDestroy(wire_);
  }
  void mark(cudaStream_t compute) { MUST(cudaEventRecord(ready_, compute)); }
  void reduce(const Bucket &a, const Bucket &b) {
    MUST(cudaStreamWaitEvent(wire_, ready_, 0));
    MUST(ncclGroupStart());
    for (const Bucket *k : {&a, &b})
      MUST(ncclAllReduce(k->grad, k->grad, k->count, ncclFloat, ncclSum, comm_, wire_));
    MUST(ncclGroupEnd());
  }

 private:
  ncclComm_t comm_;
  cudaStream_t wire_;
  cudaEvent_t ready_;
};

void backward_pass(ncclComm_t comm, Bucket weights, Bucket bias, cudaStream_t compute) {
  Reducer reducer(comm);
  backward<<<(weights.count + 255) / 256, 256, 0, compute>>>(weights.activation, weights.grad, weights.count);
  backward<<<(bias.count + 255) / 256, 256, 0, compute>>>(bias.activation, bias.grad, bias.count);
  reducer.mark(compute);
  reducer.reduce(weights, bias);
}
