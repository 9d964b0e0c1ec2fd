// Runs independent parts of an analysis on several threads.

#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace streamtidy::engine {

/// Calls `work` for each index below `count`. With one thread, that is the caller's, in order.
void forEachInParallel(size_t count, unsigned threads, llvm::function_ref<void(size_t)> work);

} // namespace streamtidy::engine
