#include <cuda.h>

[[noreturn]] void log_fatal(const char *message);

class Mover {
 public:
  virtual ~Mover() = default;
  virtual bool Move(CUdeviceptr to, CUdeviceptr from, size_t bytes) = 0;
};

class BlockingMover : public Mover {
 public:
  bool Move(CUdeviceptr to, CUdeviceptr from, size_t bytes) override {
    if (to != from) return cuMemcpyDtoD(to, from, bytes) == CUDA_SUCCESS;
    return true;
  }
};

class QueuedMover : public Mover {
  CUstream queue_;

 public:
  explicit QueuedMover(CUstream q) : queue_(q) {}
  bool Move(CUdeviceptr to, CUdeviceptr from, size_t bytes) override {
    if (from == to) log_fatal("source and destination coincide");  // EXPECT: stream-self-copy-abort
    return cuMemcpyDtoDAsync(to, from, bytes, queue_) == CUDA_SUCCESS;
  }
};
