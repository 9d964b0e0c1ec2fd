#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static void drv_at(CUresult code, const char *file, int line) {
  if (code == CUDA_SUCCESS) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define DRV(expr) drv_at((expr), __FILE__, __LINE__)

struct channel {
  CUstream sender, receiver;
  CUdeviceptr mailbox, flag;
  size_t bytes;
};

static void channel_send(struct channel *ch, CUdeviceptr src, unsigned seq) {
  DRV(cuMemcpyDtoDAsync(ch->mailbox, src, ch->bytes, ch->sender));
  DRV(cuStreamWriteValue32(ch->sender, ch->flag, seq, CU_STREAM_WRITE_VALUE_DEFAULT));
}

static void channel_recv(struct channel *ch, CUdeviceptr dst, unsigned seq) {
  DRV(cuStreamWaitValue32(ch->receiver, ch->flag, seq, CU_STREAM_WAIT_VALUE_GEQ));
  DRV(cuMemcpyDtoDAsync(dst, ch->mailbox, ch->bytes, ch->receiver));
}

void loopback(CUdeviceptr src, CUdeviceptr dst, size_t bytes) {
  struct channel ch = {.bytes = bytes};
  DRV(cuStreamCreate(&ch.sender, CU_STREAM_DEFAULT));
  DRV(cuStreamCreate(&ch.receiver, CU_STREAM_DEFAULT));
  DRV(cuMemAlloc(&ch.mailbox, bytes));
  DRV(cuMemAlloc(&ch.flag, 4));
  DRV(cuMemsetD32(ch.flag, 0, 1));
  channel_send(&ch, src, 1);
  channel_recv(&ch, dst, 1);
  DRV(cuCtxSynchronize());
  DRV(cuMemFree(ch.flag));
  DRV(cuMemFree(ch.mailbox));
  DRV(cuStreamDestroy(ch.receiver));
  DRV(cuStreamDestroy(ch.sender));
}
