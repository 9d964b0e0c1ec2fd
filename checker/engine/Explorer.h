// Chooses a module's entry points and runs each.

#pragma once

#include "engine/Context.h"

#include <map>

namespace streamtidy::engine {

struct Exploration {
  uint64_t entryPoints = 0;
  uint64_t steps = 0;
  std::vector<ir::FunctionId> spentBudgets;
  std::map<std::string, uint64_t> withholdingCallees;
};

/// A function with visible callers is judged in their context; one without is an entry point.
/// An entry point may run twice, and then only what its second observer is told counts.
Exploration explore(const Program &program, bool isStrict,
                    llvm::function_ref<Observer &(ir::FunctionId entry)> observerFor);

} // namespace streamtidy::engine
