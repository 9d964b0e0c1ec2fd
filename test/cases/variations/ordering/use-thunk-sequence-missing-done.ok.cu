#include <cuda_runtime.h>
#include <memory>
#include <vector>

__global__ void embed(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (float)i;
}

__global__ void normalize(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

struct Exec { cudaStream_t main, async; cudaEvent_t edge; };

struct Thunk {
  virtual ~Thunk() = default;
  virtual void Run(const Exec &e) const = 0;
};
struct AsyncEmbed final : Thunk {
  float *out; int n;
  AsyncEmbed(float *o, int count) : out(o), n(count) {}
  void Run(const Exec &e) const override {
    embed<<<(n + 255) / 256, 256, 0, e.async>>>(out, n);
    cudaEventRecord(e.edge, e.async);
  }
};
struct AsyncDone final : Thunk {
  void Run(const Exec &e) const override { cudaStreamWaitEvent(e.main, e.edge); }
};
struct Normalize final : Thunk {
  const float *in; float *out; int n;
  Normalize(const float *i, float *o, int count) : in(i), out(o), n(count) {}
  void Run(const Exec &e) const override {
    normalize<<<(n + 255) / 256, 256, 0, e.main>>>(in, out, n);
  }
};

void Execute(const Exec &exec, float *hidden, float *logits, int n) {
  std::vector<std::unique_ptr<Thunk>> program;
  program.push_back(std::make_unique<AsyncEmbed>(hidden, n));
  program.push_back(std::make_unique<AsyncDone>());
  program.push_back(std::make_unique<Normalize>(hidden, logits, n));

  for (const auto &thunk : program) thunk->Run(exec);
}
