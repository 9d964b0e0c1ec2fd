// Gets each task's outcome the cheapest way: from the cache, from stored IR, or by parsing.

#pragma once

#include "driver/cache/Inputs.h"
#include "driver/project/Plan.h"
#include "driver/run/Outcome.h"

namespace streamtidy::driver {

struct Execution {
  std::vector<Outcome> outcomes; ///< One for each task.
  /// The project's files as they were analysed. `Absent` where two units read different bytes.
  Inputs sources;
  size_t cachedOutcomes = 0;
  size_t storedModules = 0;
  size_t parsed = 0;
  size_t parsedFromSharedHeaders = 0;
  size_t headersPrecompiled = 0;
  size_t programs = 0;
  size_t cachedNeighbours = 0;              ///< The units that `--link-cached` added.
  std::map<std::string, uint64_t> refusals; ///< Why units could not start from hoisted headers.
};

/// Fails only on models that do not load. What goes wrong with one task is in its outcome.
/// `project` has the tasks that `--link-cached` may add.
llvm::Expected<Execution> execute(const Plan &plan, const Plan &project, const Options &options);

} // namespace streamtidy::driver
