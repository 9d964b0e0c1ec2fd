// stream-version-cap-fallback for Python.

#pragma once

#include "checks/Finding.h"
#include "python/Definitions.h"

namespace streamtidy {

void checkPythonVersions(const engine::python::Definitions &definitions,
                         std::vector<Finding> &findings);

} // namespace streamtidy
