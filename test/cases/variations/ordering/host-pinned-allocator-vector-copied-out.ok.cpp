#include <cuda_runtime.h>
#include <cuda/stream_ref>
#include <cstdlib>
#include <algorithm>
#include <vector>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

template <class T> struct PinnedAllocator {
  using value_type = T;
  PinnedAllocator() = default;
  template <class U> PinnedAllocator(const PinnedAllocator<U> &) {}
  T *allocate(size_t n) {
    void *p;
    RT(cudaMallocHost(&p, n * sizeof(T)));
    return static_cast<T *>(p);
  }
  void deallocate(T *p, size_t) { cudaFreeHost(p); }
  bool operator==(const PinnedAllocator &) const { return true; }
  bool operator!=(const PinnedAllocator &) const { return false; }
};

struct Detections { const float *scores; size_t count; };

void fetch_scores(const Detections &d, float *out, cuda::stream_ref stream) {
  std::vector<float, PinnedAllocator<float>> host(d.count);
  RT(cudaMemcpyAsync(host.data(), d.scores, d.count * sizeof(float), cudaMemcpyDefault, stream.get()));
  stream.wait();
  std::copy(host.begin(), host.end(), out);
}
