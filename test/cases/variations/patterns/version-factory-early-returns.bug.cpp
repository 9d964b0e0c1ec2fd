#include <cuda_runtime.h>
#include <memory>
#include <optional>

struct Allocator {
  virtual ~Allocator() = default;
  virtual void *get(size_t bytes) = 0;
};
std::unique_ptr<Allocator> make_pool_allocator();
std::unique_ptr<Allocator> make_direct_allocator();

static std::optional<int> runtime_version() {
  int v;
  if (cudaRuntimeGetVersion(&v) != cudaSuccess) return std::nullopt;
  return v;
}

std::unique_ptr<Allocator> default_allocator() {
  const auto version = runtime_version();
  if (!version) return nullptr;
  if (*version < 11020) return make_direct_allocator();
  if (*version > 12080) return make_direct_allocator();  // EXPECT: stream-version-cap-fallback
  return make_pool_allocator();
}
