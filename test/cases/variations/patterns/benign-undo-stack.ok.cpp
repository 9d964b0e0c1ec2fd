#include <cuda_runtime.h>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

class Undo {
  std::vector<std::function<void()>> steps_;

 public:
  void push(std::function<void()> f) { steps_.push_back(std::move(f)); }
  void keep() { steps_.clear(); }
  ~Undo() {
    for (auto it = steps_.rbegin(); it != steps_.rend(); ++it) (*it)();
  }
};

struct Channel { void *host, *device; cudaStream_t stream; };

std::optional<Channel> open_channel(size_t bytes) {
  Undo undo;
  Channel c{};
  if (cudaMallocHost(&c.host, bytes)) return {};
  undo.push([p = c.host] { cudaFreeHost(p); });
  if (cudaMalloc(&c.device, bytes)) return {};
  undo.push([p = c.device] { cudaFree(p); });
  if (cudaStreamCreate(&c.stream)) return {};
  undo.keep();
  return c;
}
