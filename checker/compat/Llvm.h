// What differs between LLVM 19 and 22. The plugin is built for each of them, since clang-tidy
// loads only a module of its own version. No other file tests the version.

#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 22 // Since then it is a part of ClangTidyModule.h.
#include <clang-tidy/ClangTidyModuleRegistry.h>
#endif

namespace streamtidy::compat {

template <class T> const T &consumeFront(llvm::ArrayRef<T> &items) {
  const T &first = items.front();
  items = items.drop_front();
  return first;
}

inline clang::QualType typeOf(const clang::TagDecl *tag) {
#if LLVM_VERSION_MAJOR >= 22
  return tag->getASTContext().getCanonicalTagType(tag);
#else
  return tag->getASTContext().getTagDeclType(tag).getCanonicalType();
#endif
}

inline bool areSimilar(const clang::ASTContext &context, clang::QualType a, clang::QualType b) {
#if LLVM_VERSION_MAJOR >= 20
  return context.hasSimilarType(a, b);
#else
  return const_cast<clang::ASTContext &>(context).hasSimilarType(a, b);
#endif
}

inline unsigned bitWidth(const clang::FieldDecl &field) {
#if LLVM_VERSION_MAJOR >= 20
  return field.getBitWidthValue();
#else
  return field.getBitWidthValue(field.getASTContext());
#endif
}

/// With the elements of a pack in its place: `auto [first, ...rest] = tuple;`.
inline auto flatBindings(const clang::DecompositionDecl &declaration) {
#if LLVM_VERSION_MAJOR >= 21
  return declaration.flat_bindings();
#else
  return declaration.bindings();
#endif
}

/// Whether a `break` or a `continue` names its loop: `break outer;`.
inline bool hasLabelTarget([[maybe_unused]] const clang::Stmt &jump) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::cast<clang::LoopControlStmt>(jump).hasLabelTarget();
#else
  return false;
#endif
}

/// Clang shared these by a reference count before LLVM 21, and borrows them since.
class DiagnosticOptions {
public:
  clang::DiagnosticOptions *operator->() { return &*options; }
#if LLVM_VERSION_MAJOR >= 21
  clang::DiagnosticOptions &get() { return *options; }

private:
  std::unique_ptr<clang::DiagnosticOptions> options{new clang::DiagnosticOptions};
#else
  clang::DiagnosticOptions *get() { return options.get(); }

private:
  llvm::IntrusiveRefCntPtr<clang::DiagnosticOptions> options{new clang::DiagnosticOptions};
#endif
};

/// An engine that drops what it is told.
struct IgnoredDiagnostics {
  DiagnosticOptions options;
  clang::DiagnosticsEngine engine{llvm::makeIntrusiveRefCnt<clang::DiagnosticIDs>(), options.get(),
                                  new clang::IgnoringDiagConsumer};
};

/// Calls `use` with a diagnostic that has a location and nothing else.
inline bool withDiagnosticAt(clang::SourceManager &sources, clang::SourceLocation location,
                             llvm::function_ref<bool(const clang::Diagnostic &)> use) {
#if LLVM_VERSION_MAJOR >= 20
  const clang::DiagnosticStorage noArguments{};
  return use(clang::Diagnostic(&sources.getDiagnostics(), location, 0, noArguments, ""));
#else
  // Here a diagnostic is a view of the one that its engine has in flight.
  IgnoredDiagnostics ignored;
  ignored.engine.setSuppressAllDiagnostics(true);
  ignored.engine.setSourceManager(&sources);
  const clang::DiagnosticBuilder inFlight = ignored.engine.Report(
      location, ignored.engine.getCustomDiagID(clang::DiagnosticsEngine::Note, ""));
  return use(clang::Diagnostic(&ignored.engine));
#endif
}

/// A template, so that only its caller needs the definition of `clang::Sema`.
template <class Sema> void dropDeferredChecks([[maybe_unused]] Sema &sema) {
#if LLVM_VERSION_MAJOR >= 21
  sema.DeclsToCheckForDeferredDiags.clear();
#endif
}

} // namespace streamtidy::compat
