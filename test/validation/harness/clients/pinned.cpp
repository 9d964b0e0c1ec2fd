// Correct uses of pinned buffers. A mistake inside the runtime shows as a race with the host here.

#include <streamtidy/rt/copy.hpp>
#include <streamtidy/rt/pinned_buffer.hpp>

namespace rt = streamtidy::rt;

int download(rt::ContextView context, int *data) {
  const rt::Stream stream(context);
  rt::PinnedBuffer<int> pinned(context, 64);
  rt::copyAsync(pinned.useOn(stream), rt::DeviceSpan<int>(data, 64), stream);
  return pinned.host()[0];
}

void uploadFromTemporary(rt::ContextView context, int *data) {
  const rt::Stream stream(context);
  rt::PinnedBuffer<int> pinned(context, 64);
  rt::copyAsync(rt::DeviceSpan<int>(data, 64), pinned.useOn(stream), stream);
}
