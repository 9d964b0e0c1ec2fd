// A stream that a destructor gives back to a pool is nothing that the caller can wait for.
//
// RUN: %streamtidy --models=%S/Inputs/lease.yaml %s | FileCheck %s --implicit-check-not=warning:

struct Lease {
  Lease();
  ~Lease();
  void publish();
  cudaStream_t stream;
};

void given_back(float *data) {
  Lease lease;
  cudaMemsetAsync(data, 0, 128, lease.stream);
  // CHECK: warning: stream 'lease.stream' is destroyed while 'data' may still be written on it
}
void waited_for(float *data) {
  Lease lease;
  cudaMemsetAsync(data, 0, 128, lease.stream);
  cudaStreamSynchronize(lease.stream);
}
void published_first(float *data) {
  Lease lease;
  cudaMemsetAsync(data, 0, 128, lease.stream);
  lease.publish();
}
