#include <cuda_runtime.h>
#include <cstdint>
#include <optional>

struct RunOptions {
  std::optional<std::int64_t> compute_stream;
  bool verbose = false;
};

cudaStream_t session_stream();

namespace {
cudaStream_t resolve(const RunOptions &options) {
  const std::int64_t raw = options.compute_stream.value_or(0);
  const bool supplied = raw != 0;  // EXPECT: stream-zero-as-absent
  if (!supplied) return session_stream();  // EXPECT: stream-zero-as-absent
  return reinterpret_cast<cudaStream_t>(raw);
}
}  // namespace

cudaError_t bind_input(const RunOptions &options, void *slot, const void *tensor, size_t bytes) {
  return cudaMemcpyAsync(slot, tensor, bytes, cudaMemcpyDeviceToDevice, resolve(options));
}
