#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

__global__ void grouped_scale(float *const *table, int count);

template <class T> struct PinnedArray {
  T *items;
  explicit PinnedArray(size_t n) { RT(cudaHostAlloc(&items, n * sizeof(T), cudaHostAllocPortable)); }
  ~PinnedArray() { cudaFreeHost(items); }
  T &operator[](size_t i) { return items[i]; }
};

void scale_groups(const std::vector<std::pair<float *, float *>> &groups, float **device_table, cudaStream_t s) {
  PinnedArray<float *> table(2);
  for (const auto &[first, second] : groups) {
    table[0] = first;  // EXPECT: stream-unsynchronized-host-access
    table[1] = second;  // EXPECT: stream-unsynchronized-host-access
    RT(cudaMemcpyAsync(device_table, table.items, 2 * sizeof(float *), cudaMemcpyHostToDevice, s));
    grouped_scale<<<2, 256, 0, s>>>(device_table, 2);
  }
  RT(cudaStreamSynchronize(s));
}
