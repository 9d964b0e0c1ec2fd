// Correct code that looks wrong on a path that cannot happen, each beside a real bug.
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:
#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <vector>

__global__ void fill(float *data) { data[threadIdx.x] = 1; }

enum class Wait { Stream, Device, Never };
enum class SafeWait { Stream, Device };

void switch_leaves_a_case_out(float *data, Wait how, cudaStream_t a, cudaStream_t b) {
  fill<<<1, 32, 0, a>>>(data);
  switch (how) {
  case Wait::Stream:
    cudaStreamSynchronize(a);
    break;
  case Wait::Device:
    cudaDeviceSynchronize();
    break;
  case Wait::Never:
    break;
  }
  // CHECK: :[[@LINE+1]]:3: warning: 'data' is written on stream 'b'
  fill<<<1, 32, 0, b>>>(data);
}

void switch_covers_every_case(float *data, SafeWait how, cudaStream_t a, cudaStream_t b) {
  fill<<<1, 32, 0, a>>>(data);
  switch (how) {
  case SafeWait::Stream:
    cudaStreamSynchronize(a);
    break;
  case SafeWait::Device:
    cudaDeviceSynchronize();
    break;
  }
  fill<<<1, 32, 0, b>>>(data);
}

void two_modes(float *data, const char *mode, cudaStream_t a, cudaStream_t b) {
  fill<<<1, 32, 0, a>>>(data);
  if (!std::strcmp(mode, "safe"))
    cudaStreamSynchronize(a);
  if (!std::strcmp(mode, "fast"))
    fill<<<1, 32, 0, b>>>(data);
  // CHECK: :[[@LINE-1]]:5: warning: 'data' is written on stream 'b'
}

void one_mode_and_one_float(float *data, const char *mode, float beta, cudaStream_t a,
                            cudaStream_t b) {
  fill<<<1, 32, 0, a>>>(data);
  if (!std::strcmp(mode, "safe") || beta != 0)
    cudaStreamSynchronize(a);
  if (!std::strcmp(mode, "safe") || beta > 0)
    fill<<<1, 32, 0, b>>>(data);
}

static std::vector<cudaStream_t> makeStreams(int count) {
  std::vector<cudaStream_t> streams;
  for (int i = 0; i < count; ++i)
    cudaStreamCreateWithFlags(&streams.emplace_back(), cudaStreamNonBlocking);
  return streams;
}

void waits_for_the_last_stream(float *data, float *host, int count) {
  std::vector<cudaStream_t> streams(count);
  for (cudaStream_t &stream : streams)
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int i = 0; i < count; ++i)
    fill<<<1, 32, 0, streams[i]>>>(data + 32 * i);
  cudaStreamSynchronize(streams.back());
  // CHECK: :[[@LINE+1]]:3: warning: 'data' is read on the default stream
  cudaMemcpy(host, data, 128 * count, cudaMemcpyDeviceToHost);
}

void an_indexed_vector_is_not_empty(float *data, float *host, int count, int chunks) {
  const std::vector<cudaStream_t> streams = makeStreams(count);
  for (int i = 0; i < chunks; ++i)
    fill<<<1, 32, 0, streams[i % streams.size()]>>>(data + 32 * i);
  for (cudaStream_t stream : streams)
    cudaStreamSynchronize(stream);
  cudaMemcpy(host, data, 128 * chunks, cudaMemcpyDeviceToHost);
}

void two_loops_over_one_set(float *data, float *host, const std::set<int> &devices,
                            cudaStream_t *streams) {
  int next = 0;
  for (auto device = devices.begin(); device != devices.end(); ++device, ++next)
    fill<<<1, 32, 0, streams[next]>>>(data + 32 * next);
  next = 0;
  for (auto device = devices.begin(); device != devices.end(); ++device)
    cudaStreamSynchronize(streams[next++]);
  cudaMemcpy(host, data, 1024, cudaMemcpyDeviceToHost);
}

struct Mailbox {
  int request[40];
  int reply[40];
};

void a_range_ends_at_its_end(const int *device, cudaStream_t stream) {
  Mailbox *box;
  cudaMallocHost(&box, sizeof *box);
  cudaMemcpyAsync(box->reply, device, sizeof box->reply, cudaMemcpyDeviceToHost, stream);
  for (int &word : box->request)
    word = 0;
  for (int &word : box->reply)
    word = 0;
  // CHECK: :[[@LINE-1]]:5: warning: {{.*}} is written by the host
}

__device__ int counter;
__global__ void bump() { ++counter; }

void one_variable_on_one_device() {
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  bump<<<1, 1, 0, a>>>();
  // CHECK: :[[@LINE+1]]:3: warning: 'counter' is written on stream 'b'
  bump<<<1, 1, 0, b>>>();
}

void one_variable_on_each_device() {
  for (int device = 0; device < 2; ++device) {
    cudaStream_t stream;
    cudaSetDevice(device);
    cudaStreamCreate(&stream);
    bump<<<1, 1, 0, stream>>>();
  }
}

struct DestroyEvent {
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};

void a_vector_releases_what_it_holds(int count) {
  std::vector<std::unique_ptr<CUevent_st, DestroyEvent>> events;
  for (int i = 0; i < count; ++i) {
    cudaEvent_t event;
    if (cudaEventCreate(&event))
      throw 1;
    events.emplace_back(event);
  }
}

int translate(cudaError_t status);

int a_later_step_is_judged_out_of_view(void **out) {
  void *buffer;
  // CHECK: :[[@LINE+1]]:29: warning: device memory 'buffer' leaks
  if (int error = translate(cudaMalloc(&buffer, 128)))
    return error;
  if (int error = translate(cudaMemset(buffer, 0, 128)))
    return error;
  *out = buffer;
  return 0;
}

int the_acquisition_is_judged_out_of_view(void **out) {
  void *buffer;
  if (int error = translate(cudaMalloc(&buffer, 128)))
    return error;
  *out = buffer;
  return 0;
}

cudaError_t a_reset_releases_everything() {
  void *buffer;
  if (cudaError_t status = cudaMalloc(&buffer, 128))
    return status;
  if (cudaError_t status = cudaMemset(buffer, 0, 128)) {
    cudaDeviceReset();
    return status;
  }
  return cudaFree(buffer);
}

void a_later_loop_covers_the_last_iterations(float *host, int count, cudaStream_t *streams) {
  float *data;
  cudaMalloc(&data, 128 * count);
  for (int i = 0; i < count; ++i) {
    cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
    fill<<<1, 32, 0, streams[i]>>>(data + 32 * i);
  }
  for (int i = 0; i < count; ++i)
    cudaStreamSynchronize(streams[i]);
  cudaMemcpy(host, data, 128 * count, cudaMemcpyDeviceToHost);
}

bool a_cleanup_loop_covers_the_last_iterations(int count) {
  void **first = static_cast<void **>(calloc(count, sizeof *first));
  void **second = static_cast<void **>(calloc(count, sizeof *second));
  bool isReady = true;
  for (int i = 0; i < count && isReady; ++i) {
    const cudaError_t one = cudaMalloc(&first[i], 128);
    const cudaError_t other = cudaMalloc(&second[i], 128);
    isReady = one == cudaSuccess && other == cudaSuccess;
  }
  for (int i = 0; i < count; ++i) {
    if (first[i])
      cudaFree(first[i]);
    if (second[i])
      cudaFree(second[i]);
  }
  if (first)
    free(first);
  free(second);
  return isReady;
}

static cudaError_t freeOnDevice(void *buffer, int device) {
  if (cudaError_t status = cudaSetDevice(device))
    return status;
  return cudaFree(buffer);
}

cudaError_t a_releasing_helper_fails(int device) {
  void *buffer;
  if (cudaError_t status = cudaMalloc(&buffer, 128))
    return status;
  return freeOnDevice(buffer, device);
}

struct Plan {
  size_t bytes;
};

cudaError_t a_pointer_that_was_read_is_not_null(const Plan *plan) {
  void *buffer;
  if (cudaError_t status = cudaMalloc(&buffer, plan->bytes))
    return status;
  const cudaError_t status = cudaMemset(buffer, 0, 4);
  if (status != cudaSuccess && !plan)
    return status;
  cudaFree(buffer);
  return status;
}

void a_wider_mask_covers_the_use(char *buffer, cudaStream_t a, cudaStream_t b, unsigned stages) {
  cudaMemsetAsync(buffer, 0, 64, a);
  if (stages & 7)
    cudaStreamSynchronize(a);
  if (stages & 2)
    cudaMemsetAsync(buffer, 1, 64, b);
}

// CHECK: :[[@LINE+6]]:5: warning: 'buffer' is written on stream 'b'
void a_narrower_mask_does_not(char *buffer, cudaStream_t a, cudaStream_t b, unsigned stages) {
  cudaMemsetAsync(buffer, 0, 64, a);
  if (stages & 2)
    cudaStreamSynchronize(a);
  if (stages & 6)
    cudaMemsetAsync(buffer, 1, 64, b);
}
