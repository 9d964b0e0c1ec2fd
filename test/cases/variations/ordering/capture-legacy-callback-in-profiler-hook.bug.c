#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

void trace_mark(const char *label);

struct hooks {
  void (*after)(cudaStream_t s, const char *label);
};

static void CUDART_CB emit(cudaStream_t s, cudaError_t status, void *label) { trace_mark(label); }

static void mark_on_stream(cudaStream_t s, const char *label) {
  RT(cudaStreamAddCallback(s, emit, (void *)label, 0));  // EXPECT: stream-capture-violation
}

static void clear_state(const struct hooks *h, void *state, size_t bytes, cudaStream_t s) {
  RT(cudaMemsetAsync(state, 0, bytes, s));
  if (h->after) h->after(s, "clear");  // EXPECT: stream-capture-violation
}

cudaGraph_t record_reset(void *state, size_t bytes, cudaStream_t s) {
  struct hooks h = {mark_on_stream};
  cudaGraph_t g;
  RT(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  clear_state(&h, state, bytes, s);  // EXPECT: stream-capture-violation
  RT(cudaStreamEndCapture(s, &g));
  return g;
}
