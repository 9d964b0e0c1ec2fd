// Correct uses of device buffers. A mistake inside the runtime shows as a race here.

#include <streamtidy/rt/copy.hpp>
#include <streamtidy/rt/device_buffer.hpp>

namespace rt = streamtidy::rt;

void moveToSecondStream(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  const rt::Stream first(context), second(context);
  rt::DeviceBuffer<int> buffer(memory, 64, first);
  rt::zeroAsync(buffer.span(), first);
  rt::zeroAsync(buffer.useOn(second), second);
}

void stayOnOneStream(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  const rt::Stream stream(context);
  rt::DeviceBuffer<int> buffer(memory, 64, stream);
  rt::zeroAsync(buffer.span(), stream);
}

void readOnSecondStream(rt::ContextView context, int *out) {
  const rt::MemoryResource memory(context);
  const rt::Stream first(context), second(context);
  rt::DeviceBuffer<int> buffer(memory, 64, first);
  rt::zeroAsync(buffer.span(), first);
  rt::copyAsync(rt::DeviceSpan<int>(out, 64), buffer.readOn(second), second);
  second.synchronize();
}
