#include <cuda_runtime.h>
#include <cudnn.h>
#include <cstdlib>
#include <optional>

#define DNN(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) abort(); \
  } while (0)

class Tensor {
  float *mem_;
  cudaStream_t home_;

 public:
  Tensor(size_t count, cudaStream_t home) : home_(home) {
    DNN(cudaMallocAsync(&mem_, count * sizeof(float), home));
    DNN(cudaMemsetAsync(mem_, 0, count * sizeof(float), home));
    DNN(cudaStreamSynchronize(home));
  }
  Tensor(const Tensor &) = delete;
  ~Tensor() {
    cudaFreeAsync(mem_, home_);
  }
  float *get() const { return mem_; }
};

void softmax_of_default(cudnnHandle_t dnn, cudnnTensorDescriptor_t shape, const float *logits, float *probs,
                        size_t count, cudaStream_t alloc, cudaStream_t run) {
  std::optional<Tensor> zeros;
  if (logits == nullptr) {
    zeros.emplace(count, alloc);
    logits = zeros->get();
  }
  const float one = 1, none = 0;
  DNN(cudnnSetStream(dnn, run));
  DNN(cudnnSoftmaxForward(dnn, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE, &one, shape, logits, &none, shape, probs));
  DNN(cudaStreamSynchronize(run));
  zeros.reset();
}
