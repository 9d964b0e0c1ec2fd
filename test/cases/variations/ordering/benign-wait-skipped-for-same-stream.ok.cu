#include <cuda_runtime.h>

__global__ void produce(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (float)i;
}

__global__ void consume(float *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += data[i];
}

struct Value {
  float *data;
  int n;
  cudaStream_t writer;
  cudaEvent_t written;
};

static void write(Value &v, cudaStream_t s) {
  produce<<<(v.n + 255) / 256, 256, 0, s>>>(v.data, v.n);
  v.writer = s;
}

static void acquire(Value &v, cudaStream_t s) {
  if (v.writer == s) return;
  cudaEventRecord(v.written, v.writer);
  cudaStreamWaitEvent(s, v.written);
  v.writer = s;
}

void chain(Value &v, cudaStream_t first, cudaStream_t second) {
  write(v, first);
  acquire(v, second);
  consume<<<(v.n + 255) / 256, 256, 0, second>>>(v.data, v.n);
  acquire(v, first);
  consume<<<(v.n + 255) / 256, 256, 0, first>>>(v.data, v.n);
}
