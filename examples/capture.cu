// stream-capture-violation: a helper that works on its own ruins the capture of its caller.

#include <cuda_runtime.h>

static __global__ void advance(float *state) { state[threadIdx.x] += 1; }

static void saveState(float *saved, const float *state, cudaStream_t stream) {
  cudaMemcpyAsync(saved, state, 32 * sizeof(float), cudaMemcpyDeviceToDevice, stream);
  cudaStreamSynchronize(stream);
}

cudaGraph_t recordStep(float *state, float *saved, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  saveState(saved, state, stream);
  advance<<<1, 32, 0, stream>>>(state);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

static void saveStateFixed(float *saved, const float *state, cudaStream_t stream) {
  cudaMemcpyAsync(saved, state, 32 * sizeof(float), cudaMemcpyDeviceToDevice, stream);
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(stream, &status);
  if (status == cudaStreamCaptureStatusNone)
    cudaStreamSynchronize(stream);
}

cudaGraph_t recordStepFixed(float *state, float *saved, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  saveStateFixed(saved, state, stream);
  advance<<<1, 32, 0, stream>>>(state);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}
