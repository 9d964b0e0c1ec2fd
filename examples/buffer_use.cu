// stream-unsynchronized-buffer-use: a kernel can overtake the upload of its input.

#include <cuda_runtime.h>

static __global__ void brighten(float *pixels, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    pixels[i] *= 1.5f;
}

struct Pipeline {
  cudaStream_t transfer;
  cudaStream_t compute;
  cudaEvent_t uploaded;
  float *pixels;
  int count;

  void upload(const float *frame) {
    cudaMemcpyAsync(pixels, frame, count * sizeof(float), cudaMemcpyHostToDevice, transfer);
  }
  void filter() { brighten<<<(count + 255) / 256, 256, 0, compute>>>(pixels, count); }
};

// An event covers only the work that was enqueued before it was recorded.
void processFrame(Pipeline &pipeline, const float *frame) {
  cudaEventRecord(pipeline.uploaded, pipeline.transfer);
  pipeline.upload(frame);
  cudaStreamWaitEvent(pipeline.compute, pipeline.uploaded);
  pipeline.filter();
}

void processFrameFixed(Pipeline &pipeline, const float *frame) {
  pipeline.upload(frame);
  cudaEventRecord(pipeline.uploaded, pipeline.transfer);
  cudaStreamWaitEvent(pipeline.compute, pipeline.uploaded);
  pipeline.filter();
}
