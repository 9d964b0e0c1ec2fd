#include <cuda_runtime.h>
#include <cstdlib>
#include <map>
#include <memory>

#define GPU(expr) ((expr) == cudaSuccess ? (void)0 : abort())

__global__ void apply_adapter(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

class AdapterCache {
 public:
  explicit AdapterCache(cudaStream_t loader) : loader_(loader) {}
  const float *load(int id, const float *host, int n) {
    float *p;
    GPU(cudaMallocAsync(&p, n * sizeof(float), loader_));
    GPU(cudaMemcpyAsync(p, host, n * sizeof(float), cudaMemcpyHostToDevice, loader_));
    GPU(cudaStreamSynchronize(loader_));
    entries_[id] = std::shared_ptr<float>(p, [s = loader_](float *q) {
      cudaFreeAsync(q, s);
    });
    return p;
  }
  void evict(int id) {
    entries_.erase(id);
  }

 private:
  cudaStream_t loader_;
  std::map<int, std::shared_ptr<float>> entries_;
};

void serve_once(const float *weights, float *out, int n, cudaStream_t loader, cudaStream_t infer) {
  AdapterCache cache(loader);
  const float *w = cache.load(7, weights, n);
  apply_adapter<<<(n + 255) / 256, 256, 0, infer>>>(w, out, n);
  GPU(cudaStreamSynchronize(infer));
  cache.evict(7);
  GPU(cudaDeviceSynchronize());
}
