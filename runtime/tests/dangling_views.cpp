// Must draw Clang's warning with STREAM or EVENT defined, and no compiler's without.
#include <streamtidy/rt/stream.hpp>

namespace rt = streamtidy::rt;

void recordOnce(rt::ContextView context) {
#ifdef STREAM
  const rt::StreamView stream = rt::Stream(context);
#else
  const rt::Stream ownedStream(context);
  const rt::StreamView stream = ownedStream;
#endif
#ifdef EVENT
  const rt::EventView event = rt::Event(context);
#else
  const rt::Event ownedEvent(context);
  const rt::EventView event = ownedEvent;
#endif
  stream.record(event);
}

void useTemporaries(rt::ContextView context, rt::StreamView stream) {
  stream.wait(rt::Stream(context));
  stream.record(rt::Event(context));
  rt::Stream(context).view().synchronize();
  rt::Event(context).view().synchronize();
}
