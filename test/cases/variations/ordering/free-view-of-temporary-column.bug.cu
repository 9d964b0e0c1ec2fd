#include <cuda_runtime.h>
#include <memory>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define CUDF_TRY(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void cast_values(const float *in, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] * 3;
}

__global__ void sum_values(const float *in, float *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

struct View { const float *data; int size; };

struct Owned {
  float *data;
  int size;
  cudaStream_t stream;
  Owned(int n, cudaStream_t s) : size(n), stream(s) { CUDF_TRY(cudaMallocAsync(&data, n * sizeof(float), s)); }
  ~Owned() { cudaFreeAsync(data, stream); }
  View view() const { return {data, size}; }
};

static std::unique_ptr<Owned> cast(View in, cudaStream_t s) {
  auto out = std::make_unique<Owned>(in.size, s);
  cast_values<<<(in.size + 255) / 256, 256, 0, s>>>(in.data, out->data, in.size);
  return out;
}

static void sum(View v, float *total, cudaStream_t s) {
  sum_values<<<(v.size + 255) / 256, 256, 0, s>>>(v.data, total, v.size);  // EXPECT: stream-unordered-free
}

void sum_as_float(View input, float *total, cudaStream_t s) {
  const View converted = cast(input, s)->view();  // EXPECT: stream-unordered-free
  sum(converted, total, s);  // EXPECT: stream-unordered-free
}
