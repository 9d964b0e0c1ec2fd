// Resources in C: handles in heap structs, shared cleanup routines and tables.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)              \
  do {                         \
    if ((call) != cudaSuccess) \
      goto fail;               \
  } while (0)

struct Queue {
  cudaStream_t stream;
  cudaEvent_t event;
  void *scratch;
};

static void destroyQueue(struct Queue *queue) {
  if (queue->scratch)
    cudaFree(queue->scratch);
  if (queue->event)
    cudaEventDestroy(queue->event);
  if (queue->stream)
    cudaStreamDestroy(queue->stream);
  free(queue);
}

struct Queue *only_the_struct_is_freed(void) {
  struct Queue *queue = calloc(1, sizeof *queue);
  if (!queue)
    return NULL;
  // CHECK: :[[@LINE+1]]:7: warning: stream 'queue->stream' leaks when 'cudaEventCreate' fails
  TRY(cudaStreamCreate(&queue->stream));
  TRY(cudaEventCreate(&queue->event));
  return queue;
fail:
  free(queue);
  return NULL;
}
struct Queue *shared_cleanup_releases(void) {
  struct Queue *queue = calloc(1, sizeof *queue);
  if (!queue)
    return NULL;
  TRY(cudaStreamCreate(&queue->stream));
  TRY(cudaEventCreate(&queue->event));
  TRY(cudaMalloc(&queue->scratch, 128));
  return queue;
fail:
  destroyQueue(queue);
  return NULL;
}

struct Queue *host_allocation_fails_later(void) {
  cudaStream_t stream;
  // CHECK: :[[@LINE+1]]:7: warning: stream 'stream' leaks when 'malloc' fails
  if (cudaStreamCreate(&stream) != cudaSuccess)
    return NULL;
  struct Queue *queue = malloc(sizeof *queue);
  if (!queue)
    return NULL;
  queue->stream = stream;
  return queue;
}

int copied_out_too_late(struct Queue *out) {
  struct Queue queue = {0};
  // CHECK: :[[@LINE+1]]:7: warning: stream 'queue.stream' leaks when 'cudaEventCreate' fails
  TRY(cudaStreamCreate(&queue.stream));
  TRY(cudaEventCreate(&queue.event));
  memcpy(out, &queue, sizeof queue);
  return 0;
fail:
  return -1;
}
int copied_out_in_time(struct Queue *out) {
  struct Queue queue = {0};
  TRY(cudaStreamCreate(&queue.stream));
  *out = queue;
  TRY(cudaEventCreate(&out->event));
  return 0;
fail:
  return -1;
}

int out_parameter_is_cleared(struct Queue *out) {
  // CHECK: :[[@LINE+1]]:7: warning: stream 'out->stream' leaks when 'cudaEventCreate' fails
  TRY(cudaStreamCreate(&out->stream));
  TRY(cudaEventCreate(&out->event));
  return 0;
fail:
  memset(out, 0, sizeof *out);
  return -1;
}

static void releaseMemory(void **memory) { cudaFree(*memory); }
int cleanup_attribute_releases(void) {
  __attribute__((cleanup(releaseMemory))) void *buf = NULL;
  TRY(cudaMalloc(&buf, 128));
  TRY(cudaMemset(buf, 0, 128));
  return 0;
fail:
  return -1;
}

int unwinding_skips_the_first(cudaStream_t *out, int count) {
  cudaStream_t streams[64];
  int made = 0;
  for (; made < count; ++made)
    // CHECK: :[[@LINE+1]]:9: warning: stream 'streams[made]' leaks when 'cudaStreamCreate' fails
    TRY(cudaStreamCreate(&streams[made]));
  memcpy(out, streams, count * sizeof *out);
  return 0;
fail:
  while (--made > 0)
    cudaStreamDestroy(streams[made]);
  return -1;
}

int cleanup_loop_tests_each_slot(int count) {
  int status = -1;
  void **buffers = calloc(count, sizeof *buffers);
  for (int i = 0; i < count; ++i)
    TRY(cudaMalloc(&buffers[i], 128));
  TRY(cudaDeviceSynchronize());
  status = 0;
fail:
  for (int i = 0; i < count; ++i)
    if (buffers[i])
      cudaFree(buffers[i]);
  free(buffers);
  return status;
}

int cleanup_loop_covers_long_array(void) {
  int status = -1;
  cudaEvent_t events[256] = {0};
  for (int i = 0; i < 256; ++i)
    TRY(cudaEventCreate(&events[i]));
  TRY(cudaDeviceSynchronize());
  status = 0;
fail:
  for (int i = 255; i >= 0; --i)
    if (events[i])
      cudaEventDestroy(events[i]);
  return status;
}

int stage_counter_selects_cleanup(struct Queue *out) {
  struct Queue queue;
  int stage = 0;
  TRY(cudaStreamCreate(&queue.stream));
  ++stage;
  TRY(cudaEventCreate(&queue.event));
  ++stage;
  TRY(cudaMalloc(&queue.scratch, 128));
  *out = queue;
  return 0;
fail:
  switch (stage) {
  case 2:
    cudaEventDestroy(queue.event);
  case 1:
    cudaStreamDestroy(queue.stream);
  }
  return -1;
}

int break_skips_release(int rounds) {
  for (int i = 0; i < rounds; ++i) {
    void *buf;
    // CHECK: :[[@LINE+1]]:9: warning: device memory 'buf' leaks when 'cudaMemset' fails
    if (cudaMalloc(&buf, 128))
      return -1;
    if (cudaMemset(buf, 0, 128))
      break;
    cudaFree(buf);
  }
  return 0;
}

int continue_skips_release(int devices) {
  int usable = 0;
  for (int i = 0; i < devices; ++i) {
    void *probe;
    // CHECK: :[[@LINE+1]]:9: warning: device memory 'probe' leaks when 'cudaMemset' fails
    if (cudaMalloc(&probe, 128))
      continue;
    if (cudaMemset(probe, 0, 128))
      continue;
    cudaFree(probe);
    ++usable;
  }
  return usable;
}

int aligned_pointer_keeps_the_base(void **out) {
  char *base;
  TRY(cudaMalloc((void **)&base, 1024));
  *out = base + 256;
  TRY(cudaMemset(base, 0, 1024));
  return 0;
fail:
  return -1;
}

int handle_kept_as_integer(unsigned long *out) {
  cudaStream_t stream;
  TRY(cudaStreamCreate(&stream));
  *out = (unsigned long)stream | 1;
  TRY(cudaStreamSynchronize(stream));
  return 0;
fail:
  return -1;
}

int last_error_tells_of_failed_allocation(void **out) {
  void *buf;
  cudaMalloc(&buf, 128);
  if (cudaGetLastError() != cudaSuccess)
    return -1;
  *out = buf;
  return 0;
}

int statuses_are_accumulated(struct Queue *out) {
  struct Queue queue = {0};
  int failed = cudaStreamCreate(&queue.stream);
  failed |= cudaEventCreate(&queue.event);
  if (failed) {
    if (queue.stream)
      cudaStreamDestroy(queue.stream);
    if (queue.event)
      cudaEventDestroy(queue.event);
    return -1;
  }
  *out = queue;
  return 0;
}

int translate(cudaError_t status);
int unseen_function_judges_the_acquisition(void **out) {
  void *buf;
  const int error = translate(cudaMalloc(&buf, 128));
  if (error)
    return error;
  *out = buf;
  return 0;
}

int one_error_code_is_singled_out(void **out) {
  void *buf;
  cudaError_t status = cudaMalloc(&buf, 128);
  if (status == cudaErrorMemoryAllocation)
    status = cudaMallocManaged(&buf, 128, cudaMemAttachGlobal);
  if (status != cudaSuccess)
    return -1;
  *out = buf;
  return 0;
}

static cudaError_t makeStream(cudaStream_t *out) {
  return cudaStreamCreateWithFlags(out, cudaStreamNonBlocking);
}
int wrapper_acquires(cudaStream_t *out) {
  cudaStream_t stream;
  int device;
  // CHECK: :[[@LINE+1]]:7: warning: stream 'out' leaks when 'cudaGetDevice' fails
  TRY(makeStream(&stream));
  TRY(cudaGetDevice(&device));
  *out = stream;
  return 0;
fail:
  return -1;
}
