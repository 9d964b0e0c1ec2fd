// Checks the plan's Python files. They need no flags and no toolkit, and are never linked.

#pragma once

#include "driver/run/Execute.h"

namespace streamtidy::driver {

/// Moves the Python tasks to the plan's others, and adds their outcomes. Fails only on models that
/// do not load.
llvm::Error checkPythonFiles(Plan &plan, const Options &options, Execution &execution);

} // namespace streamtidy::driver
