#include <cuda.h>

struct segment { CUdeviceptr dst, src; size_t bytes; };

static CUresult add_segment(const struct segment *seg, CUstream s) {
  if (seg->bytes % 4 != 0) return CUDA_ERROR_INVALID_VALUE;
  return cuMemcpyDtoDAsync(seg->dst, seg->src, seg->bytes, s);
}

CUresult record_gather(const struct segment *segs, int count, CUstream s, CUgraphExec *exec) {
  CUgraph graph = NULL;
  CUresult rc = cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);  // EXPECT: stream-capture-violation
  if (rc != CUDA_SUCCESS) goto out;

  for (int i = 0; i < count; i++) {
    rc = add_segment(&segs[i], s);  // EXPECT: stream-capture-violation
    if (rc != CUDA_SUCCESS) goto out;  // EXPECT: stream-capture-violation
  }
  rc = cuStreamEndCapture(s, &graph);
  if (rc != CUDA_SUCCESS) goto out;
  rc = cuGraphInstantiate(exec, graph, 0);
out:
  if (graph) cuGraphDestroy(graph);
  return rc;  // EXPECT: stream-capture-violation
}
