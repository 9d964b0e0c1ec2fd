// Prints a report for GitLab's Code Quality widget.

#pragma once

#include "report/Report.h"
#include "report/Sources.h"

namespace streamtidy::report {

/// The format has no notifications, so a file that was not analysed is an issue of severity `info`.
void writeGitLab(const Report &report, Sources &sources, llvm::raw_ostream &os);

} // namespace streamtidy::report
