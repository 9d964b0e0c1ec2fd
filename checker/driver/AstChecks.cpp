// The steps that start from a finished AST, whoever parsed it: the command, clang-tidy or clangd.

#include "driver/AstChecks.h"

#include "frontend/Frontend.h"
#include "report/Fixes.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {

ir::Module lowerUnit(clang::ASTContext &context) {
  auto isDefined = [&](const char *macro) {
    return context.Idents.get(macro).hasMacroDefinition();
  };
  ir::Module module = frontend::lower(context, isDefined("CUDA_API_PER_THREAD_DEFAULT_STREAM") ||
                                                   isDefined("HIP_API_PER_THREAD_DEFAULT_STREAM"));
  for (ir::File &file : module.files)
    if (llvm::sys::path::is_absolute(file.path))
      file.path = absolutePath(file.path);
  return module;
}

llvm::Expected<std::vector<Finding>> checkAst(clang::ASTContext &context, const Settings &settings,
                                              report::Sources &sources) {
  auto models = models::ModelSet::load(settings.modelFiles);
  if (!models)
    return models.takeError();
  AnalysisResult result = runChecks(lowerUnit(context), *models, settings,
                                    [&](llvm::StringRef path) { return sources.text(path); });
  if (!result.modelErrors.empty())
    return failure(result.modelErrors.front());
  std::vector<Finding> findings = std::move(result.findings);
  llvm::erase_if(findings, [&](const Finding &finding) { return sources.isSuppressed(finding); });
  for (Finding &finding : findings)
    report::matchLineEndings(finding, sources);
  return findings;
}

} // namespace streamtidy::driver
