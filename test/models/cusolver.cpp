// cuSOLVER.
// REQUIRES: cusolver
// RUN: %streamtidy %s -- %cusolver-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cusolverDn.h>

static cusolverDnHandle_t handleOn(cudaStream_t stream) {
  cusolverDnHandle_t handle;
  cusolverDnCreate(&handle);
  cusolverDnSetStream(handle, stream);
  return handle;
}

void factor_read_on_another_stream(float *matrix, float *work, int *info) {
  Streams s;
  cusolverDnSpotrf(handleOn(s.a), CUBLAS_FILL_MODE_LOWER, 8, matrix, 8, work, 64, info);
  READ(matrix, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void factor_read_on_the_same_stream(float *matrix, float *work, int *info) {
  Streams s;
  cusolverDnSpotrf(handleOn(s.a), CUBLAS_FILL_MODE_LOWER, 8, matrix, 8, work, 64, info);
  READ(matrix, s.a);
}

void size_query_touches_nothing(float *matrix, int *size) {
  Streams s;
  WRITE(matrix, s.b);
  cusolverDnSpotrf_bufferSize(handleOn(s.a), CUBLAS_FILL_MODE_LOWER, 8, matrix, 8, size);
}
