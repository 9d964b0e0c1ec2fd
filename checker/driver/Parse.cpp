// Runs Clang over a unit, to lower it or to precompile its first headers.

#include "driver/Parse.h"

#include "driver/AstChecks.h"
#include "driver/ParserFiles.h"
#include "frontend/Frontend.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <set>

namespace streamtidy::driver {
namespace {

/// Keeps the first errors. After a missing header the others are mostly its consequences.
class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || isAcceptedByNvcc(diagnostic.getID()))
      return;
    bool isMissingHeader = diagnostic.getID() == clang::diag::err_pp_file_not_found;
    if (isMissingHeader && missingHeader.empty())
      missingHeader = diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_std_string
                          ? diagnostic.getArgStdStr(0)
                          : "a header";
    ++count;
    if (errors.size() >= MaxShown || (!missingHeader.empty() && !isMissingHeader))
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    errors.push_back({positionOf(diagnostic), std::string(message)});
  }

  bool hasErrors() const { return count > 0; }

  report::Incomplete describe(const Unit &unit) const {
    report::Incomplete incomplete{unit.file, "", errors, {}};
    if (!missingHeader.empty())
      incomplete.reason = "'" + missingHeader +
                          "' was not found; install it, build the project if it is generated, or "
                          "add its folder with --extra-arg=-IDIR";
    else if (hasErrors())
      incomplete.reason = std::to_string(count) + (count == 1 ? " parse error" : " parse errors");
    return incomplete;
  }

private:
  static constexpr size_t MaxShown = 5;

  /// Clang's stricter rules for device code, which leave what the host does intact.
  static bool isAcceptedByNvcc(unsigned id) {
    return id == clang::diag::err_shared_var_init || id == clang::diag::err_dynamic_var_init ||
           id == clang::diag::err_cuda_extern_shared;
  }

  static SourcePosition positionOf(const clang::Diagnostic &diagnostic) {
    if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid())
      return {};
    const clang::SourceManager &sources = diagnostic.getSourceManager();
    auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(diagnostic.getLocation()));
    auto entry = sources.getFileEntryRefForID(file);
    if (!entry)
      return {};
    return {absolutePath(entry->getName()), sources.getLineNumber(file, offset),
            sources.getColumnNumber(file, offset), offset};
  }

  std::vector<report::ParseError> errors;
  std::string missingHeader;
  size_t count = 0;
};

class BodySkipper : public clang::ASTConsumer {
public:
  bool shouldSkipFunctionBody(clang::Decl *function) override {
    return !frontend::readsBody(*function);
  }
};

class LoweringConsumer : public BodySkipper {
public:
  explicit LoweringConsumer(std::optional<ir::Module> &module) : module(module) {}

  void HandleTranslationUnit(clang::ASTContext &context) override { module = lowerUnit(context); }

private:
  std::optional<ir::Module> &module;
};

class LoweringAction : public clang::ASTFrontendAction {
public:
  std::optional<ir::Module> module;

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<LoweringConsumer>(module);
  }
};

class MacroTestRecorder : public clang::PPCallbacks {
public:
  MacroTestRecorder(const clang::SourceManager &sources, std::set<std::string> &names)
      : sources(sources), names(names) {}

  void Defined(const clang::Token &name, const clang::MacroDefinition &macro,
               clang::SourceRange) override {
    record(name, macro);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &name,
             const clang::MacroDefinition &macro) override {
    record(name, macro);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &name,
              const clang::MacroDefinition &macro) override {
    record(name, macro);
  }

private:
  void record(const clang::Token &name, const clang::MacroDefinition &macro) {
    if (!macro && !sources.isInSystemHeader(name.getLocation()))
      names.insert(name.getIdentifierInfo()->getName().str());
  }

  const clang::SourceManager &sources;
  std::set<std::string> &names;
};

class PrecompilingAction : public clang::GeneratePCHAction {
public:
  std::set<std::string> testedMacros;

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back())
      return nullptr;
    consumers.push_back(std::make_unique<BodySkipper>());
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<MacroTestRecorder>(compiler.getSourceManager(), testedMacros));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }
};

/// Null when the flags are wrong; `errors` then says why.
clang::CompilerInstance *createCompiler(const Unit &unit, const ParseOptions &options,
                                        Inputs &inputs, ErrorCollector &errors) {
  std::string resources = "-resource-dir=" + resourceDirectory();
  std::vector<const char *> arguments{"/usr/bin/clang", "-fsyntax-only", resources.c_str()};
  for (const std::string &flag : unit.flags)
    arguments.push_back(flag.c_str());
  arguments.push_back(unit.file.c_str());

  clang::DiagnosticOptions diagnosticOptions;
  diagnosticOptions.IgnoreWarnings = true;
  clang::CreateInvocationOptions creation;
  creation.Diags = clang::CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), diagnosticOptions, &errors, /*ShouldOwnClient=*/false);
  creation.RecoverOnError = true;
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, creation);
  if (!invocation || invocation->getFrontendOpts().Inputs.empty())
    return nullptr;

  clang::FrontendOptions &frontend = invocation->getFrontendOpts();
  frontend.SkipFunctionBodies = options.skipsBodies;
  frontend.DisableFree = true;
  invocation->getLangOpts().SpellChecking = false;
  invocation->getDiagnosticOpts().ErrorLimit = 0;
  invocation->getDiagnosticOpts().IgnoreWarnings = true;
  invocation->getDiagnosticOpts().ShowCarets = false;

  clang::PreprocessorOptions &preprocessor = invocation->getPreprocessorOpts();
  preprocessor.WriteCommentListToPCH = false;
  preprocessor.AllowPCHWithCompilerErrors = true;
  if (!options.precompiledHeader.empty()) {
    preprocessor.ImplicitPCHInclude = options.precompiledHeader;
    // The cache has compared contents, where Clang would compare times.
    preprocessor.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
    preprocessor.Includes.clear();
    preprocessor.MacroIncludes.clear();
    preprocessor.Macros.clear();
    preprocessor.UsePredefines = false;
  }

  auto *compiler = new clang::CompilerInstance(std::move(invocation));
  compiler->setVirtualFileSystem(createParserFiles(inputs));
  compiler->createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  // Go on after a missing header, for the functions that do not need it.
  compiler->getDiagnostics().setFatalsAsError(true);
  llvm::BuryPointer(compiler);
  return compiler;
}

} // namespace

Parsed parse(const Unit &unit, const ParseOptions &options) {
  Parsed parsed;
  ErrorCollector errors;
  LoweringAction action;
  if (auto *compiler = createCompiler(unit, options, parsed.inputs, errors))
    compiler->ExecuteAction(action);

  parsed.incomplete = errors.describe(unit);
  if (!action.module) {
    if (parsed.incomplete.reason.empty())
      parsed.incomplete.reason = "Clang cannot parse it with these flags";
    return parsed;
  }
  parsed.module = std::move(*action.module);
  if (errors.hasErrors())
    for (const ir::Gap &gap : parsed.module.gaps)
      if (gap.kind == ir::Gap::Kind::BrokenFunction &&
          !llvm::is_contained(parsed.incomplete.skippedFunctions, gap.detail))
        parsed.incomplete.skippedFunctions.push_back(gap.detail);
  return parsed;
}

std::optional<Precompiled> precompile(const Unit &unit, const ParseOptions &options,
                                      const std::string &text, llvm::StringRef output) {
  Precompiled result;
  ErrorCollector errors;
  auto *compiler = createCompiler(unit, options, result.inputs, errors);
  if (!compiler)
    return std::nullopt;
  clang::FrontendInputFile &input = compiler->getFrontendOpts().Inputs.front();
  input = {llvm::MemoryBufferRef(text, "<precompiled>"), input.getKind()};
  compiler->getFrontendOpts().OutputFile = output.str();
  compiler->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  compiler->getFrontendOpts().IncludeTimestamps = false;
  PrecompilingAction action;
  compiler->ExecuteAction(action);
  if (errors.hasErrors()) {
    std::ignore = llvm::sys::fs::remove(output);
    return std::nullopt;
  }
  result.testedMacros.assign(action.testedMacros.begin(), action.testedMacros.end());
  return result;
}

} // namespace streamtidy::driver
