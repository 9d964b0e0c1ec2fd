#include <cuda_runtime.h>

struct Tuning { int stages, tile; };

static int capability(int device) {
  cudaDeviceProp p{};
  cudaGetDeviceProperties(&p, device);
  return 100 * p.major + 10 * p.minor;
}

Tuning tune(int device) {
  static constexpr struct { int from; Tuning tuning; } kTiers[] = {{900, {5, 256}}, {800, {3, 128}}, {700, {2, 64}}};
  const int cc = capability(device);
  for (const auto &tier : kTiers)
    if (cc >= tier.from) return tier.tuning;
  return {1, 32};
}

const char *family(int device) {
  const int cc = capability(device);
  if (cc >= 800 && cc < 900) return "ampere";
  return cc < 800 ? "legacy" : "hopper-or-newer";
}
