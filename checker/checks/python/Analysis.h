// Runs the checks over one Python module.

#pragma once

#include "checks/Analysis.h"

namespace streamtidy {

/// Like `analyze`, but it judges no waits and offers no fixes.
AnalysisResult analyzePython(const ir::Module &module, const models::ModelSet &models,
                             const AnalysisOptions &options);

} // namespace streamtidy
