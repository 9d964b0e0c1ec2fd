#include <cuda_runtime.h>

struct Tile { float *partial; int length; };
struct AttentionArgs {
  const float *query;
  float *result;
  Tile tile;
};

template <int Split> __global__ void partial_scores(AttentionArgs a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < a.tile.length) a.tile.partial[i] = a.query[i] / Split;
}
__global__ void combine(const AttentionArgs a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < a.tile.length) a.result[i] = a.tile.partial[i];
}

template <int Split> static void run_attention(const AttentionArgs &a, cudaStream_t s) {
  partial_scores<Split><<<(a.tile.length + 255) / 256, 256, 0, s>>>(a);
  combine<<<(a.tile.length + 255) / 256, 256, 0, s>>>(a);
}

// workspace holds 2 * len floats.
void mixed_batch(const float *prompt_q, float *prompt_out, const float *decode_q, float *decode_out,
                 float *workspace, int len, cudaStream_t prompt, cudaStream_t decode) {
  AttentionArgs args{prompt_q, prompt_out, {workspace, len}};
  run_attention<1>(args, prompt);
  args.query = decode_q;
  args.result = decode_out;
  args.tile.partial += len;
  run_attention<4>(args, decode);
}
