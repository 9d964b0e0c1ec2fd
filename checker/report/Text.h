// Prints a report in clang-tidy's format.

#pragma once

#include "report/Report.h"
#include "report/Sources.h"

namespace streamtidy::report {

/// The parse errors, then the findings. Colour follows `os.colors_enabled()`.
void writeText(const Report &report, Sources &sources, llvm::raw_ostream &os);

/// Why a file was not fully analysed and which functions were skipped, as one sentence.
std::string describe(const Incomplete &incomplete);

} // namespace streamtidy::report
