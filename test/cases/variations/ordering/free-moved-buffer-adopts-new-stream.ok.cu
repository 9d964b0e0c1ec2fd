#include <cuda_runtime.h>
#include <cstdlib>
#include <utility>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void tokenize(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (int)i;
}

class DeviceBytes {
 public:
  DeviceBytes(size_t size, cudaStream_t s) : stream_(s) { RT(cudaMallocAsync(&data_, size, s)); }
  DeviceBytes(DeviceBytes &&o, cudaStream_t s) : data_(std::exchange(o.data_, nullptr)), stream_(s) {}
  DeviceBytes(const DeviceBytes &) = delete;
  ~DeviceBytes() {
    if (data_) cudaFreeAsync(data_, stream_);
  }
  template <class T> T *as() { return static_cast<T *>(data_); }

 private:
  void *data_ = nullptr;
  cudaStream_t stream_;
};

void tokenize_page(int *out, int n, cudaStream_t worker, cudaStream_t caller) {
  DeviceBytes tokens(n * sizeof(int), worker);
  tokenize<<<(n + 255) / 256, 256, 0, worker>>>(tokens.as<int>(), n);
  RT(cudaStreamSynchronize(worker));
  RT(cudaMemcpyAsync(out, tokens.as<int>(), n * sizeof(int), cudaMemcpyDeviceToDevice, worker));
  DeviceBytes kept(std::move(tokens), worker);
}
