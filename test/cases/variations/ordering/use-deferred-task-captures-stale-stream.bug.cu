#include <cuda_runtime.h>
#include <deque>
#include <functional>
#include <utility>

template <class F> __global__ void for_each_index(int n, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}

class TaskList {
 public:
  void defer(std::function<void()> task) { tasks_.push_back(std::move(task)); }
  void drain() {
    while (!tasks_.empty()) {
      tasks_.front()();  // EXPECT: stream-unsynchronized-buffer-use
      tasks_.pop_front();
    }
  }

 private:
  std::deque<std::function<void()>> tasks_;
};

void clip_and_store(float *values, float *archive, int n, cudaStream_t io, cudaStream_t math) {
  TaskList tasks;
  cudaStream_t current = io;
  tasks.defer([=] {
    cudaMemcpyAsync(archive, values, n * sizeof(float), cudaMemcpyDeviceToDevice, current);  // EXPECT: stream-unsynchronized-buffer-use
  });
  current = math;
  for_each_index<<<(n + 255) / 256, 256, 0, current>>>(n, [=] __device__(int i) {
    if (values[i] > 1.f) values[i] = 1.f;
  });
  tasks.drain();  // EXPECT: stream-unsynchronized-buffer-use
}
