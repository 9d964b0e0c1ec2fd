#include <cuda_runtime.h>

__global__ void threshold(float *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

class Queue {
  cudaStream_t raw_;

 public:
  explicit Queue(cudaStream_t raw = nullptr) : raw_(raw) {}
  explicit operator bool() const { return raw_ != nullptr; }  // EXPECT: stream-zero-as-absent
  cudaStream_t native() const { return raw_; }
  static Queue current();
};

template <class T> static void dispatch(T *pixels, int n, Queue q) {
  threshold<<<(n + 255) / 256, 256, 0, q.native()>>>(pixels, n);
}

void binarize(float *pixels, int n, Queue q) {
  if (!q) q = Queue::current();  // EXPECT: stream-zero-as-absent
  dispatch(pixels, n, q);
}
