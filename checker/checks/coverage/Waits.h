// Finds out which waits the analysis understands: those whose deletion it would report.

#pragma once

#include "checks/common/Watchers.h"
#include "checks/coverage/Census.h"
#include "explore/Explorer.h"

namespace streamtidy {

/// `first` watched the exploration. The program is as it was when this returns.
std::vector<Wait> judgeWaits(engine::Program &program, const AnalysisOptions &options,
                             const engine::Exploration &exploration, const Watchers &first,
                             const Census &census);

} // namespace streamtidy
