#include <cuda_runtime.h>
#include <cufft.h>
#include <cstdio>
#include <cstdlib>

static void fft_at(int code, const char *file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define FFT(expr) fft_at((int)(expr), __FILE__, __LINE__)

class Spectrum {
 public:
  Spectrum(int length, cudaStream_t exec) : length_(length), exec_(exec) {
    FFT(cufftPlan1d(&plan_, length, CUFFT_R2C, 1));
    FFT(cufftSetStream(plan_, exec));
  }
  ~Spectrum() {
    cudaStreamSynchronize(exec_);
    cufftDestroy(plan_);
  }

  void transform(const float *samples, int count, cufftComplex *bins, cudaStream_t prep) {
    float *padded = nullptr;
    FFT(cudaMallocAsync(&padded, length_ * sizeof(float), prep));
    FFT(cudaMemsetAsync(padded, 0, length_ * sizeof(float), prep));
    FFT(cudaMemcpyAsync(padded, samples, count * sizeof(float), cudaMemcpyDeviceToDevice, prep));
    FFT(cudaStreamSynchronize(prep));
    FFT(cufftExecR2C(plan_, padded, bins));
    FFT(cudaFreeAsync(padded, exec_));
  }

 private:
  int length_;
  cudaStream_t exec_;
  cufftHandle plan_;
};
