// Runs IR on concrete values, so that tests can compare lowered programs with compiled ones.

#pragma once

#include "ir/Module.h"

namespace streamtidy::test {

/// Runs the initializers and then `main`. Returns the first fault, or nothing when `main` returns.
/// Faults are an abort, a call without a body, an uncaught exception and a misuse of the heap.
std::string run(const ir::Module &module);

} // namespace streamtidy::test
