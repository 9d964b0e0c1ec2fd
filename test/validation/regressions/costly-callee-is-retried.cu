// A helper that was too costly for one entry point is still followed for another with work pending.
// RUN: %streamtidy %s %{strict} -- %{bodies} | %{reported}

#include "support.h"
#include <streamtidy/rt.hpp>
namespace rt = streamtidy::rt;
void run() {
  rt::Context context = rt::Context::primary(0);
  rt::MemoryResource pool{context};
  rt::Stream a{context};
  rt::Stream b{context};
  rt::DeviceBuffer<int> out{pool, 16, a};
  rt::DeviceBuffer<int> in{pool, 16, a};
  try {
    rt::fillAsync(out.span(), 1, a);
    rt::fillAsync(in.span(), 1, a);
    rt::Capture capture(b);
    capture.fork(a);
    LAUNCH(add, 8, b.handle(), out.span().data(), in.span().data() + 4);
    const rt::GraphExec exec = capture.end().instantiate();
    exec.launch(b);
  } catch (const rt::Error &error) {
    fatal(error.code());
  }
}
