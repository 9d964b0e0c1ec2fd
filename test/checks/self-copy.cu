// RUN: %streamtidy %s | grep -v CHECK | FileCheck %s --implicit-check-not=warning:
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <cuda_runtime.h>
#include <memory>
#include <stdexcept>

struct Tensor {
  void *data;
  size_t bytes;
  bool onGpu;
};
void transpose(void *to, const void *from);

void one_branch_rejects(Tensor &to, const Tensor &from) {
  if (to.onGpu) {
    if (to.data != from.data)
      cudaMemcpy(to.data, from.data, to.bytes, cudaMemcpyDefault);
    return;
  }
  assert(to.data != from.data);
  // CHECK: :[[@LINE-1]]:18: warning: 'one_branch_rejects' aborts when a buffer is copied onto itself [stream-self-copy-abort]
  // CHECK: :[[@LINE-6]]:17: note: this branch treats the same case as nothing to do
  std::memcpy(to.data, from.data, to.bytes);
}
void every_branch_rejects(Tensor &to, const Tensor &from) {
  assert(to.data != from.data);
  if (to.onGpu)
    cudaMemcpy(to.data, from.data, to.bytes, cudaMemcpyDefault);
  else
    std::memcpy(to.data, from.data, to.bytes);
}
void equality_returns_first(Tensor &to, const Tensor &from) {
  if (to.data == from.data)
    return;
  assert(to.data != from.data);
  std::memcpy(to.data, from.data, to.bytes);
}
void rejecting_branch_is_no_copy(Tensor &to, const Tensor &from, bool transposes) {
  if (transposes) {
    assert(to.data != from.data);
    return transpose(to.data, from.data);
  }
  if (to.data != from.data)
    std::memcpy(to.data, from.data, to.bytes);
}
void only_a_mismatch_is_rejected(Tensor &to, const Tensor &from) {
  if (to.data == from.data && to.bytes != from.bytes)
    throw std::logic_error("two sizes");
  if (to.data != from.data)
    std::memcpy(to.data, from.data, to.bytes);
}

cudaError_t shared_flag(void *to, const void *from, size_t bytes, bool onGpu) {
  const bool isSame = to == from;
  // CHECK: :[[@LINE-1]]:26: warning: 'shared_flag' returns an error
  if (onGpu)
    return isSame ? cudaSuccess : cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  if (isSame && bytes > 0)
    return cudaErrorInvalidValue;
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

struct Status {
  Status(const char *problem = nullptr);
};
Status status_object(Tensor &to, const Tensor &from) {
  if (to.onGpu && to.data == from.data)
    return {};
  if (!to.onGpu && to.data == from.data)
    // CHECK: :[[@LINE-1]]:28: warning: 'status_object' returns an error
    return Status("aliased");
  cudaMemcpy(to.data, from.data, to.bytes, cudaMemcpyDefault);
  return {};
}

void owners(std::shared_ptr<char> &to, const std::shared_ptr<char> &from, bool onGpu) {
  if (onGpu && to == from)
    return;
  assert(to != from);
  // CHECK: :[[@LINE-1]]:{{[0-9]+}}: warning: 'owners' aborts
  cudaMemcpy(to.get(), from.get(), 64, cudaMemcpyDefault);
}

static bool overlap(const void *a, const void *b, size_t bytes) {
  const auto x = reinterpret_cast<uintptr_t>(a), y = reinterpret_cast<uintptr_t>(b);
  return x < y + bytes && y < x + bytes;
}
void overloaded(float *to, const float *from, size_t count) {
  if (overlap(to, from, count * sizeof(float)))
    // CHECK: :[[@LINE-1]]:7: warning: 'overloaded' throws
    throw std::invalid_argument("overlap");
  std::copy(from, from + count, to);
}
void overloaded(Tensor &to, const Tensor &from) {
  if (&to == &from)
    // CHECK: :[[@LINE-1]]:11: note: this overload treats the same case as nothing to do
    return;
  cudaMemcpy(to.data, from.data, to.bytes, cudaMemcpyDefault);
}

static void forwarded(void *to, const void *from, size_t bytes) {
  assert(to != from);
  std::memcpy(to, from, bytes);
}
void forwarded(Tensor &to, const Tensor &from) {
  if (to.data != from.data)
    forwarded(to.data, from.data, to.bytes);
}

struct Backend {
  virtual bool move(char *to, const char *from, size_t bytes) = 0;
};
struct Gpu : Backend {
  bool move(char *to, const char *from, size_t bytes) override;
};
struct Host : Backend {
  bool move(char *to, const char *from, size_t bytes) override;
};
bool Gpu::move(char *to, const char *from, size_t bytes) {
  return to == from || cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess;
}
bool Host::move(char *to, const char *from, size_t bytes) {
  if (!(to + bytes <= from || from + bytes <= to))
    // CHECK: :[[@LINE-1]]:44: warning: 'Host::move' returns an error
    return false;
  std::memcpy(to, from, bytes);
  return true;
}

static void assign(Tensor *to, const Tensor *from) {
  if (to->data == from->data)
    // CHECK: :[[@LINE-1]]:16: warning: 'assign' throws
    throw std::logic_error("aliased");
  cudaMemcpy(to->data, from->data, to->bytes, cudaMemcpyDefault);
}
void passes_one_buffer_twice(Tensor *input, Tensor *scratch, bool inPlace) {
  assign(inPlace ? input : scratch, input);
  // CHECK: :[[@LINE-1]]:3: note: this call passes one buffer as both
}

struct Cache {
  char *rows;
  size_t rowBytes;
};
static void move_row(Cache &cache, int to, int from) {
  assert(to != from);
  // CHECK: :[[@LINE-1]]:13: warning: 'move_row' aborts
  std::memcpy(cache.rows + to * cache.rowBytes, cache.rows + from * cache.rowBytes, cache.rowBytes);
}
void first_row_moves_onto_itself(Cache &cache, const bool *isAlive, int count) {
  for (int row = 0, kept = 0; row < count; ++row)
    if (isAlive[row])
      move_row(cache, kept++, row);
}

static void disjoint(char *to, const char *from, size_t bytes) {
  if (overlap(to, from, bytes))
    throw std::logic_error("overlap");
  std::memcpy(to, from, bytes);
}
void passes_two_halves(char *ring, size_t half) { disjoint(ring + half, ring, half); }
bool expects_the_rejection(char *buffer) {
  try {
    disjoint(buffer, buffer, 4);
  } catch (const std::logic_error &) {
    return true;
  }
  return false;
}

// Two copies at different offsets cannot both be onto themselves.
static void moveChecked(char *to, const char *from, size_t bytes) {
  if (to == from)
    return;
  if (to < from + bytes && from < to + bytes)
    abort();
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
void copies_at_two_offsets(char *to, const char *from) {
  moveChecked(to, from, 64);
  moveChecked(to + 16, from, 64);
}
