#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

static void rt_at(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define RT(expr) rt_at((expr), __FILE__, __LINE__)

class Session {
 public:
  explicit Session(cudaStream_t s) : stream_(s) {}
  void begin() { RT(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal)); }
  cudaGraph_t end() {
    cudaGraph_t g;
    RT(cudaStreamEndCapture(stream_, &g));
    return g;
  }
  void add(std::function<void(cudaStream_t)> node) { nodes_.push_back(std::move(node)); }
  void run() {
    for (auto &node : nodes_) node(stream_);  // EXPECT: stream-capture-violation
  }

 private:
  cudaStream_t stream_;
  std::vector<std::function<void(cudaStream_t)>> nodes_;
};

cudaGraph_t outer_graph(cudaGraphExec_t encoder, void *mask, size_t bytes, cudaStream_t s) {
  Session session(s);
  auto encode = [encoder](cudaStream_t on) {
    RT(cudaGraphLaunch(encoder, on));  // EXPECT: stream-capture-violation
  };
  session.add(encode);
  session.add([=](cudaStream_t on) { RT(cudaMemsetAsync(mask, 1, bytes, on)); });
  session.begin();
  session.run();  // EXPECT: stream-capture-violation
  return session.end();
}
