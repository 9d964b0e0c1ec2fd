// The second half of `--whole-program` and `--link-cached`: links the stored IR of each program and
// checks the result.

#pragma once

#include "driver/cache/UnitCache.h"
#include "driver/run/Execute.h"

namespace streamtidy::driver {

/// Revises the outcomes of the tasks, whose entries are given. The other tasks of `project` join
/// where the cache has their IR, and then only what concerns the plan's files is analysed.
llvm::Error checkPrograms(const Plan &plan, const Plan &project,
                          llvm::ArrayRef<std::optional<UnitCache::Entry>> entries, UnitCache &cache,
                          unsigned parallelism, Execution &execution);

} // namespace streamtidy::driver
