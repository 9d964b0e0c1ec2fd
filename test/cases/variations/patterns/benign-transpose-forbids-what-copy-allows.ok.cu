#include <cuda_runtime.h>
#include <stdexcept>

__global__ void transpose_tiles(float *dst, const float *src, int rows, int cols);

struct Matrix { float *data; int rows, cols; };

void assign(Matrix &dst, const Matrix &src, cudaStream_t s) {
  if (dst.data == src.data) return;
  cudaMemcpyAsync(dst.data, src.data, sizeof(float) * src.rows * src.cols, cudaMemcpyDeviceToDevice, s);
}

void transpose(Matrix &dst, const Matrix &src, cudaStream_t s) {
  if (dst.data == src.data) throw std::invalid_argument("transpose cannot run in place");
  transpose_tiles<<<dim3((src.cols + 31) / 32, (src.rows + 31) / 32), dim3(32, 8), 0, s>>>(dst.data, src.data,
                                                                                         src.rows, src.cols);
}
