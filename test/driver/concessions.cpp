// --stats ranks what the analysis guessed or gave up by what that hides, also from the cache.
//
// RUN: rm -rf %t && mkdir %t
// RUN: streamtidy %s --stats --cache-dir=%t/cache -- 2>&1 | FileCheck %s
// RUN: streamtidy %s --stats --cache-dir=%t/cache -- 2>%t/stats | count 0
// RUN: FileCheck %s < %t/stats
//
// The skeleton is a model file as it stands. What it guesses from a signature shows a race.
// RUN: sed -n '/^---$/,/^\.\.\.$/p' %t/stats > %t/models.yaml
// RUN: streamtidy %s --config={} --models=%t/models.yaml -- 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODELLED --implicit-check-not=warning:

#include <cuda_runtime.h>

void inspect(void *buf);
void waitForAll();
namespace gpu {
void scale(float *result, const float *in, int count, cudaStream_t stream);
}

// CHECK:      Guesses and limits
// CHECK-NEXT: hidden times
static void once_for_much(char *a, char *b, char *c, char *d, cudaStream_t stream) {
  cudaMemcpyAsync(a, b, 128, cudaMemcpyDeviceToDevice, stream);
  cudaMemcpyAsync(c, d, 128, cudaMemcpyDeviceToDevice, stream);
  // CHECK-NEXT: 4 1 an unseen callee may wait for all work
  // CHECK-NEXT: 4 1 {{.*}}concessions.cpp:[[@LINE+1]]:3 in once_for_much
  waitForAll();
}

static void often_for_little(void *buf, cudaStream_t stream) {
  for (int round = 0; round < 9; ++round) {
    cudaMemsetAsync(buf, 0, 128, stream);
    // CHECK-NEXT: 2 10 an unseen callee may order, release or keep what it is given
    // CHECK-NEXT: 1 9 {{.*}}concessions.cpp:[[@LINE+1]]:5 in often_for_little
    inspect(buf);
  }
}

static void hidden_race(float *out, float *in, cudaStream_t a, cudaStream_t b) {
  cudaMemsetAsync(in, 0, 128, a);
  // MODELLED: :[[@LINE+1]]:3: warning: 'in' is read on stream 'b'
  gpu::scale(out, in, 32, b);
}

// Limits inside values have a place too.
// CHECK-DAG: a product has too many factors, and is kept opaque
// CHECK-DAG: concessions.cpp:[[@LINE+2]]:{{[0-9]+}} in power
void power(void *buf, size_t n) {
  cudaMemset(buf, 0, n * n * n * n * n * n * n * n);
}

// CHECK:      A file for --models
// CHECK:      - name: "inspect" # (buf)
// CHECK-NEXT:   parameters: ["*"]
// CHECK-NEXT:   effects: unseen
// CHECK:      - name: "gpu::scale" # (result, in, count, stream)
// CHECK:        effects: {enqueue: {stream: arg3, reads: [arg1], writes: [arg0]}}
