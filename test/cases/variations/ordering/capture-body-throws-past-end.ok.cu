#include <cuda_runtime.h>
#include <stdexcept>

__global__ void scale_logits(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

template <class Body> static cudaGraph_t with_capture(cudaStream_t s, Body &&body) {
  cudaGraph_t graph = nullptr;
  if (cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal) != cudaSuccess) return nullptr;
  try {
    body();
  } catch (...) {
    if (cudaStreamEndCapture(s, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  cudaStreamEndCapture(s, &graph);
  return graph;
}

static void sample(float *logits, int vocab, float temperature, cudaStream_t s) {
  if (temperature <= 0) throw std::invalid_argument("temperature must be positive");
  scale_logits<<<(vocab + 255) / 256, 256, 0, s>>>(logits, vocab);
}

cudaGraph_t sampler_graph(float *logits, int vocab, float temperature, cudaStream_t s) {
  return with_capture(s, [&] {
    sample(logits, vocab, temperature, s);
  });
}
