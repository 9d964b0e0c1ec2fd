#include <cuda_runtime.h>
#include <optional>

cudaStream_t library_stream();
int preferred_device();

struct Launch {
  const cudaStream_t *stream;
  const int *device;
  std::optional<cudaStream_t> completion;
};

cudaError_t zero_fill(const Launch &how, void *p, size_t bytes, cudaEvent_t e) {
  if (cudaError_t rc = cudaSetDevice(how.device ? *how.device : preferred_device())) return rc;
  const cudaStream_t s = how.stream ? *how.stream : library_stream();
  if (cudaError_t rc = cudaMemsetAsync(p, 0, bytes, s)) return rc;
  if (how.completion) {
    cudaEventRecord(e, s);
    return cudaStreamWaitEvent(*how.completion, e);
  }
  return cudaSuccess;
}
