// A finding's diagram as SVG: a column for the host and for each stream, and a row for each step.

#pragma once

#include "report/Sources.h"

namespace streamtidy::report {

void writeLanes(const Finding &finding, Sources &sources, llvm::raw_ostream &os);

} // namespace streamtidy::report
