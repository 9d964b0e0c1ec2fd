// RUN: %python %S/Inputs/apply_fixes.py %s %t.cpp --fix -- %streamtidy \
// RUN:   | FileCheck %s --match-full-lines --strict-whitespace
#include <cassert>
#include <cstring>
#include <cuda_runtime_api.h>
#include <stdexcept>

#define REQUIRE(condition) if (!(condition)) throw std::logic_error(#condition)
#define CHECKED_COPY(to, from, bytes) do { assert(to != from); memcpy(to, from, bytes); } while (0)
struct Tensor {
  void *data;
  size_t bytes;
};
void mark_ready(Tensor &);

cudaError_t copy(Tensor &to, const Tensor &from, cudaStream_t stream) {
  if (to.data == from.data)
    return cudaSuccess;
  return cudaMemcpyAsync(to.data, from.data, to.bytes, cudaMemcpyDefault, stream);
}
cudaError_t copy(Tensor &to, const Tensor &from) {
    // The buffers must differ.
    REQUIRE(to.data != from.data);
    //      CHECK:    if (to.data == from.data) return cudaSuccess;
    // CHECK-NEXT:    REQUIRE(to.data != from.data);
    return cudaMemcpy(to.data, from.data, to.bytes, cudaMemcpyDefault);
}
bool copy(char *to, const char *from, size_t bytes) {
  if (to < from + bytes && from < to + bytes)
    return false;
  //      CHECK:  if (to == from) return true;
  // CHECK-NEXT:  if (to < from + bytes && from < to + bytes)
  std::memcpy(to, from, bytes);
  return true;
}

// An early return would skip more than the copy.
void copy(Tensor *to, const Tensor *from) {
  assert(to->data != from->data); // stays
  std::memcpy(to->data, from->data, to->bytes);
  mark_ready(*to);
}
// There is no block to put a statement in.
void copy(float *to, const float *from, bool isChecked) {
  if (isChecked)
    assert(to != from); // stays
  std::memcpy(to, from, 4);
}
// The fix goes before the macro, never into it.
void copy(int *to, const int *from) {
  CHECKED_COPY(to, from, 4);
  //      CHECK:  if (to == from) return;
  // CHECK-NEXT:  CHECKED_COPY(to, from, 4);
}
