// What `--stats` prints.

#pragma once

#include "driver/run/Execute.h"

namespace streamtidy::driver {

/// The functions that a budget kept from being explored in full, and in how many units.
std::map<std::string, uint64_t> spentBudgets(const Execution &execution);

void printStatistics(const Plan &plan, const Execution &execution, llvm::raw_ostream &os);

} // namespace streamtidy::driver
