// The steps that start from a finished AST, whoever parsed it: the command, clang-tidy or clangd.

#include "driver/parse/AstChecks.h"

#include "frontend/Frontend.h"
#include "report/Fixes.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/Path.h>

#include <mutex>

namespace streamtidy::driver {

llvm::Expected<std::shared_ptr<const models::ModelSet>> loadModels(const Strings &files) {
  static std::mutex mutex;
  static Strings lastTexts;
  static std::shared_ptr<const models::ModelSet> last;
  Strings texts = files;
  for (const std::string &file : files)
    texts.push_back(readFile(file).value_or("(unreadable)"));
  const std::scoped_lock lock(mutex);
  if (!last || texts != lastTexts) {
    auto loaded = models::ModelSet::load(files);
    if (!loaded)
      return loaded.takeError();
    last = std::make_shared<const models::ModelSet>(std::move(*loaded));
    lastTexts = std::move(texts);
  }
  return last;
}

ir::Module lowerUnit(clang::ASTContext &context, clang::CompilerInstance *compiler) {
  auto isDefined = [&](const char *macro) {
    return context.Idents.get(macro).hasMacroDefinition();
  };
  ir::Module module = frontend::lower(context,
                                      isDefined("CUDA_API_PER_THREAD_DEFAULT_STREAM") ||
                                          isDefined("HIP_API_PER_THREAD_DEFAULT_STREAM"),
                                      compiler);
  for (ir::File &file : module.files)
    if (llvm::sys::path::is_absolute(file.path))
      file.path = absolutePath(file.path);
  return module;
}

llvm::Expected<std::vector<Finding>>
checkAst(clang::ASTContext &context, clang::CompilerInstance *compiler, const Settings &settings,
         const models::ModelSet &models, report::Sources &sources) {
  AnalysisResult result = runChecks(lowerUnit(context, compiler), models, settings,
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
