// Turns Clang's AST into the IR.

#pragma once

#include "ir/Module.h"

namespace clang {
class ASTContext;
class CompilerInstance;
class Decl;
class FunctionDecl;
} // namespace clang

namespace streamtidy::frontend {

/// Lowers the host functions defined outside system headers, and whatever they reach. The result
/// does not depend on the models or on bodies for which `readsBody` is false. `compiler`, if given,
/// is the one that is still parsing the unit; it only saves time.
ir::Module lower(clang::ASTContext &context, bool perThreadDefaultStream,
                 clang::CompilerInstance *compiler = nullptr);

/// Takes a device function that Clang has just queued for instantiation off that queue. `lower`
/// must then be given the compiler, and instantiates those that it reads.
void postponeDeviceCode(const clang::FunctionDecl &function, clang::CompilerInstance &compiler);

/// For a header that is about to be precompiled: otherwise each unit loads all of its CUDA
/// functions, only to look for calls from the wrong side.
void dropDeferredChecks(clang::CompilerInstance &compiler);

/// Whether `lower` may read the body of this function, so that a parser may skip the others.
bool readsBody(const clang::Decl &function);

} // namespace streamtidy::frontend
