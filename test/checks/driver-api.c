// The driver API from C, under its plain, versioned and per-thread names, and through pointers.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include <cuda.h>
#include <cudaTypedefs.h>
#include <string.h>

static CUstream newStream(void) {
  CUstream stream;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

void two_streams_write(CUdeviceptr buf, CUstream a, CUstream b) {
  cuMemsetD32Async(buf, 0, 32, a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b'
  cuMemsetD8Async(buf + 127, 0, 1, b);
}
void ranges_are_disjoint(CUdeviceptr buf, CUstream a, CUstream b) {
  cuMemsetD32Async(buf, 0, 32, a);
  cuMemsetD8Async(buf + 128, 0, 1, b);
}
void event_orders_streams(CUdeviceptr buf, CUstream a, CUstream b, CUevent event) {
  cuMemsetD32Async(buf, 0, 32, a);
  cuEventRecord(event, a);
  cuStreamWaitEvent(b, event, 0);
  cuMemsetD32Async(buf, 0, 32, b);
}
void context_synchronized(CUdeviceptr buf, CUstream a, CUstream b) {
  cuMemsetD32Async(buf, 0, 32, a);
  cuCtxSynchronize();
  cuMemsetD32Async(buf, 0, 32, b);
}

void versioned_name(CUdeviceptr buf, CUdeviceptr from) {
  CUstream stream = newStream();
  cuMemcpyDtoD_v2(buf, from, 128);
  // CHECK: :[[@LINE+1]]:3: warning: 'from' is written on stream 'stream'
  cuMemcpyDtoDAsync_v2(from, buf + 128, 128, stream);
}

void legacy_handle(CUdeviceptr buf) {
  CUstream blocking;
  cuStreamCreate(&blocking, CU_STREAM_DEFAULT);
  cuMemsetD8Async(buf, 0, 128, CU_STREAM_LEGACY);
  cuMemsetD8Async(buf, 0, 128, blocking);
}
void per_thread_handle(CUdeviceptr buf) {
  CUstream blocking;
  cuStreamCreate(&blocking, CU_STREAM_DEFAULT);
  cuMemsetD8Async(buf, 0, 128, CU_STREAM_PER_THREAD);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'blocking'
  cuMemsetD8Async(buf, 0, 128, blocking);
}

CUresult cuMemsetD8Async_ptsz(CUdeviceptr, unsigned char, size_t, CUstream);
void suffix_makes_zero_per_thread(CUdeviceptr buf) {
  CUstream blocking;
  cuStreamCreate(&blocking, CU_STREAM_DEFAULT);
  cuMemsetD8Async_ptsz(buf, 0, 128, 0);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'blocking'
  cuMemsetD8Async(buf, 0, 128, blocking);
}

extern PFN_cuMemsetD8Async_v3020 pfn_cuMemsetD8Async;
extern PFN_cuStreamSynchronize_v2000 pfn_cuStreamSynchronize;
void pointers_race(CUdeviceptr buf, CUstream a, CUstream b) {
  pfn_cuMemsetD8Async(buf, 0, 128, a);
  pfn_cuStreamSynchronize(b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b'
  pfn_cuMemsetD8Async(buf, 0, 128, b);
}
void pointers_order(CUdeviceptr buf, CUstream a, CUstream b) {
  pfn_cuMemsetD8Async(buf, 0, 128, a);
  pfn_cuStreamSynchronize(a);
  pfn_cuMemsetD8Async(buf, 0, 128, b);
}

struct Driver {
  PFN_cuMemsetD8Async_v3020 cuMemsetD8Async;
  PFN_cuStreamSynchronize_v2000 cuStreamSynchronize;
};
void table_races(struct Driver *driver, CUdeviceptr buf, CUstream a, CUstream b) {
  driver->cuMemsetD8Async(buf, 0, 128, a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b'
  driver->cuMemsetD8Async(buf, 0, 128, b);
}
void table_orders(struct Driver *driver, CUdeviceptr buf, CUstream a, CUstream b) {
  driver->cuMemsetD8Async(buf, 0, 128, a);
  driver->cuStreamSynchronize(a);
  driver->cuMemsetD8Async(buf, 0, 128, b);
}

void loaded_kernel_uses_freed_buffer(CUfunction kernel, CUstream a, CUstream b) {
  CUdeviceptr buf;
  cuMemAlloc(&buf, 128);
  void *arguments[] = {&buf};
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, a, arguments, NULL);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is freed on stream 'b'
  cuMemFreeAsync(buf, b);
}
void loaded_kernel_precedes_free(CUfunction kernel, CUstream a) {
  CUdeviceptr buf;
  cuMemAllocAsync(&buf, 128, a);
  void *arguments[] = {&buf};
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, a, arguments, NULL);
  cuMemFreeAsync(buf, a);
}

void loaded_kernel_overtakes_upload(CUfunction kernel, CUdeviceptr buf, const void *host,
                                    CUstream a, CUstream b) {
  void *arguments[] = {&buf};
  cuMemcpyHtoDAsync(buf, host, 128, a);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} is written on stream 'b'
  cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, b, arguments, NULL);
}

int pinned_read_early(CUdeviceptr buf, CUstream stream) {
  int *host;
  cuMemAllocHost((void **)&host, 4);
  cuMemcpyDtoHAsync(host, buf, 4, stream);
  // CHECK: :[[@LINE+1]]:10: warning: 'host' is read by the host
  return *host;
}
int pinned_read_after_poll(CUdeviceptr buf, CUstream stream) {
  int *host;
  cuMemAllocHost((void **)&host, 4);
  cuMemcpyDtoHAsync(host, buf, 4, stream);
  while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) {
  }
  return *host;
}

static void copyRows(CUdeviceptr to, CUdeviceptr from, size_t top, CUstream stream) {
  CUDA_MEMCPY2D copy;
  memset(&copy, 0, sizeof copy);
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = from;
  copy.dstDevice = to;
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = 256;
  copy.dstY = top;
  copy.Height = 4;
  cuMemcpy2DAsync(&copy, stream);
}
void rows_coincide(CUdeviceptr to, CUdeviceptr from, CUstream a, CUstream b) {
  copyRows(to, from, 4, a);
  // CHECK: :[[@LINE+1]]:3: warning: 'to' is written on stream 'b'
  copyRows(to, from, 4, b);
}
void rows_are_stacked(CUdeviceptr to, CUdeviceptr from, CUstream a, CUstream b) {
  copyRows(to, from, 0, a);
  copyRows(to, from, 4, b);
}

void value_written_before_producer(CUdeviceptr buf, CUdeviceptr flag, CUstream a, CUstream b) {
  cuStreamWriteValue32(a, flag, 1, 0);
  cuMemsetD8Async(buf, 0, 128, a);
  cuStreamWaitValue32(b, flag, 1, CU_STREAM_WAIT_VALUE_EQ);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 'b'
  cuMemsetD8Async(buf, 0, 128, b);
}
void value_written_after_producer(CUdeviceptr buf, CUdeviceptr flag, CUstream a, CUstream b) {
  cuMemsetD8Async(buf, 0, 128, a);
  cuStreamWriteValue32(a, flag, 1, 0);
  cuStreamWaitValue32(b, flag, 1, CU_STREAM_WAIT_VALUE_EQ);
  cuMemsetD8Async(buf, 0, 128, b);
}

void value_awaited_before_it_is_written(CUdeviceptr buf, CUdeviceptr flag, CUstream a, CUstream b) {
  cuStreamWaitValue32(b, flag, 1, CU_STREAM_WAIT_VALUE_EQ);
  cuMemsetD8Async(buf, 0, 128, b);
  cuMemsetD8Async(buf, 0, 128, a);
  cuStreamWriteValue32(a, flag, 1, 0);
}

void allocation_in_capture(CUstream stream, CUdeviceptr *buf, CUgraph *graph) {
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  // CHECK: :[[@LINE+1]]:3: warning: 'cuMemAlloc' is called while
  cuMemAlloc(buf, 128);
  cuStreamEndCapture(stream, graph);
}
void ordered_allocation_in_capture(CUstream stream, CUdeviceptr *buf, CUgraph *graph) {
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  cuMemAllocAsync(buf, 128, stream);
  cuStreamEndCapture(stream, graph);
}
