// Prints the IR for people to read. The text is not a stored format.

#pragma once

#include "ir/Module.h"

#include "llvm/Support/raw_ostream.h"

namespace streamtidy::ir {

/// Prints the globals, the virtual tables, the functions that have a body, and the gaps.
void print(const Module &module, llvm::raw_ostream &out);

/// A type as C++ would roughly spell it, by its outermost alias if it has one.
std::string spell(const Module &module, TypeId type);

} // namespace streamtidy::ir
