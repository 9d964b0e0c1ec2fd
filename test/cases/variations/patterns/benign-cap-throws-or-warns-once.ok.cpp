#include <cuda_runtime.h>
#include <cstdio>
#include <stdexcept>
#include <string>

void run_tuned();
void run_portable();

static int driver() {
  int v = 0;
  cudaDriverGetVersion(&v);
  return v;
}

void strict_entry() {
  const int v = driver();
  if (v < 12000 || v >= 14000) throw std::runtime_error("unsupported driver " + std::to_string(v));
  run_tuned();
}

static bool tuned_is_validated() {
  const int v = driver();
  if (v > 13000) {
    std::fprintf(stderr, "warning: driver %d is newer than validated; using portable kernels\n", v);
    return false;
  }
  return v >= 12020;
}

void lenient_entry() {
  static const bool tuned = tuned_is_validated();
  tuned ? run_tuned() : run_portable();
}
