// A wait for an event that was recorded too early, and one for the wrong stream.

#include <cuda_runtime.h>

__global__ void blur(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }

void process(const float *pinned, float *frame, float *result, size_t bytes,
             cudaStream_t upload, cudaStream_t compute, cudaEvent_t uploaded) {
  cudaMemsetAsync(result, 0, bytes, upload);
  cudaEventRecord(uploaded, upload);
  cudaMemcpyAsync(frame, pinned, bytes, cudaMemcpyHostToDevice, upload);
  cudaStreamWaitEvent(compute, uploaded);
  blur<<<1, 256, 0, compute>>>(frame, result);
}

float total(const float *sums, float *host, cudaStream_t compute, cudaStream_t download,
            cudaEvent_t done) {
  cudaEventRecord(done, compute);
  cudaStreamWaitEvent(download, done);
  cudaMemcpyAsync(host, sums, sizeof(float), cudaMemcpyDeviceToHost, download);
  cudaStreamSynchronize(compute);
  return *host;
}
