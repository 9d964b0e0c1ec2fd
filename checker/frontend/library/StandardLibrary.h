// Writes bodies for the standard library's containers and owners, from their interfaces.
//
// The real bodies reallocate, rebalance and count atomically, which costs the engine many paths and
// loses track of elements. These keep each element at one address. A member that is not known here
// stays without a body.

#pragma once

#include "frontend/ModuleLowering.h"

namespace streamtidy::frontend {

/// Null when the function belongs to none of the classes known here.
ModuleLowering::BodyWriter standardBody(const clang::FunctionDecl &function);

} // namespace streamtidy::frontend
