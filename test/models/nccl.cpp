// NCCL and its groups.
// REQUIRES: nccl
// RUN: %streamtidy %s -- %nccl-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <nccl.h>

void collective_overtakes_its_producer(ncclComm_t comm, float *x, float *sum) {
  Streams s;
  WRITE(x, s.a);
  ncclAllReduce(x, sum, 16, ncclFloat, ncclSum, comm, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void collective_follows_its_producer(ncclComm_t comm, float *x, float *sum) {
  Streams s;
  WRITE(x, s.a);
  ncclAllReduce(x, sum, 16, ncclFloat, ncclSum, comm, s.a);
}

void wait_inside_the_group_comes_too_early(ncclComm_t comm, float *x) {
  Streams s;
  ncclGroupStart();
  ncclRecv(x, 16, ncclFloat, 1, comm, s.a);
  cudaStreamSynchronize(s.a);
  ncclGroupEnd();
  READ(x, s.b);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void wait_after_the_group(ncclComm_t comm, float *x) {
  Streams s;
  ncclGroupStart();
  ncclRecv(x, 16, ncclFloat, 1, comm, s.a);
  ncclGroupEnd();
  cudaStreamSynchronize(s.a);
  READ(x, s.b);
}

ncclResult_t ncclPrivateOrdering(cudaStream_t later, cudaStream_t earlier);

void function_outside_the_public_header_is_unseen(float *x) {
  Streams s;
  WRITE(x, s.a);
  ncclPrivateOrdering(s.b, s.a);
  READ(x, s.b);
}
