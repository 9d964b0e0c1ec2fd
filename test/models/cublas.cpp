// cuBLAS and cuBLASLt.
// REQUIRES: cublas
// RUN: %streamtidy %s -- %cublas-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cublasLt.h>
#include <cublas_v2.h>

static cublasHandle_t handleOn(cudaStream_t stream) {
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSetStream(handle, stream);
  return handle;
}

void new_handle_is_on_the_default_stream(float *x, float alpha) {
  Streams s;
  cublasHandle_t handle;
  cublasCreate(&handle);
  WRITE(x, s.a);
  cublasSscal(handle, 16, &alpha, x, 1);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void handle_is_on_the_same_stream(float *x, float alpha) {
  Streams s;
  WRITE(x, s.a);
  cublasSscal(handleOn(s.a), 16, &alpha, x, 1);
}

void callers_handle_may_be_on_any_stream(cublasHandle_t handle, cudaStream_t stream, float *x,
                                         float alpha) {
  WRITE(x, stream);
  cublasSscal(handle, 16, &alpha, x, 1);
}

void bind(cublasHandle_t handle, cudaStream_t stream);

void unseen_code_may_set_the_stream(float *x, float alpha) {
  Streams s;
  cublasHandle_t handle = handleOn(s.b);
  bind(handle, s.a);
  WRITE(x, s.a);
  cublasSscal(handle, 16, &alpha, x, 1);
}

void const_operands_are_only_read(float *x, float *y, float alpha) {
  Streams s;
  READ(x, s.a);
  cublasSaxpy(handleOn(s.b), 16, &alpha, x, 1, y, 1);
  READ(y, s.a);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

float result_on_the_device_is_not_waited_for(float *x) {
  Streams s;
  cublasHandle_t handle = handleOn(s.a);
  float *norm = pinnedFloats();
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSnrm2(handle, 16, x, 1, norm);
  return *norm;
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-host-access]
}

float result_on_the_host_is_waited_for(float *x) {
  Streams s;
  float *norm = pinnedFloats();
  cublasSnrm2(handleOn(s.a), 16, x, 1, norm);
  WRITE(x, s.b);
  return *norm;
}

void host_scalar_is_read_at_once(float *x) {
  Streams s;
  float *alpha = pinnedFloats();
  cublasSscal(handleOn(s.a), 16, alpha, x, 1);
  *alpha = 2;
}

void host_result_in_a_capture(float *x, cudaGraph_t *graph) {
  Streams s;
  cublasHandle_t handle = handleOn(s.a);
  float norm;
  BEGIN_CAPTURE(s.a);
  cublasSnrm2(handle, 16, x, 1, &norm);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-capture-violation]
  END_CAPTURE(s.a);
}

void scaling_in_a_capture(float *x, float alpha, cudaGraph_t *graph) {
  Streams s;
  cublasHandle_t handle = handleOn(s.a);
  BEGIN_CAPTURE(s.a);
  cublasSscal(handle, 16, &alpha, x, 1);
  END_CAPTURE(s.a);
}

void handle_made_in_a_capture(cublasHandle_t *handle, cudaGraph_t *graph) {
  Streams s;
  BEGIN_CAPTURE(s.a);
  cublasCreate(handle);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-capture-violation]
  END_CAPTURE(s.a);
}

#define MATMUL(c, workspace, stream)                                                               \
  cublasLtMatmul(lt, matmul, &one, a, layout, a, layout, &one, c, layout, c, layout, nullptr,      \
                 workspace, 1024, stream)

void two_streams_share_a_workspace(cublasLtHandle_t lt, cublasLtMatmulDesc_t matmul,
                                   cublasLtMatrixLayout_t layout, float *a, float *c, float *d,
                                   float *e, void *first, void *second, float one) {
  Streams s;
  MATMUL(c, first, s.a);
  MATMUL(d, second, s.b);
  MATMUL(e, first, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}
