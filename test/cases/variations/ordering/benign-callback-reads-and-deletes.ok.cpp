#include <cuda_runtime.h>
#include <functional>
#include <memory>
#include <utility>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define RT(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

struct Completion {
  float *pinned;
  std::function<void(float)> deliver;
};

static void CUDART_CB finish(void *raw) {
  std::unique_ptr<Completion> c(static_cast<Completion *>(raw));
  c->deliver(*c->pinned);
}

class LossReporter {
  float *pinned_;

 public:
  LossReporter() { RT(cudaMallocHost(&pinned_, sizeof(float))); }
  ~LossReporter() {
    cudaDeviceSynchronize();
    cudaFreeHost(pinned_);
  }
  void report(const float *loss, std::function<void(float)> deliver, cudaStream_t s) {
    RT(cudaMemcpyAsync(pinned_, loss, sizeof(float), cudaMemcpyDeviceToHost, s));
    auto c = std::make_unique<Completion>(Completion{pinned_, std::move(deliver)});
    RT(cudaLaunchHostFunc(s, finish, c.release()));
  }
};

void report_both(const float *train, const float *eval, void (*sink)(float), cudaStream_t s) {
  LossReporter reporter;
  reporter.report(train, sink, s);
  reporter.report(eval, sink, s);
}
