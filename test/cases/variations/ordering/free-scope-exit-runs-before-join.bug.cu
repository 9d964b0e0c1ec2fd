#include <cuda_runtime.h>
#include <cstdlib>

#define CK(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void fill_histogram(unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (unsigned)i;
}

template <class F> struct Finally {
  F action;
  ~Finally() {
    action();  // EXPECT: stream-unordered-free
  }
};
template <class F> Finally<F> finally(F f) { return {f}; }

void histogram(unsigned *result, int bins, cudaStream_t main, cudaStream_t aux, cudaEvent_t e) {
  unsigned *temp = nullptr;
  CK(cudaMallocAsync(&temp, bins * sizeof *temp, main));
  auto join = [&] {
    cudaEventRecord(e, aux);
    cudaStreamWaitEvent(main, e);
  };
  auto joiner = finally(join);
  auto releaser = finally([&] {  // EXPECT: stream-unordered-free
    cudaFreeAsync(temp, main);  // EXPECT: stream-unordered-free
  });
  CK(cudaEventRecord(e, main));
  CK(cudaStreamWaitEvent(aux, e));
  fill_histogram<<<(bins + 255) / 256, 256, 0, aux>>>(temp, bins);
  CK(cudaMemcpyAsync(result, temp, bins * sizeof *temp, cudaMemcpyDeviceToDevice, aux));
}  // EXPECT: stream-unordered-free
