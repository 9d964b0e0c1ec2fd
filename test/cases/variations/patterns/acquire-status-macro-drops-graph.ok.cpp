#include <cuda_runtime.h>

class Status {
  int code_;

 public:
  explicit Status(int code = 0) : code_(code) {}
  bool ok() const { return code_ == 0; }
};
inline Status ToStatus(cudaError_t e) { return Status(static_cast<int>(e)); }

#define RETURN_IF_ERROR(expr) \
  do { \
    Status status_ = (expr); \
    if (!status_.ok()) return status_; \
  } while (false)

Status Specialize(cudaGraph_t model, cudaGraphExec_t *exec) {
  cudaGraph_t copy;
  RETURN_IF_ERROR(ToStatus(cudaGraphClone(&copy, model)));
  const Status made = ToStatus(cudaGraphInstantiate(exec, copy, 0));
  cudaGraphDestroy(copy);
  return made;
}
