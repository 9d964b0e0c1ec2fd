// The streams, contexts, memory and other resources that a path holds.

#pragma once

#include "engine/Reach.h"

namespace streamtidy::engine {

class Resources {
public:
  Resources(Context &context, State &state)
      : context(context), values(context.values), state(state) {}

  void acquire(Resource resource);
  void release(Value key, llvm::StringRef releaser);
  /// Code out of view may own what it reached. Returns whether there was any.
  bool handOn(const Reach &reach);
  void noteFailure(Value status);
  void noteDecision(Value condition);

private:
  Context &context;
  Values &values;
  State &state;
};

/// Finds what the exits of an invocation lose after a failed step, although another path releases
/// it or hands it on. Values from `born` on were made during the invocation.
void checkLeaks(Context &context, FrameId frame, Value born, std::optional<Value> destination,
                States &exits);

} // namespace streamtidy::engine
