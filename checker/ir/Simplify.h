// Tidies a freshly built function, so that the engine takes fewer steps through it.

#pragma once

#include "ir/Module.h"

namespace streamtidy::ir {

/// Promotes to registers the scalar locals that are only loaded and stored, removes unreachable
/// and empty blocks, and joins straight-line ones. Blocks end up in reverse postorder, so an edge
/// to a block with the same or a lower index closes a loop.
void simplify(Function &function, const std::vector<Type> &types);

} // namespace streamtidy::ir
