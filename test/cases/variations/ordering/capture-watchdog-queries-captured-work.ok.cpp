#include <cuda_runtime.h>
#include <nccl.h>
#include <cstdio>
#include <cstdlib>
#include <deque>

static void nc_at(int code, const char *file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: error %d\n", file, line, (int)code);
  exit(EXIT_FAILURE);
}
#define NC(expr) nc_at((int)(expr), __FILE__, __LINE__)

class WorkQueue {
  std::deque<cudaEvent_t> pending_;

 public:
  void track(cudaStream_t s) {
    cudaEvent_t e;
    NC(cudaEventCreateWithFlags(&e, cudaEventDisableTiming));
    NC(cudaEventRecord(e, s));
    pending_.push_back(e);
  }
  void reap() {
    while (!pending_.empty() && cudaEventQuery(pending_.front()) == cudaSuccess) {
      cudaEventDestroy(pending_.front());
      pending_.pop_front();
    }
  }
  ~WorkQueue() {
    for (cudaEvent_t e : pending_) cudaEventDestroy(e);
  }
};

static void all_reduce(WorkQueue &queue, float *data, size_t n, ncclComm_t comm, cudaStream_t s, bool tracked) {
  NC(ncclAllReduce(data, data, n, ncclFloat, ncclSum, comm, s));
  if (!tracked) return;
  queue.track(s);
  queue.reap();
}

cudaGraph_t graphed_all_reduce(float *data, size_t n, ncclComm_t comm, cudaStream_t s) {
  WorkQueue queue;
  cudaGraph_t graph;
  NC(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  all_reduce(queue, data, n, comm, s, false);
  NC(cudaStreamEndCapture(s, &graph));
  return graph;
}
