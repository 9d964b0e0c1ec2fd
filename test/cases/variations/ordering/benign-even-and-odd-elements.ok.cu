#include <cuda_runtime.h>

__global__ void write_channel(float *interleaved, const float *mono, int frames, int channel) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < frames) interleaved[2 * i + channel] = mono[i];
}

struct Pair { float real, imag; };
__global__ void set_real(Pair *p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i].real = 1;
}
__global__ void set_imag(Pair *p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i].imag = 0;
}

void interleave(float *out, const float *left, const float *right, cudaStream_t a, cudaStream_t b) {
  const int frames = 48000;
  write_channel<<<(frames + 255) / 256, 256, 0, a>>>(out, left, frames, 0);
  write_channel<<<(frames + 255) / 256, 256, 0, b>>>(out, right, frames, 1);
}

void unit_phasors(Pair *p, int n, cudaStream_t a, cudaStream_t b) {
  set_real<<<(n + 255) / 256, 256, 0, a>>>(p, n);
  set_imag<<<(n + 255) / 256, 256, 0, b>>>(p, n);
}
