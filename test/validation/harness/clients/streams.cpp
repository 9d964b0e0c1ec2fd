// Correct uses of streams and copies. A mistake inside the runtime shows as a race here.

#include <streamtidy/rt/copy.hpp>

namespace rt = streamtidy::rt;

void waitForOwnedStream(rt::ContextView context, int *data) {
  const rt::Stream first(context), second(context);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), first);
  second.wait(first);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), second);
  second.synchronize();
}

void waitForWrappedStream(rt::ContextView context, int *data, CUstream handle) {
  const rt::StreamView wrapped(handle);
  const rt::Stream second(context);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), wrapped);
  second.wait(wrapped);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), second);
  second.synchronize();
}

void fillThenCopy(rt::ContextView context, int *data) {
  const rt::Stream stream(context);
  const rt::DeviceSpan<int> left(data, 64), right(data + 64, 64);
  rt::fillAsync(left, 1, stream);
  rt::copyAsync(right, left, stream);
  stream.synchronize();
}

int download(rt::ContextView context, int *data) {
  const rt::Stream stream(context);
  int values[64];
  rt::copy(rt::hostSpan(values), rt::DeviceSpan<int>(data, 64), stream);
  return values[0];
}

void copyOntoItself(rt::StreamView stream, int *data) {
  const rt::DeviceSpan<int> span(data, 64);
  rt::copyAsync(span, span, stream);
  rt::copy(span, span, stream);
}

void waitAcrossDevices() {
  const rt::Context here = rt::Context::primary(0), there = rt::Context::primary(1);
  const rt::Stream earlier(there), later(here);
  later.wait(rt::StreamView(earlier.handle()));
}
