// Keeps Clang from work that no analysis needs: loading all of a precompiled header, and
// instantiating device code that is never lowered.

#include "frontend/Parser.h"

#include "frontend/Frontend.h"
#include "frontend/SourceMap.h"
#include "frontend/ThirdParty.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

bool isDeviceOnly(const FunctionDecl &function) {
  return function.hasAttr<CUDAGlobalAttr>() ||
         (function.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDAHostAttr>());
}

/// Instances are found through their templates.
bool isInstance(const Decl &declaration) {
  if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    return !record->isExplicitSpecialization();
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  return function && function->isTemplateInstantiation();
}

/// The reader knows where a declaration stands without loading it.
void addPrecompiled(ASTReader &reader, std::vector<const Decl *> &found) {
  for (serialization::ModuleFile &file : reader.getModuleManager()) {
    for (const serialization::DeclID local :
         ArrayRef(file.FileSortedDecls, file.NumFileSortedDecls)) {
      const GlobalDeclID id = reader.getGlobalDeclID(file, LocalDeclID::get(reader, file, local));
      if (reader.getSourceManager().isInSystemHeader(reader.getSourceLocationForDeclID(id)))
        continue;
      const Decl *loaded = reader.GetDecl(id);
      if (loaded && loaded->getLexicalDeclContext()->isTranslationUnit())
        found.push_back(loaded);
    }
  }
}

} // namespace

std::vector<const Decl *> projectDeclarations(ASTContext &context, CompilerInstance *compiler) {
  const TranslationUnitDecl &unit = *context.getTranslationUnitDecl();
  std::vector<const Decl *> found;
  if (ASTReader *reader = compiler ? compiler->getASTReader().get() : nullptr) {
    addPrecompiled(*reader, found);
    llvm::copy_if(unit.noload_decls(), std::back_inserter(found),
                  [](const Decl *each) { return !each->isFromASTFile(); });
  } else {
    found.assign(unit.decls_begin(), unit.decls_end());
  }
  const SourceManager &sources = context.getSourceManager();
  const auto pathOf = [&](FileID file) {
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    SmallString<256> path(entry ? entry->getName() : "");
    sources.getFileManager().makeAbsolutePath(path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    return path;
  };
  llvm::DenseMap<FileID, bool> foreignFiles;
  llvm::erase_if(found, [&](const Decl *each) {
    if (isInSystemHeader(*each) || isInstance(*each))
      return true;
    const FileID file = sources.getFileID(sources.getExpansionLoc(each->getLocation()));
    const auto [entry, isNew] = foreignFiles.try_emplace(file);
    if (isNew)
      entry->second = isThirdParty(pathOf(file), pathOf(sources.getMainFileID()));
    return entry->second;
  });
  llvm::stable_sort(found, [&](const Decl *a, const Decl *b) {
    return context.getSourceManager().isBeforeInTranslationUnit(a->getLocation(), b->getLocation());
  });
  return found;
}

void postponeDeviceCode(const FunctionDecl &function, CompilerInstance &compiler) {
  auto &pending = compiler.getSema().PendingInstantiations;
  if (isDeviceOnly(function) && !pending.empty() && pending.back().first == &function)
    pending.pop_back();
}

void dropDeferredChecks(CompilerInstance &compiler) {
  compat::dropDeferredChecks(compiler.getSema());
}

void instantiateDeviceCode(const FunctionDecl &function, CompilerInstance *compiler) {
  if (!compiler || !isDeviceOnly(function) || function.isDefined() ||
      function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation)
    return;
  Sema &sema = compiler->getSema();
  // Clang drops this scope at the end of the file, but declares builtins in it on their first use.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  sema.InstantiateFunctionDefinition(function.getPointOfInstantiation(),
                                     const_cast<FunctionDecl *>(&function), /*Recursive=*/true,
                                     /*DefinitionRequired=*/false, /*AtEndOfTU=*/true);
}

} // namespace streamtidy::frontend
