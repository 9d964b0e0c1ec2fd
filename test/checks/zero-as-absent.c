// Device ordinals and records in C: each bug, then its nearest correct twins.
// RUN: %streamtidy --checks='-stream-*,stream-zero-as-absent' %s \
// RUN:   | FileCheck %s --implicit-check-not=warning:
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

void strictly_positive(int device) {
  if (device > 0)
    // CHECK: :[[@LINE-1]]:14: warning: an explicit 0 for parameter 'device' is treated as absent: it skips 'cudaSetDevice', so the thread stays on its current device [stream-zero-as-absent]
    cudaSetDevice(device);
}
int early_return(int device) {
  if (device < 1)
    // CHECK: :[[@LINE-1]]:14: warning:
    return 0;
  return cudaSetDevice(device);
}
void run_on_host(void);
void first_gpu_means_host(int gpu, float *data) {
  if (gpu <= 0) {
    // CHECK: :[[@LINE-1]]:11: warning:
    run_on_host();
    return;
  }
  cudaSetDevice(gpu);
  cudaMemset(data, 0, 4);
}
void first_gpu_has_the_data(int gpu, float *data) {
  if (gpu > 0) {
    cudaSetDevice(gpu);
    cudaMemset(data, 0, 4);
  }
}
void not_negative(int device) {
  if (device >= 0)
    cudaSetDevice(device);
}
void falls_back_to_first(int device, int count) {
  if (device > 0 && device < count)
    cudaSetDevice(device);
  else
    cudaSetDevice(0);
}
void clamps(int device) { cudaSetDevice(device > 0 ? device : 0); }
void counts_from_one(int gpu) {
  if (gpu > 0)
    cudaSetDevice(gpu - 1);
}
void counts_down(int device) {
  for (; device > 0; --device)
    cudaSetDevice(device);
}
void peers_with_first(int device) {
  if (device != 0) {
    cudaSetDevice(device);
    cudaDeviceEnablePeerAccess(0, 0);
  }
}
int rejects_zero(int device) {
  int status = 0;
  if (device <= 0) {
    status = -1;
    goto done;
  }
  cudaSetDevice(device);
done:
  return status;
}

int takes_current(int device) {
  int count = 0;
  if (device <= 0)
    // CHECK: :[[@LINE-1]]:14: warning: {{.*}} it gets the device from 'cudaGetDevice' instead of device 0
    cudaGetDevice(&device);
  cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  return count;
}
int resolves(int wanted) {
  int current;
  if (wanted)
    // CHECK: :[[@LINE-1]]:7: warning: {{.*}} it gets device 'current'
    return wanted;
  cudaGetDevice(&current);
  return current;
}

CUdeviceptr scratch(void);
void address_is_no_ordinal(CUdeviceptr to, const void *from) {
  cuMemcpyHtoD(to ? to : scratch(), from, 4);
}

static int larger(int a, int b) { return a > b ? a : b; }
int count_shares_a_helper(int device, int threads) {
  cudaSetDevice(larger(device, 0));
  if (!threads)
    threads = 256;
  return larger(threads, 32);
}

void from_environment(void) {
  const char *text = getenv("APP_GPU");
  int ordinal = text ? atoi(text) : -1;
  if (ordinal > 0) {
    // CHECK: :[[@LINE-1]]:15: warning: an explicit 0 for 'APP_GPU'
    CUdevice device;
    CUcontext context;
    cuDeviceGet(&device, ordinal);
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
  }
}
void tests_the_text(void) {
  const char *text = getenv("APP_GPU");
  if (text)
    cudaSetDevice(atoi(text));
}

struct Config {
  int device;
  CUstream stream;
};
struct Engine {
  int device;
  CUstream own;
};
void merges_config(struct Config *into, const struct Config *from) {
  if (from->device)
    // CHECK: :[[@LINE-1]]:{{.*}} warning: an explicit 0 for member 'device'
    into->device = from->device;
  else
    into->device = -1;
  cudaSetDevice(into->device);
}
CUstream picks_stream(struct Engine *engine, const struct Config *config) {
  return config->stream ? config->stream : engine->own;
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}} it gets stream 'own'
}
void creates_lazily(struct Engine *engine) {
  if (!engine->own)
    cuStreamCreate(&engine->own, 0);
}
void waits_if_created(const struct Engine *engine) {
  if (engine->own)
    cuStreamSynchronize(engine->own);
}
void fills_out_parameter(CUstream *stream) {
  if (!*stream)
    cuStreamCreate(stream, 0);
}

int main(int argc, char **argv) {
  int device = argc > 1 ? atoi(argv[1]) : 0;
  if (device)
    cudaSetDevice(device);
  return 0;
}

// A flag that is copied from a variable which only ever holds a constant.
void inspect(const int *value);
void copies_constant_into_flag(CUstream stream) {
  int limit = 1;
  inspect(&limit);
  int isSet = limit;
  if (stream == (CUstream)7)
    isSet = limit;
  if (isSet)
    cuStreamSynchronize(stream);
}
