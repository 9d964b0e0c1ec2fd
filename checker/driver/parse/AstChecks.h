// The steps that start from a finished AST, whoever parsed it: the command, clang-tidy or clangd.

#pragma once

#include "driver/project/Settings.h"
#include "report/Sources.h"

namespace clang {
class ASTContext;
class CompilerInstance;
} // namespace clang

namespace streamtidy::driver {

/// `compiler` is null where the host program keeps it to itself.
ir::Module lowerUnit(clang::ASTContext &context, clang::CompilerInstance *compiler);

/// Kept for the next call while their files stay the same, since an editor asks after every key.
llvm::Expected<std::shared_ptr<const models::ModelSet>> loadModels(const Strings &files);

/// The findings that no NOLINT covers, for a host that reports them itself.
llvm::Expected<std::vector<Finding>>
checkAst(clang::ASTContext &context, clang::CompilerInstance *compiler, const Settings &settings,
         const models::ModelSet &models, report::Sources &sources);

} // namespace streamtidy::driver
