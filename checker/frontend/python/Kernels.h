// Which parameters a Triton or Numba kernel reads and writes.

#pragma once

#include "frontend/python/Scopes.h"

namespace streamtidy::frontend::python {

bool isKernel(const Scope &scope);
/// Makes it a kernel without a body, whose parameters' types say how they are used.
void describeKernel(const Scope &scope, ir::Function &function);

} // namespace streamtidy::frontend::python
