// A cap is no finding when the newer version is told or fails. Each variant is a file of its own,
// because one message covers a file.
// RUN: %streamtidy %s -- -DPAST_THE_CAP= | FileCheck %s --implicit-check-not=warning:
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=std::fprintf(stderr, "sm_%%d?", major)' | count 0
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=log_warning(major)' | count 0
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=tell("this GPU is too new")' | count 0
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=throw major' | count 0
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=std::abort()' | count 0
// RUN: %streamtidy %s -- '-DPAST_THE_CAP=return cudaErrorNotSupported' | count 0
// RUN: %streamtidy %s -- -DPAST_THE_CAP= -DAT_START | count 0
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime_api.h>

void tensor_path();
void plain_path();
void log_warning(int);
void tell(const char *);

cudaError_t run(const cudaDeviceProp &gpu) {
  const int major = gpu.major;
  if (major > 9) {
    PAST_THE_CAP;
  }
  if (major >= 8 && major <= 9)
    // CHECK: :[[@LINE-1]]:27: warning: a newer compute capability
    tensor_path();
  else
    plain_path();
  return cudaSuccess;
}

#ifdef AT_START
void start(const cudaDeviceProp &gpu) {
  if (gpu.major > 9)
    log_warning(gpu.major);
}
#endif
