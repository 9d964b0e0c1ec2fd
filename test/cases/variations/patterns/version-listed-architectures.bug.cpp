#include <cuda_runtime.h>

enum class Precision { Half, Fp8 };
struct Engine { Precision precision; int sm; };

static int sm_version(int device) {
  int major = 0, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  return major * 10 + minor;
}

static bool has_fp8(int sm) {
  static constexpr int kKnown[] = {89, 90, 100};
  for (int known : kKnown)
    if (sm == known) return true;  // EXPECT: stream-version-cap-fallback
  return false;
}

Engine configure(int device) {
  Engine e{Precision::Half, sm_version(device)};
  if (has_fp8(e.sm)) e.precision = Precision::Fp8;  // EXPECT: stream-version-cap-fallback
  return e;
}
