#include <cuda_runtime.h>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

__global__ void row_sizes(const int *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 3;
}

class Column {
 public:
  Column(const int *offsets, int rows) : offsets_(offsets), rows_(rows) {
    RT(cudaMalloc(&sizes_, rows * sizeof(int)));
  }
  ~Column() { cudaFree(sizes_); }

  void total_bytes(int *total, cudaStream_t stream) {
    size_t bytes = 0;
    RT(cub::DeviceReduce::Sum(nullptr, bytes, sizes_, total, rows_));
    void *temp = nullptr;
    RT(cudaMalloc(&temp, bytes));
    row_sizes<<<(rows_ + 255) / 256, 256, 0, stream>>>(offsets_, sizes_, rows_);
    RT(cub::DeviceReduce::Sum(temp, bytes, sizes_, total, rows_, stream));
    RT(cudaFree(temp));
  }

 private:
  const int *offsets_;
  int *sizes_ = nullptr;
  int rows_;
};
