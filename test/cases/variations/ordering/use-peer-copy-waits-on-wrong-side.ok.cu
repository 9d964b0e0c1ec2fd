#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void cu_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define CU(expr) cu_at((expr), __FILE__, __LINE__)

__global__ void produce_shard(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = (float)i;
}

struct Gpu {
  int id;
  cudaStream_t stream;
  cudaEvent_t idle;
  float *shard;
};

static Gpu open_gpu(int id, int n) {
  Gpu g{id};
  CU(cudaSetDevice(id));
  CU(cudaStreamCreate(&g.stream));
  CU(cudaEventCreateWithFlags(&g.idle, cudaEventDisableTiming));
  CU(cudaMalloc(&g.shard, n * sizeof(float)));
  return g;
}

static void pull(Gpu &dst, Gpu &src, int n) {
  CU(cudaSetDevice(src.id));
  CU(cudaEventRecord(src.idle, src.stream));
  CU(cudaSetDevice(dst.id));
  CU(cudaStreamWaitEvent(dst.stream, src.idle));
  CU(cudaMemcpyPeerAsync(dst.shard, dst.id, src.shard, src.id, n * sizeof(float), dst.stream));
}

int main() {
  const int n = 1 << 22;
  std::vector<Gpu> gpus;
  for (int id = 0; id < 2; ++id) gpus.push_back(open_gpu(id, n));
  produce_shard<<<(n + 255) / 256, 256, 0, gpus[1].stream>>>(gpus[1].shard, n);
  pull(gpus[0], gpus[1], n);
  for (Gpu &g : gpus) {
    CU(cudaSetDevice(g.id));
    CU(cudaDeviceSynchronize());
  }
}
