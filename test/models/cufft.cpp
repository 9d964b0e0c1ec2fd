// cuFFT.
// REQUIRES: cufft
// RUN: %streamtidy %s -- %cufft-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cufft.h>

static cufftHandle planOn(cudaStream_t stream) {
  cufftHandle plan;
  cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
  cufftSetStream(plan, stream);
  return plan;
}

void in_place_input_is_written(cufftComplex *x) {
  Streams s;
  READ(x, s.a);
  cufftExecC2C(planOn(s.b), x, x, CUFFT_FORWARD);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void out_of_place_input_is_only_read(cufftComplex *x, cufftComplex *y) {
  Streams s;
  READ(x, s.a);
  cufftExecC2C(planOn(s.b), x, y, CUFFT_FORWARD);
}

void work_area_freed_on_another_stream(cufftComplex *x, void *area) {
  Streams s;
  cufftHandle plan = planOn(s.a);
  cufftSetWorkArea(plan, area);
  cufftExecC2C(plan, x, x, CUFFT_FORWARD);
  cudaFreeAsync(area, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unordered-free]
}

void work_area_freed_on_the_plans_stream(cufftComplex *x, void *area) {
  Streams s;
  cufftHandle plan = planOn(s.a);
  cufftSetWorkArea(plan, area);
  cufftExecC2C(plan, x, x, CUFFT_FORWARD);
  cudaFreeAsync(area, s.a);
}
