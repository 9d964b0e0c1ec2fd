// What a run says about itself on standard error.

#pragma once

#include "driver/run/Execute.h"

namespace streamtidy::driver {

struct Hidden {
  size_t byNolint = 0;
  size_t byFilters = 0;
  size_t byBaseline = 0;
};

/// Names the entries, flags and globs of which the run can make no use.
void printOmissions(const Plan &plan, const Translator &translator, const Options &options);

/// Names each header that was asked for, and that its includer left out: `#if 0`, `#include "a.h"`.
void printUnreadHeaders(const Plan &plan, const Execution &execution, const Options &options);

/// Names each file that was not fully analysed, with the reason. Files that share one are grouped.
void printIncomplete(const report::Report &report, bool isError, llvm::raw_ostream &os);

/// `2 findings in 5 files; 1 in the baseline`. Scripts match this line.
std::string summarize(const Plan &plan, const Execution &execution, const report::Report &report,
                      const Hidden &hidden);

/// "1 file", "2 files".
std::string countOf(size_t count, llvm::StringRef noun);

} // namespace streamtidy::driver
