// The checks as a clang-tidy module: `clang-tidy --load streamtidy-plugin.so`.

#include "compat/Llvm.h"
#include "driver/parse/AstChecks.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>

namespace streamtidy {
namespace {

using clang::tidy::ClangTidyContext;

/// clang-tidy makes an object for each enabled check, but one analysis serves them all. So the
/// first enabled check runs it and reports under every name, and the others do nothing.
class StreamCheck : public clang::tidy::ClangTidyCheck {
public:
  StreamCheck(llvm::StringRef name, ClangTidyContext *context)
      : ClangTidyCheck(name, context), context(*context), name(name) {}

  void registerMatchers(clang::ast_matchers::MatchFinder *finder) override {
    const CheckInfo *first = llvm::find_if(
        allChecks(), [&](const CheckInfo &check) { return context.isCheckEnabled(check.name); });
    if (first != allChecks().end() && first->name == name)
      finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void check(const clang::ast_matchers::MatchFinder::MatchResult &match) override {
    if (llvm::Error error = checkUnit(*match.Context))
      configurationDiag("%0", clang::DiagnosticIDs::Error) << llvm::toString(std::move(error));
  }

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &options) override {
    Options.store(options, "StrictMode", Options.getLocalOrGlobal("StrictMode", "false"));
  }

private:
  llvm::Error checkUnit(clang::ASTContext &ast) {
    auto settings = driver::readSettings(
        context.getOptions(),
        driver::absolutePath(context.getCurrentFile(), context.getCurrentBuildDirectory()));
    if (!settings)
      return settings.takeError();
    auto models = driver::loadModels(settings->modelFiles);
    if (!models)
      return models.takeError();
    report::Sources sources(ast.getSourceManager());
    auto findings = driver::checkAst(ast, nullptr, *settings, **models, sources);
    if (!findings)
      return findings.takeError();

    for (const Finding &finding : *findings) {
      auto emit = [&](const auto &item, clang::DiagnosticIDs::Level level) {
        context.diag(finding.check, sources.locate(item.position.file, item.position.offset), "%0",
                     level)
            << item.message << llvm::ArrayRef(sources.hintsFor(item.fix));
      };
      emit(finding, clang::DiagnosticIDs::Warning);
      for (const Note &note : finding.shownNotes())
        emit(note, clang::DiagnosticIDs::Note);
    }
    return llvm::Error::success();
  }

  ClangTidyContext &context;
  std::string name;
};

class StreamModule : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &factories) override {
    for (const CheckInfo &check : allChecks())
      factories.registerCheck<StreamCheck>(check.name);
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<StreamModule>
    registration("stream-module", "Finds stream-ordering bugs in CUDA host code.");

} // namespace
} // namespace streamtidy
