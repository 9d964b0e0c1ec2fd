// Tracks what must run when control leaves a scope, normally or by an exception.
//
// Cleanups form a tree in which each knows the one below it, and none is ever removed. So a scope
// is just an index, which stays valid for a `goto` to resolve later, and all the calls of one scope
// share its unwind block.

#pragma once

#include "ir/Builder.h"

#include <deque>
#include <functional>

namespace streamtidy::frontend {

class Cleanups {
public:
  using Scope = uint32_t;
  static constexpr Scope Outermost = ir::None;
  enum class Exit : uint8_t { Normal, Unwinding };
  using Action = std::function<void(Exit)>;

  explicit Cleanups(ir::Builder &builder) : builder(builder) {}

  Scope current() const { return top; }
  /// Makes `scope` current without running anything.
  void reset(Scope scope) { top = scope; }

  void push(Action action);
  /// Exceptions go to `block` from here on.
  void pushHandler(ir::BlockId block);

  /// Emits the cleanups from the current scope down to `scope`, except for `skipped`. The current
  /// scope stays as it is, for the code after a `return` or `break`.
  void emitDownTo(Scope scope, Scope skipped = Outermost);
  void popTo(Scope scope);

  /// Where an exception goes from the current scope; None when straight to the caller.
  ir::BlockId unwindTarget();
  Scope commonAncestor(Scope a, Scope b) const;

private:
  struct Entry {
    Scope below = Outermost;
    Action action;
    ir::Location location;
    ir::BlockId unwindBlock = ir::None;
  };

  ir::Builder &builder;
  std::deque<Entry> entries; // Not a vector: an action may push while it runs.
  Scope top = Outermost;
  bool isUnwinding = false;
};

} // namespace streamtidy::frontend
