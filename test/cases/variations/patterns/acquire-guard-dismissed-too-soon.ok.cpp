#include <cuda_runtime.h>
#include <optional>

template <class F> class Rollback {
  F undo_;
  bool armed_ = true;

 public:
  explicit Rollback(F f) : undo_(f) {}
  ~Rollback() {
    if (armed_) undo_();
  }
  void commit() { armed_ = false; }
};

struct Shared { void *base; cudaIpcMemHandle_t handle; };

std::optional<Shared> make_shared_block(size_t bytes) {
  Shared block{};
  if (cudaMalloc(&block.base, bytes) != cudaSuccess) return std::nullopt;
  Rollback rollback([&] { cudaFree(block.base); });
  if (cudaMemset(block.base, 0, bytes) != cudaSuccess) return std::nullopt;
  if (cudaIpcGetMemHandle(&block.handle, block.base) != cudaSuccess)
    return std::nullopt;
  rollback.commit();
  return block;
}
