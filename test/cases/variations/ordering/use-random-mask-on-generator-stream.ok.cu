#include <cuda_runtime.h>
#include <curand.h>
#include <cstdlib>
#include <memory>

#define OK(expr) ((int)(expr) == 0 ? (void)0 : abort())

__global__ void apply_noise(const float *a, const float *b, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}

class Noise {
 public:
  explicit Noise(unsigned long long seed) {
    OK(cudaStreamCreate(&own_));
    OK(curandCreateGenerator(&gen_, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    OK(curandSetPseudoRandomGeneratorSeed(gen_, seed));
    OK(curandSetStream(gen_, own_));
  }
  ~Noise() {
    curandDestroyGenerator(gen_);
    cudaStreamDestroy(own_);
  }
  void uniform(float *out, size_t n) { OK(curandGenerateUniform(gen_, out, n)); }
  void finish() const { OK(cudaStreamSynchronize(own_)); }

 private:
  curandGenerator_t gen_;
  cudaStream_t own_;
};

void jitter(const float *clean, float *noisy, float *scratch, int n, cudaStream_t stream) {
  auto noise = std::make_unique<Noise>(42);
  noise->uniform(scratch, n);
  noise->finish();
  apply_noise<<<(n + 255) / 256, 256, 0, stream>>>(clean, scratch, noisy, n);
  OK(cudaStreamSynchronize(stream));
}
