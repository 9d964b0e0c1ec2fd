#include <cuda_runtime.h>
#include <stdexcept>

__global__ void scale_logits(float *data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] += data[i];
}

template <class Body> static cudaGraph_t with_capture(cudaStream_t s, Body &&body) {
  cudaGraph_t graph = nullptr;
  if (cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal) != cudaSuccess) return nullptr;  // EXPECT: stream-capture-violation
  body();  // EXPECT: stream-capture-violation
  cudaStreamEndCapture(s, &graph);
  return graph;
}

static void sample(float *logits, int vocab, float temperature, cudaStream_t s) {
  if (temperature <= 0) throw std::invalid_argument("temperature must be positive");  // EXPECT: stream-capture-violation
  scale_logits<<<(vocab + 255) / 256, 256, 0, s>>>(logits, vocab);
}

cudaGraph_t sampler_graph(float *logits, int vocab, float temperature, cudaStream_t s) {
  return with_capture(s, [&] {  // EXPECT: stream-capture-violation
    sample(logits, vocab, temperature, s);  // EXPECT: stream-capture-violation
  });
}
