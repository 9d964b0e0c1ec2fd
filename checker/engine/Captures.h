// Stream capture: which streams and events belong to one, and which calls it forbids.

#pragma once

#include "engine/Context.h"

namespace streamtidy::engine {

class Captures {
public:
  Captures(Context &context, State &state)
      : context(context), values(context.values), state(state) {}

  bool isActive() const { return !state.captures.empty(); }
  Capture *holding(Value stream);

  Capture *begin(const Operation &operation, Value mode, Value status);
  void undoBegin(Value status);
  /// Returns the captured work, if the beginning was seen.
  std::optional<GraphContents> end(const Operation &operation);
  void abandon(Value id);
  /// Whether the stream is capturing: 1, 0 or unknown.
  std::optional<bool> isCapturing(Value stream);
  Value exchangeThreadMode(Value mode);

  void noteRecord(const Operation &operation, Value event, bool isExternal);
  void noteWait(const Operation &operation, Value event, bool isExternal);
  /// A branch on a flag that is named for capture may be what keeps the next call out of one.
  void noteFork(Value condition);
  void doubt();
  /// An ended capture's events that may be this one, or all of them, may have been recorded again.
  void reviveEvents(std::optional<Value> event = std::nullopt);

  // Each reports the call if it is illegal now, and says whether it did.
  bool rejectOnStream(Site site, Value stream);
  bool rejectOnEvent(Site site, Value event);
  bool rejectEndedEvent(Site site, Value event);
  bool rejectUnsafe(Site site);
  bool rejectWholeDevice(Site site);
  bool rejectLegacyUse(Site site);
  bool rejectForeignFree(Site site, Value stream, Value buffer);
  void compareWithDefaultStream(const Use &use);

private:
  bool report(CaptureViolation::Kind kind, Capture &capture, Site site, const Use *use = nullptr);
  void retireEvents(const Capture &capture);

  Context &context;
  Values &values;
  State &state;
};

/// Finds the exits of an invocation that skip an end of capture which another of them reaches.
void checkSkippedEnds(Context &context, FrameId frame, States &exits);

} // namespace streamtidy::engine
