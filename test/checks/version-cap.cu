// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:
// Caps on versions that the toolkit reports. No function here tells the user about a newer version,
// since that would cover the whole file: those are in version-cap-told.cpp.
#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

void tensor_path(float *);
void plain_path(float *);
void cluster_path(float *);
void set_width(int);
bool is_aligned(const float *);
int prepare();
__global__ void tensor_kernel(float *);
__global__ void plain_kernel(float *);

static int capability() {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  return gpu.major * 10 + gpu.minor;
}
static int driver() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

void window_selects_callee(float *data) {
  const int cc = capability();
  if (cc >= 80 && cc <= 90)
    // CHECK: :[[@LINE-1]]:22: warning: a newer compute capability than this test admits silently gets the path for old ones [stream-version-cap-fallback]
    tensor_path(data);
  // CHECK: :[[@LINE-1]]:5: note: with 9.0 the program calls 'tensor_path' here
  else
    plain_path(data);
}
void minimum_version(float *data) {
  if (capability() >= 80)
    tensor_path(data);
  else
    plain_path(data);
}
void tiers(float *data) {
  const int cc = capability();
  if (cc < 70)
    plain_path(data);
  else if (cc <= 89)
    tensor_path(data);
  else
    cluster_path(data);
}
void tuned_below_the_newest_known(float *data) {
  const int cc = capability();
  if (cc >= 100)
    cluster_path(data);
  else if (cc == 80)
    tensor_path(data);
  else
    plain_path(data);
}

void exact_major_selects_kernel(float *data, const cudaDeviceProp &gpu) {
  if (is_aligned(data) && gpu.major == 9)
    // CHECK: :[[@LINE-1]]:37: warning: a newer compute capability
    tensor_kernel<<<1, 32>>>(data);
  else
    plain_kernel<<<1, 32>>>(data);
}

void cap_before_another_condition(float *data) {
  if (driver() / 1000 == 12 && is_aligned(data))
    // CHECK: :[[@LINE-1]]:23: warning: a newer driver version
    return tensor_path(data);
  plain_path(data);
}

void switch_selects_value() {
  int major = 0, width = 32;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  switch (major) {
  case 8:
  case 9:
    // CHECK: :[[@LINE-1]]:3: warning: a newer compute capability
    width = 128;
  }
  set_width(width);
}
void other_attribute_is_no_version() {
  int count = 0;
  cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
  set_width(count == 8 ? 128 : 32);
}

void tuples(float *data, const cudaDeviceProp &gpu) {
  const auto version = std::make_tuple(gpu.major, gpu.minor);
  const bool isNewEnough = version >= std::make_tuple(8, 0);
  const bool isKnown = version < std::make_tuple(9, 1);
  // CHECK: :[[@LINE-1]]:{{[0-9]+}}: warning: a newer compute capability
  (isNewEnough && isKnown ? tensor_path : plain_path)(data);
}

void minor_is_tested_for_every_major(float *data, const cudaDeviceProp &gpu) {
  if (gpu.major >= 7 && gpu.minor >= 5)
    // CHECK: :[[@LINE-1]]:35: warning: a newer compute capability
    tensor_path(data);
  else
    plain_path(data);
}

void oldest_is_turned_away(float *data) {
  const int cc = capability();
  if (cc < 60) {
    std::fputs("too old\n", stderr);
    return;
  }
  if (cc == 80 || cc == 90)
    // CHECK: :[[@LINE-1]]:22: warning: a newer compute capability
    tensor_path(data);
  else
    plain_path(data);
}

void table_of_known_versions(float *data) {
  static const int known[] = {70, 80, 90};
  const int cc = capability();
  for (int each : known)
    if (each == cc)
      // CHECK: :[[@LINE-1]]:14: warning: a newer compute capability
      return tensor_path(data);
  plain_path(data);
}

void set_of_known_versions(float *data) {
  static const std::set<int> known{80, 86, 90};
  known.count(capability()) ? tensor_path(data) : plain_path(data);
  // CHECK: :[[@LINE-1]]:3: warning: a newer compute capability
}
void map_of_known_versions() {
  const std::map<int, int> widths{{80, 64}, {90, 128}};
  const auto entry = widths.find(capability());
  // CHECK: :[[@LINE-1]]:22: warning: a newer compute capability
  set_width(entry == widths.end() ? 32 : entry->second);
}

struct Plain {
  virtual void run(float *data) { plain_path(data); }
};
struct Tensor : Plain {
  void run(float *data) override { tensor_path(data); }
};
struct Generic : Plain {};
std::unique_ptr<Plain> factory_selects_class() {
  if (capability() / 10 == 9)
    // CHECK: :[[@LINE-1]]:25: warning: a newer compute capability
    return std::make_unique<Tensor>();
  return std::make_unique<Generic>();
}

int window_only_adds_a_step(float *data) {
  const int version = driver();
  if (version >= 11030 && version < 11040 && prepare() != 0)
    return 1;
  plain_path(data);
  return 0;
}
static void wait_then_run(float *data) {
  cudaDeviceSynchronize();
  plain_path(data);
}
void window_wraps_the_same_call(float *data) {
  if (driver() == 12020)
    wait_then_run(data);
  else
    plain_path(data);
}
void faulty_versions_are_avoided(float *data) {
  const int version = driver();
  const bool hasCopyBug = version >= 12020 && version < 12040;
  if (hasCopyBug)
    plain_path(data);
  else
    tensor_path(data);
}
bool window_turns_a_feature_off() { return driver() / 10 != 1202; }

static bool useTensors;
void start() {
  const int cc = capability();
  useTensors = cc >= 70 && cc < 100;
  // CHECK: :[[@LINE-1]]:31: warning: a newer compute capability
}
void run_with_flag(float *data) { useTensors ? tensor_path(data) : plain_path(data); }

static bool waitsFirst;
void start_waiting() { waitsFirst = driver() / 1000 == 11; }
void flag_only_adds_a_step(float *data) {
  if (waitsFirst)
    cudaDeviceSynchronize();
  plain_path(data);
}

class Engine {
public:
  Engine();
  void run(float *data);

private:
  int runtime = 0;
  int generation;
};
Engine::Engine() : generation(capability()) { cudaRuntimeGetVersion(&runtime); }
void Engine::run(float *data) {
  if (generation < 80 || generation > 89)
    // CHECK: :[[@LINE-1]]:37: warning: a newer compute capability
    plain_path(data);
  else
    tensor_path(data);
  set_width(runtime / 1000 == 12 ? 64 : 32);
  // CHECK: :[[@LINE-1]]:28: warning: a newer runtime version
}

static const bool isHopper = capability() / 10 == 9;
// CHECK: :[[@LINE-1]]:48: warning: a newer compute capability
void run_with_constant(float *data) { isHopper ? cluster_path(data) : plain_path(data); }

// The cap is the list, not the helper that searches it.
template <class T> bool isOneOf(const T &value, std::initializer_list<T> list) {
  return std::any_of(list.begin(), list.end(), [&](const T &each) { return each == value; });
}
void runFused();
void runPlain();
void listed_in_a_call() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: a newer compute capability
  if (isOneOf(properties.major, {8, 9}))
    runFused();
  else
    runPlain();
}
