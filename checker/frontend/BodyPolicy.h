// Decides which function bodies are lowered: the user's, and simple parts of the standard library.

#pragma once

#include "frontend/ClangAst.h"

namespace streamtidy::frontend {

/// Whether the body of this definition, when it has one, becomes IR.
bool lowersBody(const clang::FunctionDecl &function);

/// Whether the declaration is anywhere inside the standard library's namespaces.
bool isInStandardLibrary(const clang::Decl &declaration);

} // namespace streamtidy::frontend
