// Memory from a plain resource is freed by a call that waits for every stream.
// RUN: %streamtidy %s -- %{models} | %{silent}

#include <streamtidy/rt.hpp>
namespace rt = streamtidy::rt;
void f(rt::ContextView context) {
  const rt::MemoryResource plain = rt::MemoryResource::plain(context);
  const rt::Stream a(context), b(context);
  rt::DeviceBuffer<int> d(plain, 16, a);
  b.wait(a);
  rt::zeroAsync(d.span(), b);
}
