__global__ void scale(float *data) { data[threadIdx.x] *= 2; }

void clear_then_scale(float *data) {
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaMemsetAsync(data, 0, 128, first);
  scale<<<1, 32, 0, second>>>(data);
}
