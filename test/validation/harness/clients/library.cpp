// A correct library function. A mistake inside the runtime breaks its contract with its callers.

#include <streamtidy/rt/copy.hpp>

namespace rt = streamtidy::rt;

void clearForCaller(rt::DeviceSpan<int> span, rt::StreamView stream) {
  rt::zeroAsync(span, stream);
}
