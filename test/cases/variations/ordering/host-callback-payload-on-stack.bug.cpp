#include <cuda_runtime.h>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) return e_; \
  } while (0)

void publish_latency(int request, double started);
double now_seconds();

namespace {
struct Ticket {
  int request;
  double started;
};

void CUDART_CB on_complete(void *opaque) {
  auto *ticket = static_cast<Ticket *>(opaque);
  publish_latency(ticket->request, ticket->started);
}
}  // namespace

cudaError_t respond(int request, void *dst, const void *src, size_t bytes, cudaStream_t stream) {
  Ticket ticket{request, now_seconds()};
  RT(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToDevice, stream));
  RT(cudaLaunchHostFunc(stream, on_complete, &ticket));  // EXPECT: stream-unsynchronized-host-access
  return cudaSuccess;  // EXPECT: stream-unsynchronized-host-access
}  // EXPECT: stream-unsynchronized-host-access
