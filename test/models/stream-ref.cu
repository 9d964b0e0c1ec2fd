// The toolkit's cuda::stream_ref.
// RUN: %streamtidy %s -- | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cuda/stream_ref>

void wrong_stream_is_waited_for(float *x) {
  const cuda::stream_ref a = newStream(), b = newStream();
  WRITE(x, a.get());
  b.wait();
  READ(x, b.get());
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void writer_is_waited_for(float *x) {
  const cuda::stream_ref a = newStream(), b = newStream();
  WRITE(x, a.get());
  a.wait();
  READ(x, b.get());
}

void answer_of_a_query_decides(float *x) {
  const cuda::stream_ref a = newStream(), b = newStream();
  WRITE(x, a.get());
  if (a.ready())
    READ(x, b.get());
  else
    READ(x, b.get());
    // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}
