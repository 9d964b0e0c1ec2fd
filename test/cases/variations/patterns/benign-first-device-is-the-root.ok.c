#include <cuda_runtime.h>
#include <stdio.h>

void print_banner(void);

int enable_peers(int count) {
  for (int dev = 0; dev < count; dev++) {
    if (cudaSetDevice(dev) != cudaSuccess) return -1;
    if (dev > 0 && cudaDeviceEnablePeerAccess(0, 0) != cudaSuccess) return -1;
  }
  return 0;
}

int join_job(int device, cudaStream_t stream, FILE *log_stream) {
  if (device == 0) print_banner();
  if (cudaSetDevice(device) != cudaSuccess) return -1;
  fprintf(log_stream ? log_stream : stderr, "using the %s stream\n", stream ? "given" : "default");
  return cudaStreamSynchronize(stream) == cudaSuccess ? 0 : -1;
}
