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

class Transform {
public:
  explicit Transform(cudaStream_t stream) : stream(stream) {
    cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    cufftSetStream(plan, stream);
  }

  void method_knows_the_plans_stream(cufftComplex *x, cudaStream_t other) {
    WRITE(x, other);
    cufftExecC2C(plan, x, x, CUFFT_FORWARD);
    // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
  }

  void method_uses_the_plans_stream(cufftComplex *x) {
    WRITE(x, stream);
    cufftExecC2C(plan, x, x, CUFFT_FORWARD);
  }

private:
  cudaStream_t stream;
  cufftHandle plan;
};

class BlockingTransform {
public:
  BlockingTransform() {
    cudaStreamCreate(&stream);
    cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    cufftSetStream(plan, stream);
  }

  void default_stream_follows_a_blocking_one(cufftComplex *x) {
    cufftExecC2C(plan, x, x, CUFFT_FORWARD);
    READ(x, nullptr);
  }

private:
  cudaStream_t stream;
  cufftHandle plan;
};

class MovableTransform {
public:
  explicit MovableTransform(cudaStream_t stream) : stream(stream) {
    cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    cufftSetStream(plan, stream);
  }

  void moveTo(cudaStream_t other) { cufftSetStream(plan, other); }

  void plan_may_have_been_moved(cufftComplex *x, cudaStream_t other) {
    WRITE(x, other);
    cufftExecC2C(plan, x, x, CUFFT_FORWARD);
  }

private:
  cudaStream_t stream;
  cufftHandle plan;
};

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
