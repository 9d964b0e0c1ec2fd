// stream-unordered-free: a destructor frees a buffer that another stream still uses.

#include <cuda_runtime.h>

static __global__ void accumulate(float *total, const float *part) {
  total[threadIdx.x] += part[threadIdx.x];
}

struct Scratch {
  explicit Scratch(cudaStream_t stream) : stream(stream) { cudaMallocAsync(&data, 128, stream); }
  Scratch(const Scratch &) = delete;
  ~Scratch() { cudaFreeAsync(data, stream); }

  float *data = nullptr;
  cudaStream_t stream;
};

void addPart(float *total, cudaStream_t owner, cudaStream_t worker, cudaEvent_t event) {
  const Scratch part(owner);
  cudaMemsetAsync(part.data, 0, 128, owner);
  cudaEventRecord(event, owner);
  cudaStreamWaitEvent(worker, event);
  accumulate<<<1, 32, 0, worker>>>(total, part.data);
}

void addPartFixed(float *total, cudaStream_t owner, cudaStream_t worker, cudaEvent_t event) {
  const Scratch part(owner);
  cudaMemsetAsync(part.data, 0, 128, owner);
  cudaEventRecord(event, owner);
  cudaStreamWaitEvent(worker, event);
  accumulate<<<1, 32, 0, worker>>>(total, part.data);
  cudaEventRecord(event, worker);
  cudaStreamWaitEvent(owner, event);
}
