#include <cuda_runtime.h>
#include <array>

__attribute__((noreturn)) void fatal_error(const char *what, int code);
#define RT(expr) \
  do { cudaError_t e_ = (expr); if (__builtin_expect(e_ != cudaSuccess, 0)) fatal_error(#expr, e_); } while (0)

__global__ void expert_ffn(float *data, int n) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= n) return;
  data[i] += data[i];
}

constexpr int kExperts = 3;

struct ExpertLanes {
  std::array<cudaStream_t, kExperts> lane;
  std::array<cudaEvent_t, kExperts> finished;
  cudaEvent_t routed;
};

static void run_experts(ExpertLanes &x, float *tokens, int per_expert, cudaStream_t origin) {
  RT(cudaEventRecord(x.routed, origin));
  for (int e = 0; e < kExperts; ++e) {
    RT(cudaStreamWaitEvent(x.lane[e], x.routed));  // EXPECT: stream-capture-violation
    expert_ffn<<<(per_expert + 255) / 256, 256, 0, x.lane[e]>>>(tokens + e * per_expert, per_expert);  // EXPECT: stream-capture-violation
    RT(cudaEventRecord(x.finished[e], x.lane[e]));
  }
  for (int e = 0; e < kExperts - 1; ++e) RT(cudaStreamWaitEvent(origin, x.finished[e]));
}

cudaGraph_t record_moe(ExpertLanes &lanes, float *tokens, int per_expert, cudaStream_t origin) {
  cudaGraph_t graph;
  RT(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  run_experts(lanes, tokens, per_expert, origin);  // EXPECT: stream-capture-violation
  RT(cudaStreamEndCapture(origin, &graph));  // EXPECT: stream-capture-violation
  return graph;
}
