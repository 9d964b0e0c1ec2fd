#include <cuda_runtime.h>
#include <cuda/stream_ref>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
__global__ void gather_rows(const int *in, int *out, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  out[i] = in[i] * 3;
}

struct Table {
  int *map;
  int *rows;
  int size;
};

static void reset_map(Table &t, cuda::stream_ref stream) {
  thrust::fill(thrust::cuda::par_nosync.on(stream.get()), t.map, t.map + t.size, -1);
}

static void gather(Table &t, cuda::stream_ref stream) {
  gather_rows<<<(t.size + 255) / 256, 256, 0, stream.get()>>>(t.map, t.rows, t.size);
}

void rebuild(Table &t, cudaStream_t build, cudaStream_t probe) {
  const cuda::stream_ref build_ref{build}, probe_ref{probe};
  if (t.size == 0) return;
  reset_map(t, build_ref);
  build_ref.wait();
  gather(t, probe_ref);
}
