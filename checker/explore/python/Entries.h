// Chooses what to run of a Python module, and in which states.

#pragma once

#include "explore/Explorer.h"
#include "explore/python/Session.h"

namespace streamtidy::engine::python {

/// Judges functions against the callers that they may have.
class Judge : public Witness {
public:
  virtual void beforeSession(Session &) = 0;
  /// `isRoot`: nothing in the file calls the function.
  virtual void beforeEntry(State &, ir::FunctionId, bool isRoot) = 0;
  virtual void afterEntry(States &) = 0;
  /// All the methods of a class, or all the functions, have run.
  virtual void afterSession() = 0;
};

Exploration explore(const Definitions &definitions, bool isStrict, Audience &audience,
                    Judge &judge);

} // namespace streamtidy::engine::python
