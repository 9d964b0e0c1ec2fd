// Runs the checks on each AST that clangd builds for an open file.
//
// This is a frontend plugin, which Clang attaches to every parse in the process. As a clang-tidy
// module it would need settings from the user, and could not bring back the bodies in headers,
// which clangd skips.

#include "driver/parse/AstChecks.h"
#include "driver/project/Config.h"
#include "frontend/Frontend.h"
#include "tools/editor/Publisher.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace streamtidy::editor {
namespace {

class BodyKeeper : public clang::ASTConsumer {
public:
  bool shouldSkipFunctionBody(clang::Decl *function) override {
    return !frontend::readsBody(*function);
  }
};

json::Array check(clang::CompilerInstance &compiler, const driver::Config &config,
                  const models::ModelSet &models, Encoding encoding) {
  json::Array diagnostics;
  report::Sources sources(compiler.getSourceManager());
  auto findings =
      driver::checkAst(compiler.getASTContext(), &compiler, config.settings, models, sources);
  if (!findings)
    return notAnalysed(llvm::toString(findings.takeError()));
  for (const Finding &finding : *findings)
    if (auto diagnostic = toDiagnostic(finding, report::isPromotedToError(finding, config.filters),
                                       sources, compiler.getSourceManager(), encoding))
      diagnostics.push_back(std::move(*diagnostic));
  return diagnostics;
}

class Checker : public clang::ASTConsumer {
public:
  explicit Checker(clang::CompilerInstance &compiler) : compiler(compiler) {}

  void HandleTranslationUnit(clang::ASTContext &context) override {
    const clang::SourceManager &manager = context.getSourceManager();
    llvm::SmallString<256> file(manager.getFileEntryRefForID(manager.getMainFileID())->getName());
    manager.getFileManager().makeAbsolutePath(file);
    Publisher &publisher = *Publisher::instance;
    driver::ConfigProvider configs({});
    auto config = configs.forFile(file);
    if (!config)
      return publisher.set(file, notAnalysed(llvm::toString(config.takeError())));
    if (!config->settings.hasChecks())
      return publisher.set(file, {});
    // Here, since a job forgets what it has loaded.
    auto models = driver::loadModels(config->settings.modelFiles);
    if (!models)
      return publisher.set(file, notAnalysed(llvm::toString(models.takeError())));
    publisher.check(
        file, [&](Encoding encoding) { return check(compiler, *config, **models, encoding); });
  }

private:
  clang::CompilerInstance &compiler;
};

class CheckAction : public clang::PluginASTAction {
protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    const clang::PreprocessorOptions &preprocessor = compiler.getPreprocessorOpts();
    if (preprocessor.GeneratePreamble)
      return std::make_unique<BodyKeeper>();
    // The background index has no preamble, and completion has a position.
    if (!Publisher::instance || preprocessor.ImplicitPCHInclude.empty() ||
        !compiler.getFrontendOpts().CodeCompletionAt.FileName.empty())
      return std::make_unique<clang::ASTConsumer>();
    return std::make_unique<Checker>(compiler);
  }

  bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddAfterMainAction; }
};

const clang::FrontendPluginRegistry::Add<CheckAction> registration("streamtidy",
                                                                   "Checks stream ordering.");

} // namespace
} // namespace streamtidy::editor
