// What CUDA's domains tell the checks. Each hazard comes with a path on which it happens.

#pragma once

#include "cuda/Machine.h"
#include "cuda/order/Use.h"

namespace streamtidy::engine {

struct CaptureViolation;
struct Loss;

/// Being a domain too, a check can keep state of its own on each path.
class Listener : public Domain {
public:
  explicit Listener(Context &context) : Domain(context) {
    Machine::of(context).listeners.push_back(this);
  }

  // What a path does.
  /// A handle is about to be used as a stream.
  virtual void onStream(State &, Value /*stream*/) {}
  virtual void onEnqueue(State &, const Operation &, llvm::ArrayRef<Touch>) {}
  virtual void onRecord(State &, const Operation &, Value /*event*/) {}
  /// By a stream or the host, for an event or a stream; without one, for the device.
  virtual void onWait(State &, const Operation &, std::optional<Value> /*timeline*/) {}
  virtual void beforeModel(State &, const Call &, const models::FunctionModel &) {}
  virtual void beforeEffect(State &, const Call &, const models::Effect &) {}
  virtual void afterEffect(State &, const Call &, const models::Effect &) {}

  // What goes wrong on it.
  /// Keeps a race back, for a reason that is particular to a language.
  virtual bool excuses(const Access & /*earlier*/, const Use & /*later*/) { return false; }
  virtual void onRace(const Race &) {}
  virtual void onUseAfterFree(const Use & /*free*/, const Use & /*use*/) {}
  virtual void onCaptureViolation(const CaptureViolation &) {}
  virtual void onLoss(State &, const Loss &) {}
};

} // namespace streamtidy::engine
