// What the engine tells the checks. Each hazard comes with a path on which it happens.

#pragma once

#include "engine/Call.h"
#include "engine/State.h"

namespace streamtidy::engine {

struct Context;

/// Two uses of the same bytes, one of them changing them, that nothing orders.
struct Race {
  const Use &earlier;
  const Use &later;
  NearMiss nearMiss;
};

struct CaptureViolation {
  enum class Kind : uint8_t {
    OnCapturedStream, ///< A call that no capturing stream takes, such as a host wait.
    OnCapturedEvent,
    OnEventOfEndedCapture,
    WholeDevice,
    UnsafeInMode, ///< Only relaxed mode allows it.
    LegacyStream,
    OutsideGraph, ///< Default-stream work on a buffer that the graph uses.
    ForeignEvent, ///< A wait for an event from outside this capture.
    ForeignFree,
    BeginOnLegacy,
    BeginTwice,
    EndOnFork,
    Unjoined,
    EndSkipped,
  };

  Kind kind;
  const Capture &capture;
  Site site;
  const Use *use = nullptr; ///< The unjoined work, or the graph's use of the buffer.
};

struct Leak {
  const Resource &resource;
  FrameId frame; ///< The invocation that loses it.
  Site exit;     ///< The `return` or `throw`.
  bool isThrown = false;
  bool isLeftCurrent = false;
};

class Observer {
public:
  virtual ~Observer() = default;

  virtual void onRace(Context &, const Race &) {}
  virtual void onUseAfterFree(Context &, const Use & /*free*/, const Use & /*use*/) {}
  virtual void onCaptureViolation(Context &, const CaptureViolation &) {}
  virtual void onLeak(Context &, const Leak &) {}
  /// Whether it holds a finding that rests on the order of work, and so on the facts about fields.
  virtual bool hasOrderingFindings() const { return false; }

  // For checks that run functions themselves. They may change the state.
  virtual bool followsErrorPaths() const { return false; }
  /// If it does not, a kernel's body is not run, and only reads what it is given.
  virtual bool followsKernels() const { return true; }
  virtual void beforeCall(Context &, const Call &, State &) {}
  /// Once for each path on which the call returns; the result is `State::returned`.
  virtual void afterCall(Context &, const Call &, State &) {}
  virtual void onBranch(Context &, Site, Value /*condition*/, bool /*isTaken*/, State &) {}
  virtual bool followsValues() const { return false; }
  /// If it does: after each launch, and each instruction that computes or accesses memory.
  virtual void afterInstruction(Context &, Site, llvm::ArrayRef<Value> /*operands*/,
                                Value & /*result*/, State &) {}
  virtual void onAbort(Context &, Site, const State &) {}
};

} // namespace streamtidy::engine
