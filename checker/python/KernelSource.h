// Reads from the text of a CUDA kernel which of its parameters it reads and writes.

#pragma once

#include "cuda/Listener.h"

namespace streamtidy::engine::python {

/// Empty if the source does not define the kernel.
std::vector<std::pair<llvm::StringRef, Mode>> describeKernel(llvm::StringRef source,
                                                             llvm::StringRef name);

} // namespace streamtidy::engine::python
