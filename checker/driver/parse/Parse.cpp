// Runs Clang over a unit, to lower it or to precompile its first headers.

#include "driver/parse/Parse.h"

#include "driver/parse/AstChecks.h"
#include "driver/parse/NvccSyntax.h"
#include "driver/parse/ParserFiles.h"
#include "driver/project/PythonEnvironment.h"
#include "frontend/Frontend.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/SemaConsumer.h>

namespace streamtidy::driver {
namespace {

/// Keeps the first errors. After a missing header the others are mostly its consequences.
class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    repairs.learnFrom(diagnostic);
    // `template int twice<int>(int);` need not repeat `__device__` for nvcc. Clang drops that line.
    if (diagnostic.getID() == clang::diag::note_cuda_ovl_candidate_target_mismatch &&
        shownBeforeInstantiation) {
      errors.resize(*std::exchange(shownBeforeInstantiation, std::nullopt));
      --count;
    }
    if (level >= clang::DiagnosticsEngine::Error)
      shownBeforeInstantiation =
          diagnostic.getID() == clang::diag::err_explicit_instantiation_not_known
              ? std::optional(errors.size())
              : std::nullopt;
    // A kernel whose instantiation was postponed looks undefined at the end of the file.
    if (level < clang::DiagnosticsEngine::Error || isAcceptedByNvcc(diagnostic) ||
        diagnostic.getID() == clang::diag::err_undefined_internal_type)
      return;
    bool isMissingHeader = diagnostic.getID() == clang::diag::err_pp_file_not_found;
    if (isMissingHeader && missingHeader.empty())
      missingHeader = diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_std_string
                          ? diagnostic.getArgStdStr(0)
                          : "a header";
    ++count;
    brokenFiles.insert(positionOf(diagnostic).file);
    if (errors.size() >= MaxShown || (!missingHeader.empty() && !isMissingHeader))
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    errors.push_back({positionOf(diagnostic), std::string(message)});
  }

  bool hasErrors() const { return count > 0; }
  bool lacksPackage() const { return !adviceForHeader(missingHeader).empty(); }

  size_t errorCount() const { return count; }
  bool lacksHeader() const { return !missingHeader.empty(); }

  std::set<std::string> brokenFiles;
  Repairs repairs; ///< Those that the parse started with, and those that its errors call for.

  report::Incomplete describe(const Unit &unit) const {
    report::Incomplete incomplete{unit.file, "", errors, {}};
    if (lacksPackage())
      incomplete.reason = adviceForHeader(missingHeader);
    else if (!missingHeader.empty())
      incomplete.reason = "'" + missingHeader +
                          "' was not found; install it, build the project if it is generated, or "
                          "add its folder with --extra-arg=-IDIR";
    else if (hasErrors())
      incomplete.reason = std::to_string(count) + (count == 1 ? " parse error" : " parse errors");
    return incomplete;
  }

private:
  static constexpr size_t MaxShown = 5;

  /// Clang's stricter rules, after which it leaves what the host does intact.
  static bool isAcceptedByNvcc(const clang::Diagnostic &diagnostic) {
    const unsigned id = diagnostic.getID();
    constexpr unsigned Caller = 3;
    if (id == clang::diag::err_ref_bad_target)
      return diagnostic.getRawArg(Caller) ==
             static_cast<unsigned>(clang::CUDAFunctionTarget::HostDevice);
    return id == clang::diag::err_shared_var_init || id == clang::diag::err_dynamic_var_init ||
           id == clang::diag::err_cuda_extern_shared ||
           id == clang::diag::err_class_redeclared_with_different_access ||
           id == clang::diag::err_deduction_guide_target_attr ||
           id == clang::diag::err_missing_dependent_template_keyword ||
           id == clang::diag::err_unexpected_template_in_destructor_name;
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
  std::optional<size_t> shownBeforeInstantiation; ///< When the last error is about an explicit one.
};

/// What one run of Clang finds out beside its result.
struct Session {
  explicit Session(const ParseOptions &options)
      : hoisted(options.hoisted), stopsAtError(!options.precompiledHeader.empty()) {}

  void watchHoisted(clang::CompilerInstance &compiler) {
    if (!hoisted.files.empty())
      compiler.getPreprocessor().addPPCallbacks(
          guardHoisting(compiler.getPreprocessor(), hoisted, conflict));
  }
  bool hasFailed() const { return errors.hasErrors() || !conflict.cause.empty(); }

  ErrorCollector errors;
  Hoisted hoisted;
  Conflict conflict;
  std::set<std::string> soughtHeaders;
  bool stopsAtError;
};

/// Spares Clang the function bodies that are never read.
class FrugalConsumer : public clang::SemaConsumer {
public:
  FrugalConsumer(clang::CompilerInstance &compiler, const Session &session)
      : compiler(compiler), session(session) {}

  void InitializeSema(clang::Sema &sema) override {
    acceptNvccDialect(sema, session.errors.repairs);
  }
  bool shouldSkipFunctionBody(clang::Decl *function) override {
    return !frontend::readsBody(*function);
  }
  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl *function) override {
    frontend::postponeDeviceCode(*function, compiler);
  }
  bool HandleTopLevelDecl(clang::DeclGroupRef) override {
    return !session.stopsAtError || !session.hasFailed();
  }

protected:
  clang::CompilerInstance &compiler;

private:
  const Session &session;
};

class LoweringConsumer : public FrugalConsumer {
public:
  LoweringConsumer(clang::CompilerInstance &compiler, const Session &session,
                   std::optional<ir::Module> &module)
      : FrugalConsumer(compiler, session), module(module) {}

  void HandleTranslationUnit(clang::ASTContext &context) override {
    module = lowerUnit(context, &compiler);
  }

private:
  std::optional<ir::Module> &module;
};

class LoweringAction : public clang::ASTFrontendAction {
public:
  explicit LoweringAction(Session &session) : session(session) {}

  std::optional<ir::Module> module;

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    session.watchHoisted(compiler);
    return std::make_unique<LoweringConsumer>(compiler, session, module);
  }

private:
  Session &session;
};

class PrecompilingConsumer : public FrugalConsumer {
public:
  using FrugalConsumer::FrugalConsumer;

  void HandleTranslationUnit(clang::ASTContext &) override {
    frontend::dropDeferredChecks(compiler);
  }
};

class PrecompilingAction : public clang::GeneratePCHAction {
public:
  PrecompilingAction(Session &session, Placement placement, Strings &testedMacros)
      : session(session), placement(placement), testedMacros(testedMacros) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<PrecompilingConsumer>(compiler, session));
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back())
      return nullptr;
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(recordUndefinedTests(preprocessor, testedMacros));
    preprocessor.addPPCallbacks(recordSearches(preprocessor, session.soughtHeaders));
    if (placement == Placement::Hoisted)
      preprocessor.addPPCallbacks(recordHoisting(preprocessor, session.hoisted));
    else
      session.watchHoisted(compiler);
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

private:
  Session &session;
  Placement placement;
  Strings &testedMacros;
};

class IncludeListingAction : public clang::PreprocessOnlyAction {
public:
  std::set<std::string> names;

protected:
  bool BeginSourceFileAction(clang::CompilerInstance &compiler) override {
    compiler.getPreprocessor().addPPCallbacks(recordIncludes(compiler.getPreprocessor(), names));
    compiler.getPreprocessor().SetMacroExpansionOnlyInDirectives();
    return true;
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
    for (const std::string &macro : options.macros)
      preprocessor.addMacroDef(macro);
    preprocessor.UsePredefines = false;
  }

  auto *compiler = new clang::CompilerInstance(std::move(invocation));
  compiler->setVirtualFileSystem(createParserFiles(inputs, unit.isCuda));
  compiler->createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  // Go on after a missing header, for the functions that do not need it.
  compiler->getDiagnostics().setFatalsAsError(true);
  llvm::BuryPointer(compiler);
  return compiler;
}

Parsed parseOnce(const Unit &unit, const ParseOptions &options, Session &session) {
  Parsed parsed;
  ErrorCollector &errors = session.errors;
  LoweringAction action(session);
  if (auto *compiler = createCompiler(unit, options, parsed.inputs, errors))
    compiler->ExecuteAction(action);

  parsed.incomplete = errors.describe(unit);
  if (!session.conflict.cause.empty()) {
    parsed.incomplete.reason = "hoisting headers changes '" + session.conflict.cause + "'";
    parsed.obstacles = namesLeadingTo(session.conflict.file, session.hoisted);
  }
  if (!action.module) {
    if (parsed.incomplete.reason.empty())
      parsed.incomplete.reason = "Clang cannot parse it with these flags";
    return parsed;
  }
  parsed.module = std::move(*action.module);
  const bool hasCode = llvm::any_of(parsed.module.functions, [](const ir::Function &function) {
    return function.hasBody() && !function.isSystem && !function.isImplicit &&
           function.side <= ir::Function::Side::HostDevice && !function.callSites.empty();
  });
  if (errors.hasErrors() && !hasCode && unit.isCuda && !errors.lacksPackage())
    parsed.incomplete.reason += "; none of its host code could be checked";
  // Without the functions' names, the files that lack one package share one message.
  if (errors.lacksPackage())
    parsed.incomplete.reason += "; the code that needs them was not checked";
  else if (errors.hasErrors())
    for (const ir::Gap &gap : parsed.module.gaps)
      if (gap.kind == ir::Gap::Kind::BrokenFunction &&
          !llvm::is_contained(parsed.incomplete.skippedFunctions, gap.detail))
        parsed.incomplete.skippedFunctions.push_back(gap.detail);
  return parsed;
}

} // namespace

Parsed parse(const Unit &unit, const ParseOptions &options) {
  // One repair may let Clang get as far as the next.
  constexpr int MostParses = 3;
  Parsed best;
  Repairs repairs;
  size_t fewestErrors = SIZE_MAX;
  for (int parses = 0; parses < MostParses; ++parses) {
    const ParseOptions plain{options.skipsBodies};
    const ParseOptions &chosen = repairs.changesPrecompiled ? plain : options;
    Session session(chosen);
    session.stopsAtError = !options.precompiledHeader.empty();
    session.errors.repairs = repairs;
    Parsed parsed = parseOnce(unit, chosen, session);
    if (!session.conflict.cause.empty())
      return parsed;
    if (session.errors.errorCount() < fewestErrors) {
      fewestErrors = session.errors.errorCount();
      best = std::move(parsed);
    }
    if (!unit.isCuda || fewestErrors == 0 || session.errors.lacksHeader() ||
        session.errors.repairs == repairs)
      break;
    repairs = session.errors.repairs;
  }
  return best;
}

std::set<std::string> includedNames(const Unit &unit) {
  Inputs inputs;
  ErrorCollector errors;
  IncludeListingAction action;
  if (auto *compiler = createCompiler(unit, {}, inputs, errors))
    compiler->ExecuteAction(action);
  return std::move(action.names);
}

std::optional<Precompiled> precompile(const Unit &unit, const ParseOptions &options,
                                      const std::string &text, Placement placement,
                                      llvm::StringRef output) {
  Precompiled result;
  Session session(options);
  session.stopsAtError = placement != Placement::Hoisted;
  auto *compiler = createCompiler(unit, options, result.inputs, session.errors);
  if (!compiler)
    return std::nullopt;
  clang::FrontendInputFile &input = compiler->getFrontendOpts().Inputs.front();
  input = {llvm::MemoryBufferRef(text, "<precompiled>"), input.getKind()};
  compiler->getFrontendOpts().OutputFile = output.str();
  compiler->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  compiler->getFrontendOpts().IncludeTimestamps = false;
  // Otherwise every unit would instantiate again what the headers use among themselves.
  compiler->getLangOpts().PCHInstantiateTemplates = placement != Placement::InPlaceUninstantiated;
  PrecompilingAction action(session, placement, result.testedMacros);
  compiler->ExecuteAction(action);
  if (compiler->hasPreprocessor())
    result.sensitivity = {identifiersOf(compiler->getPreprocessor()),
                          {session.soughtHeaders.begin(), session.soughtHeaders.end()}};
  // A header for another system is often among them. It only matters to a unit that includes it.
  if (placement == Placement::Hoisted) {
    session.hoisted.identifiers = result.sensitivity.identifiers;
    for (const std::string &file : session.errors.brokenFiles)
      session.hoisted.files[file].hasErrors = true;
  } else if (session.hasFailed()) {
    std::ignore = llvm::sys::fs::remove(output);
    return std::nullopt;
  }
  result.hoisted = std::move(session.hoisted);
  return result;
}

} // namespace streamtidy::driver
