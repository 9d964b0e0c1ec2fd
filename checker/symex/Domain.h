// How knowledge of a library plugs into the interpreter, which by itself knows only C++.
//
// A domain keeps what holds on one path in `State::of<Part>()`, and what all paths share in itself.

#pragma once

#include "symex/Call.h"
#include "symex/State.h"

namespace streamtidy::engine {

struct Context;
struct FieldKey;
class Interpreter;
class Join;
class Reach;

/// Why a domain would rather have the interpreter go on than save the steps.
enum class Concern : uint8_t {
  ErrorPath,      ///< The path has something to lose after a failure.
  AnotherFailure, ///< And something that the first failure did not concern.
  Exception,      ///< Or after an exception from a callback.
  Work,           ///< It tracks work that skipping a callee would give up.
  HostMemory,     ///< That work uses memory which plain code can touch.
};

struct MemoryAccess {
  Site site;
  Value address;
  Value bytes;
  bool isWrite = false;
};

/// An invocation that has just ended.
struct Return {
  FrameId frame;
  Value born; ///< Values from here on were made during it.
  std::optional<Value> destination;
};

/// A call that has neither a model nor a body that was run.
struct Unseen {
  const Call &call;
  size_t declaredArguments; ///< What a logger is given beyond those, it only prints.
  bool isSkipped;           ///< It has a body, which was not run.
  bool mayWait;
  bool mayEndProcess;
  bool onlyReads; ///< A getter, which has no cause to order anything.
};

class Domain {
public:
  explicit Domain(Context &context);
  virtual ~Domain() = default;

  virtual bool has(const State &, Concern) const { return false; }
  virtual size_t countTracked(const State &) const { return 0; }

  // Paths.
  virtual bool canMerge(const State &, const State &) const { return true; }
  virtual void merge(Join &, State & /*mine*/, const State & /*theirs*/) {}
  /// The state was narrowed to one side of an earlier merge.
  virtual void split(State &) {}
  /// Both sides of the condition are about to be explored.
  virtual void fork(State &, Value /*condition*/) {}
  /// The path took a branch on the condition, which may test a call's status.
  virtual void assume(State &, Value /*condition*/, std::optional<Value> /*status*/) {}
  virtual void fail(State &, Value /*status*/) {}
  virtual void raise(State &) {}
  /// Code that was not run may have ordered or released anything.
  virtual void forget(State &) {}
  /// The path leaves, on an open condition, a loop that began at that step.
  virtual void leaveLoop(State &, Value /*condition*/, uint64_t /*start*/, bool /*isTied*/) {}
  /// The path skipped a loop that waits, and that other paths have run since that step.
  virtual void skipLoop(State &state, uint64_t /*start*/) { forget(state); }

  // Threads.
  /// A thread that only a join can tell the end of has run from `before` to `after`.
  virtual void endThread(State & /*after*/, const State & /*before*/, Value /*thread*/) {}
  virtual void joinThread(State &, Value /*thread*/) {}

  // Calls.
  virtual void enter(State &, const Call &, FrameId) {}
  virtual void exit(States &, const Return &) {}
  virtual void launch(State &, Interpreter &, Value /*kernel*/, const Call &) {}
  /// Gives up what the callee may have ordered, released or kept. Returns whether there was any.
  virtual bool withhold(State &, const Unseen &, const Reach &) { return false; }
  virtual void afterUnseen(State &, const Unseen &) {}

  // Memory.
  /// False if the contents of that memory are not tracked.
  virtual bool access(State &, const MemoryAccess &) { return true; }
  /// Of a handle. The domain may replace it by an equal value that it can recognise later.
  virtual void load(State &, Site, Value /*address*/, Value & /*result*/) {}
  virtual void poll(State &, Value /*address*/, Value /*result*/) {}
  virtual void endLifetime(State &, Site, Value /*pointer*/, llvm::StringRef /*text*/) {}
  virtual void storeToField(const FieldKey &, Value) {}
  /// An unknown pointer that may be a handle is read from the address for the first time.
  virtual void loadFromField(Value /*address*/, Value) {}
  /// The element of an array, at an unknown index, may also be this value.
  virtual void addCandidate(Value /*element*/, Value /*candidate*/, bool /*isFirst*/) {}

protected:
  Context &context;
  Values &values;
};

} // namespace streamtidy::engine
