// The source lines of a finding, with its warning and its notes between them.

#pragma once

#include "report/Sources.h"

namespace streamtidy::report {

void writeExcerpts(const Finding &finding, const std::string &root, Sources &sources,
                   llvm::raw_ostream &os);

} // namespace streamtidy::report
