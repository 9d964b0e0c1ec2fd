// Some releases of RAFT give the handle a virtual destructor, and its base class none.
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

namespace raft {
class resources {
  void *table;
};
struct device_resources : resources {
  virtual ~device_resources();
  cudaStream_t get_stream() const;
};
namespace resource {
void sync_stream(const resources &);
}
} // namespace raft

float waits_through_the_base(const raft::device_resources &handle, const float *x) {
  float first;
  cudaMemcpyAsync(&first, x, sizeof first, cudaMemcpyDeviceToHost, handle.get_stream());
  raft::resource::sync_stream(handle);
  return first;
}

float waits_too_early(const raft::device_resources &handle, const float *x) {
  float first;
  raft::resource::sync_stream(handle);
  cudaMemcpyAsync(&first, x, sizeof first, cudaMemcpyDeviceToHost, handle.get_stream());
  // CHECK: :[[@LINE+1]]:{{.*}} [stream-unsynchronized-host-access]
  return first;
}
