#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <memory>
#include <stdexcept>

#define RT(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) throw std::runtime_error(#expr); \
  } while (0)

template <class H, auto Destroy> class Handle {
  H raw_{};

 public:
  Handle() = default;
  Handle(const Handle &) = delete;
  ~Handle() {
    if (raw_) Destroy(raw_);
  }
  H *put() { return &raw_; }
  H get() const { return raw_; }
};

class Lane {
  Handle<cudaStream_t, cudaStreamDestroy> stream_;
  Handle<cudaEvent_t, cudaEventDestroy> event_;
  Handle<cublasHandle_t, cublasDestroy> blas_;

 public:
  Lane() {
    RT(cudaStreamCreate(stream_.put()));
    RT(cudaEventCreate(event_.put()));
    RT(cublasCreate(blas_.put()));
    RT(cublasSetStream(blas_.get(), stream_.get()));
  }
};

std::unique_ptr<Lane> open_lane() { return std::make_unique<Lane>(); }
