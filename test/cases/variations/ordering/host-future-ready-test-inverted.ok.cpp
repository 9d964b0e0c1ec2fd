#include <cuda_runtime.h>
#include <cstdlib>
#include <optional>

#define RT(expr) \
  do { \
    const cudaError_t e_ = (expr); \
    if (e_ != cudaSuccess) abort(); \
  } while (0)

template <class T> class Readback {
 public:
  Readback(const T *device, cudaStream_t s) {
    RT(cudaMallocHost(&slot_, sizeof(T)));
    RT(cudaEventCreateWithFlags(&done_, cudaEventDisableTiming));
    RT(cudaMemcpyAsync(slot_, device, sizeof(T), cudaMemcpyDeviceToHost, s));
    RT(cudaEventRecord(done_, s));
  }
  ~Readback() {
    cudaEventSynchronize(done_);
    cudaEventDestroy(done_);
    cudaFreeHost(slot_);
  }
  std::optional<T> poll() const {
    const cudaError_t state = cudaEventQuery(done_);
    if (state != cudaSuccess) return std::nullopt;
    return *slot_;
  }

 private:
  T *slot_;
  cudaEvent_t done_;
};

int finished_sequences(const int *device_count, cudaStream_t s) {
  Readback<int> count(device_count, s);
  return count.poll().value_or(-1);
}
