// cuRAND.
// REQUIRES: curand
// RUN: %streamtidy %s -- %curand-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <curand.h>

void generator_is_on_the_default_stream(float *noise) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, noise, 64);
  READ(noise + 32, newStream());
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void generator_is_on_the_readers_stream(float *noise) {
  Streams s;
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetStream(generator, s.a);
  curandGenerateUniform(generator, noise, 64);
  READ(noise + 32, s.a);
}

float host_generator_is_done_on_return() {
  float *noise = pinnedFloats();
  curandGenerator_t generator;
  curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, noise, 64);
  return noise[0];
}
