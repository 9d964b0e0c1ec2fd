#include <cuda_runtime.h>
#include <stdexcept>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) throw std::runtime_error(#expr); \
  } while (0)

struct Image {
  unsigned char *data;
  size_t pitch, width, height;
  Image columns(size_t x, size_t w) const { return {data + x, pitch, w, height}; }
};

static void blit(const Image &to, const Image &from, cudaStream_t s) {
  RT(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, to.width, to.height, cudaMemcpyDeviceToDevice, s));
}

void stereo_pair(unsigned char *canvas, const Image &left, const Image &right, cudaStream_t a, cudaStream_t b) {
  const Image whole{canvas, 2048, 1280, 480};
  blit(whole.columns(0, 640), left, a);
  blit(whole.columns(640, 640), right, b);
  RT(cudaStreamSynchronize(a));
  RT(cudaStreamSynchronize(b));
}
