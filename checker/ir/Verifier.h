// Checks that a module is well formed, so that code which reads it need not.

#pragma once

#include "ir/Module.h"

#include "llvm/Support/Error.h"

namespace streamtidy::ir {

/// Checks every index and enumerator, the operands of each opcode, that terminators end blocks and
/// nothing else does, and that no type contains itself. The error names the first fault.
llvm::Error verify(const Module &module);

} // namespace streamtidy::ir
