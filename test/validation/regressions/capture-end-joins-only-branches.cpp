// The end of a capture joins its branches, and not work outside the capture.
// RUN: %streamtidy %s -- %{models} | %{reported}

#include <streamtidy/rt.hpp>
namespace rt = streamtidy::rt;
void f(rt::ContextView context, int *p) {
  const rt::Stream a(context), b(context);
  rt::zeroAsync(rt::DeviceSpan<int>(p, 4), a);
  rt::Capture capture(b);
  rt::zeroAsync(rt::DeviceSpan<int>(p, 4), b);
  capture.end().instantiate().launch(b);
}
