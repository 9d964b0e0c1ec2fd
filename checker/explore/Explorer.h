// Chooses a module's entry points and runs each.

#pragma once

#include "explore/Stage.h"

#include <map>

namespace streamtidy::engine {

struct Exploration {
  uint64_t entryPoints = 0;
  uint64_t steps = 0;
  std::vector<ir::FunctionId> spentBudgets;
  std::map<std::string, uint64_t> withholdingCallees;
  FunctionSet doubted; ///< See Doubts.
  /// Runs a part again, with what the first time taught about fields. Returns its steps.
  std::function<uint64_t(const Replay &, Audience &)> replay;
};

/// A function with visible callers is judged in their context, and one without as an entry point.
/// What other code can call is also judged against the callers that it may have.
/// With files to `focus` on, it starts only from what leads to their functions.
/// More than one thread needs `Program::fillCaches`, and changes no result.
Exploration explore(const Program &program, bool isStrict, Audience &audience,
                    llvm::ArrayRef<std::string> focus = {}, unsigned threads = 1);

} // namespace streamtidy::engine
