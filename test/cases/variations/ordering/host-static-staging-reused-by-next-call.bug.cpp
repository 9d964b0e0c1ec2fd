#include <cuda_runtime.h>
#include <stdexcept>

#define TRY(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

struct Shape { long dims[4]; long strides[4]; };

static Shape *staging() {
  static Shape *const block = [] {
    void *p = nullptr;
    TRY(cudaMallocHost(&p, sizeof(Shape)));
    return static_cast<Shape *>(p);
  }();
  return block;
}

static void send_shape(Shape *device, const Shape &shape, cudaStream_t stream) {
  Shape *host = staging();
  *host = shape;  // EXPECT: stream-unsynchronized-host-access
  TRY(cudaMemcpyAsync(device, host, sizeof(Shape), cudaMemcpyHostToDevice, stream));
}

void prepare_broadcast(Shape *device_shapes, const Shape &lhs, const Shape &rhs, cudaStream_t stream) {
  send_shape(&device_shapes[0], lhs, stream);
  send_shape(&device_shapes[1], rhs, stream);  // EXPECT: stream-unsynchronized-host-access
  TRY(cudaStreamSynchronize(stream));
}
