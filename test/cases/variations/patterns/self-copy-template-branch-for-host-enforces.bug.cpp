#include <cuda_runtime.h>
#include <cstring>
#include <stdexcept>
#include <type_traits>

struct Cpu {};
struct Gpu {};

template <class T> void enforce_distinct(const T *a, const T *b) {
  if (a == b) throw std::logic_error("buffers must differ");  // EXPECT: stream-self-copy-abort
}

template <class Backend, class T> void copy_n(T *dst, const T *src, size_t n, cudaStream_t s) {
  if (n == 0) return;
  if constexpr (std::is_same_v<Backend, Gpu>) {
    if (dst == src) return;
    cudaMemcpyAsync(dst, src, n * sizeof(T), cudaMemcpyDeviceToDevice, s);
  } else {
    enforce_distinct<T>(dst, src);  // EXPECT: stream-self-copy-abort
    std::memcpy(dst, src, n * sizeof(T));
  }
}

void copy_samples(bool on_gpu, float *dst, const float *src, size_t n, cudaStream_t s) {
  if (on_gpu)
    copy_n<Gpu>(dst, src, n, s);
  else
    copy_n<Cpu>(dst, src, n, s);  // EXPECT: stream-self-copy-abort
}
