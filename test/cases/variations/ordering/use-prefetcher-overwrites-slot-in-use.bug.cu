#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <array>

static void gpu_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define GPU(expr) gpu_at((expr), __FILE__, __LINE__)

__global__ void accumulate_loss(const float *in, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

class Prefetcher {
  struct Slot { float *data; cudaEvent_t filled, consumed; };
  std::array<Slot, 2> slots_;
  cudaStream_t copy_;
  int n_;

 public:
  explicit Prefetcher(int n) : n_(n) {
    GPU(cudaStreamCreateWithFlags(&copy_, cudaStreamNonBlocking));
    for (Slot &s : slots_) {
      GPU(cudaMalloc(&s.data, n * sizeof(float)));
      GPU(cudaEventCreate(&s.filled));
      GPU(cudaEventCreate(&s.consumed));
    }
  }
  ~Prefetcher() {
    for (Slot &s : slots_) {
      cudaFree(s.data);
      cudaEventDestroy(s.filled);
      cudaEventDestroy(s.consumed);
    }
    cudaStreamDestroy(copy_);
  }
  const float *fetch(int step, const float *host, cudaStream_t user) {
    Slot &s = slots_[step % 2];
    GPU(cudaMemcpyAsync(s.data, host, n_ * sizeof(float), cudaMemcpyHostToDevice, copy_));  // EXPECT: stream-unsynchronized-buffer-use
    GPU(cudaEventRecord(s.filled, copy_));
    GPU(cudaStreamWaitEvent(user, s.filled));
    return s.data;
  }
  void done(int step, cudaStream_t user) { GPU(cudaEventRecord(slots_[step % 2].consumed, user)); }
};

void epoch(const float *const *batches, int steps, int n, float *loss, cudaStream_t train) {
  Prefetcher loader(n);
  for (int step = 0; step < steps; ++step) {
    const float *x = loader.fetch(step, batches[step], train);  // EXPECT: stream-unsynchronized-buffer-use
    accumulate_loss<<<(n + 255) / 256, 256, 0, train>>>(x, loss, n);
    loader.done(step, train);
  }
}
