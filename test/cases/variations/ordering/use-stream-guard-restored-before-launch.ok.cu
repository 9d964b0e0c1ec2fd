#include <cuda_runtime.h>
#include <utility>

__global__ void init_cache(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (float)i;
}

__global__ void rotate_cache(float *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

namespace rt {
static thread_local cudaStream_t tls_stream = nullptr;
inline cudaStream_t current() { return tls_stream; }

class StreamScope {
  cudaStream_t saved_;

 public:
  explicit StreamScope(cudaStream_t s) : saved_(std::exchange(tls_stream, s)) {}
  ~StreamScope() { tls_stream = saved_; }
};

template <class... Params, class... Args> void launch(void (*kernel)(Params...), int n, Args... args) {
  cudaLaunchConfig_t config{};
  config.gridDim = (n + 127) / 128;
  config.blockDim = 128;
  config.stream = current();
  cudaLaunchKernelEx(&config, kernel, args..., n);
}
}  // namespace rt

void warm_cache(float *cache, int n, cudaStream_t outer, cudaStream_t side) {
  rt::StreamScope whole(outer);
  {
    rt::StreamScope inner(side);
    rt::launch(init_cache, n, cache);
    rt::launch(rotate_cache, n, cache);
  }
}
