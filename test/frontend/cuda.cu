// Launches, kernels and the spaces of globals.
// RUN: %streamtidy --dump-ir %s | FileCheck %s --implicit-check-not=unreferenced

__managed__ int both;
// Not __managed__, whatever this comment says.
__device__ int onDevice;
__constant__ int table[4];
// CHECK-DAG: global @both: int managed
// CHECK-DAG: global @onDevice: int device
// CHECK-DAG: global @table: int[] device

__global__ void unreferenced() {}
__device__ int lookUp(int i) { return table[i] + onDevice + both; }
__global__ void fill(int *out) {
  auto index = [] { return threadIdx.x; };
  out[index()] = lookUp(0);
}

void launches(int *out, cudaStream_t stream) {
  fill<<<1, 32, 0, stream>>>(out);
  fill<<<1, 32>>>(out);
  fill<<<1, 32, 0, cudaStreamPerThread>>>(out);
}
// CHECK-LABEL: function launches(
// CHECK: call dim3::dim3([[GRID:&[0-9]+]], 1, 1, 1)
// CHECK: call dim3::dim3([[BLOCK:&[0-9]+]], 32, 1, 1)
// CHECK: launch fill([[GRID]], [[BLOCK]], %stream.1, %out.0) ; cuda.cu:[[@LINE-7]]:3
// CHECK: launch fill({{.*}}, 0, %out.0)
// CHECK: launch fill({{.*}}, 2, %out.0)

// CHECK: function fill(%out.0: int*) -> void kernel
// CHECK-DAG: function fill::(lambda)::operator()({{.*}} device
// CHECK-DAG: call __cuda_builtin_threadIdx_t::__fetch_builtin_x()
// CHECK-DAG: function lookUp({{.*}} device
