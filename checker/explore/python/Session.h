// One run over a Python module: its variables are set up, and then functions are called as a caller
// out of view might call them.

#pragma once

#include "explore/Stage.h"
#include "python/Arrays.h"
#include "python/Runtime.h"

namespace streamtidy::engine::python {

class Session {
public:
  Session(Stage &stage, const Definitions &definitions, Witness &witness);
  ~Session() { stage.steps += context.steps; }

  Machine context;
  Interpreter interpreter;
  Runtime runtime;

  /// The state once the modules' variables have their values. A script sets its own.
  State start(bool isScript = false);
  /// Makes an object from unknown arguments, and gives it. What that enqueued has finished.
  Value construct(State &state, ir::TypeId type);
  /// Passes an unknown value for each parameter but `self`. Gives the paths that return, and drives
  /// a generator for a few items.
  States call(State state, ir::FunctionId function, std::optional<Value> self = std::nullopt,
              std::optional<Value> parentFrame = std::nullopt);
  /// The caller reads the tensors that a side stream has made for it, and drops them.
  void consume(State &state, Value result);

private:
  Arguments unknownArguments(ir::FunctionId function, bool skipsFirst);
  States keepReturning(States states);

  Stage &stage;
  const Definitions &definitions;
};

} // namespace streamtidy::engine::python
