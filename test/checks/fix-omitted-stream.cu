// RUN: %python %S/Inputs/apply_fixes.py %s %t.cu --fix -- %streamtidy \
// RUN:   | FileCheck %s --match-full-lines --strict-whitespace
#define CLEAR(bytes) cudaMemsetAsync(data, 0, bytes)
void check(cudaError_t);
__global__ void scale(float *data) { data[threadIdx.x] *= 2; }
static void clear(float *data, cudaStream_t stream = 0) { cudaMemsetAsync(data, 0, 128, stream); }

void earlier_call_omits_it(float *data, cudaStream_t stream) {
  check(cudaMemsetAsync(data, 0, 128));
  // CHECK:  check(cudaMemsetAsync(data, 0, 128, stream));
  scale<<<1, 32, 0, stream>>>(data);
}
void launches_omit_it(float *data, cudaStream_t stream) {
  cudaMemsetAsync(data, 0, 128, stream);
  scale<<<1, 32>>>(data);
  scale<<<1, 32, 64>>>(data);
  //      CHECK:  cudaMemsetAsync(data, 0, 128, stream);
  // CHECK-NEXT:  scale<<<1, 32, 0, stream>>>(data);
  // CHECK-NEXT:  scale<<<1, 32, 64, stream>>>(data);
}
void wrapper_omits_it(float *data, cudaStream_t stream) {
  clear(data);
  // CHECK:  clear(data, stream);
  scale<<<1, 32, 0, stream>>>(data);
}

void two_streams_could_be_meant(float *data, cudaStream_t stream, cudaStream_t other) {
  cudaMemsetAsync(data, 0, 128);
  scale<<<1, 32, 0, stream>>>(data); // stays
}
void stream_is_created_later(float *data) {
  cudaStream_t stream;
  cudaMemsetAsync(data, 0, 128);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  scale<<<1, 32, 0, stream>>>(data); // stays
}
void blocking_copy_relies_on_the_default(float *data, float *host, cudaStream_t stream) {
  cudaMemsetAsync(data, 0, 128, stream);
  scale<<<1, 32>>>(data); // stays
  cudaMemcpy(host, data + 64, 4, cudaMemcpyDeviceToHost);
}
void call_is_in_a_macro(float *data, cudaStream_t stream) {
  CLEAR(128);
  scale<<<1, 32, 0, stream>>>(data); // stays
}
