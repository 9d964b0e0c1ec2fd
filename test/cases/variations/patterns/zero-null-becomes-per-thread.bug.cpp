#include <cuda_runtime.h>
#include <cufft.h>

#define LIB(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) return e_; \
  } while (0)

struct FftJob {
  cufftHandle plan;
  cufftComplex *signal;
};

static cudaStream_t or_per_thread(cudaStream_t requested) {
  cudaStream_t chosen = requested;
  if (chosen == cudaStream_t{}) chosen = cudaStreamPerThread;  // EXPECT: stream-zero-as-absent
  return chosen;
}

extern "C" int fft_forward(FftJob *job, void *stream) {
  if (job == nullptr) return -1;
  LIB(cufftSetStream(job->plan, or_per_thread(static_cast<cudaStream_t>(stream))));
  LIB(cufftExecC2C(job->plan, job->signal, job->signal, CUFFT_FORWARD));
  return 0;
}
