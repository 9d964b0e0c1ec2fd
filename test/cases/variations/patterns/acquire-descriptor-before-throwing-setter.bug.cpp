#include <cudnn.h>
#include <memory>
#include <stdexcept>

#define DNN(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) throw std::runtime_error(#expr); \
  } while (0)

struct DescriptorDeleter {
  void operator()(cudnnTensorStruct *d) const { cudnnDestroyTensorDescriptor(d); }
};
using Descriptor = std::unique_ptr<cudnnTensorStruct, DescriptorDeleter>;

struct Dims { int n, c, h, w; };

static void describe(cudnnTensorDescriptor_t d, const Dims &s) {
  DNN(cudnnSetTensor4dDescriptor(d, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, s.n, s.c, s.h, s.w));  // EXPECT: stream-acquire-before-fallible-query
}

Descriptor make_descriptor(const Dims &shape) {
  cudnnTensorDescriptor_t raw;
  DNN(cudnnCreateTensorDescriptor(&raw));  // EXPECT: stream-acquire-before-fallible-query
  describe(raw, shape);  // EXPECT: stream-acquire-before-fallible-query
  return Descriptor(raw);
}
