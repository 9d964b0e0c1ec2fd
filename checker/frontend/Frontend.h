// Turns Clang's AST into the IR.

#pragma once

#include "ir/Module.h"

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace streamtidy::frontend {

/// Lowers the host functions defined outside system headers, and whatever they reach. The result
/// does not depend on the models or on bodies for which `readsBody` is false.
ir::Module lower(clang::ASTContext &context, bool perThreadDefaultStream);

/// Whether `lower` may read the body of this function, so that a parser may skip the others.
bool readsBody(const clang::Decl &function);

} // namespace streamtidy::frontend
