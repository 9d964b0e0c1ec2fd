#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <optional>

static void chk_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define CHK(expr) chk_at((expr), __FILE__, __LINE__)

__global__ void decode_step(const float *in, float *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = in[i] * 3;
}

class Replayer {
  cudaStream_t run_, feed_;
  std::optional<cudaGraphExec_t> exec_;
  float *input_, *output_;
  int n_;

  void record() {
    cudaGraph_t g;
    cudaGraphExec_t e;
    CHK(cudaStreamBeginCapture(run_, cudaStreamCaptureModeThreadLocal));
    decode_step<<<(n_ + 255) / 256, 256, 0, run_>>>(input_, output_, n_);
    CHK(cudaStreamEndCapture(run_, &g));
    CHK(cudaGraphInstantiate(&e, g, 0));
    CHK(cudaGraphDestroy(g));
    exec_ = e;
  }

 public:
  Replayer(float *in, float *out, int n) : input_(in), output_(out), n_(n) {
    CHK(cudaStreamCreate(&run_));
    CHK(cudaStreamCreate(&feed_));
  }
  ~Replayer() {
    cudaDeviceSynchronize();
    if (exec_) cudaGraphExecDestroy(*exec_);
    cudaStreamDestroy(run_);
    cudaStreamDestroy(feed_);
  }
  void step(const float *tokens) {
    if (!exec_) record();
    CHK(cudaMemcpyAsync(input_, tokens, n_ * sizeof(float), cudaMemcpyDeviceToDevice, feed_));
    CHK(cudaGraphLaunch(*exec_, run_));  // EXPECT: stream-unsynchronized-buffer-use
    CHK(cudaStreamSynchronize(run_));
  }
};

void generate_one(const float *tokens, float *in, float *out, int n) {
  Replayer r(in, out, n);
  r.step(tokens);  // EXPECT: stream-unsynchronized-buffer-use
}
