#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

struct Mailbox {
  int request[16];
  int reply[16];
  int sequence;
};

int exchange(int *device_request, const int *device_reply, int token, cudaStream_t s) {
  Mailbox *box;
  RT(cudaMallocHost(&box, sizeof *box));
  RT(cudaMemcpyAsync(box->reply, device_reply, sizeof box->reply, cudaMemcpyDeviceToHost, s));
  for (int &word : box->request) word = token;
  RT(cudaMemcpyAsync(device_request, box->request, sizeof box->request, cudaMemcpyHostToDevice, s));
  box->sequence = box->request[0] + 1;
  RT(cudaStreamSynchronize(s));
  const int answer = box->reply[0] + box->sequence;
  RT(cudaFreeHost(box));
  return answer;
}
