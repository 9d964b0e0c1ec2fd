// Correct uses of captures. A mistake inside the runtime ruins the capture here.

#include <streamtidy/rt/capture.hpp>
#include <streamtidy/rt/copy.hpp>
#include <streamtidy/rt/module.hpp>
#include <streamtidy/rt/pinned_buffer.hpp>

namespace rt = streamtidy::rt;

rt::Graph forkAndJoin(rt::ContextView context, int *data) {
  const rt::Stream origin(context), branch(context);
  rt::Capture capture(origin);
  capture.fork(branch);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), branch);
  capture.join(branch);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), origin);
  return capture.end();
}

rt::Graph leaveTheJoinToTheEnd(rt::ContextView context, int *data) {
  const rt::Stream origin(context), branch(context);
  rt::Capture capture(origin);
  capture.fork(branch);
  rt::zeroAsync(rt::DeviceSpan<int>(data, 64), branch);
  return capture.end();
}

rt::Graph waitForUnrelatedWork(rt::ContextView context, rt::EventView event) {
  const rt::Stream origin(context);
  rt::Capture capture(origin);
  event.synchronize();
  return capture.end();
}

rt::Graph allocateInside(rt::ContextView context) {
  const rt::Stream origin(context);
  rt::Capture capture(origin);
  const rt::PinnedBuffer<int> pinned(context, 64);
  return capture.end();
}

rt::Graph fillInside(rt::ContextView context, int *data) {
  const rt::Stream origin(context);
  rt::Capture capture(origin);
  rt::fillAsync(rt::DeviceSpan<int>(data, 64), 7, origin);
  return capture.end();
}
