// Lowers a translation unit: finds the functions to start from, and owns the module's tables.
//
// Asking for a function or a global declares it at once and queues its body or initializer.

#pragma once

#include "frontend/Parser.h"
#include "frontend/SourceMap.h"
#include "frontend/TypeTable.h"

#include <deque>
#include <functional>

namespace streamtidy::frontend {

class FunctionLowering;

/// The value of an integer or pointer expression that Clang can evaluate without side effects.
std::optional<int64_t> constantValue(const clang::Expr &expression,
                                     const clang::ASTContext &context);
int64_t toInt64(const llvm::APSInt &number);

/// Whether a function's `static` is initialized when control first passes its declaration.
bool needsGuard(const clang::VarDecl &variable);

class ModuleLowering {
  ir::Module module;

public:
  ModuleLowering(clang::ASTContext &context, clang::CompilerInstance *compiler);
  ir::Module run();

  ir::Operand function(const clang::FunctionDecl &declaration);
  /// Even a lambda that only a library calls is the user's code, so it must be in the module.
  void addLambda(const clang::LambdaExpr &lambda);
  ir::Operand global(const clang::VarDecl &variable);
  ir::Operand guard(const clang::VarDecl &variable);
  ir::Operand string(llvm::StringRef text);
  /// The table of each polymorphic subobject of a class, by the subobject's offset.
  std::vector<std::pair<uint64_t, ir::Operand>> vtables(const clang::CXXRecordDecl &record);
  void addGap(ir::Gap gap) { module.gaps.push_back(std::move(gap)); }

  /// Writes a body, and returns whether there is one.
  using BodyWriter = std::function<bool(FunctionLowering &)>;
  /// Adds a function that has no declaration.
  ir::Operand addFunction(ir::Function header, BodyWriter writeBody);
  const ir::Function &header(ir::Operand function) const {
    return module.functions[function.value];
  }

  clang::ASTContext &context;
  SourceMap sources;
  TypeTable types;

private:
  void findRoots(const clang::Decl &declaration);
  void addRoot(const clang::FunctionDecl &declaration);
  void addCoroutine(const clang::FunctionDecl &definition);
  void lowerQueued();
  void lowerKernelInstances();
  ir::Function describe(const clang::FunctionDecl &declaration);
  void describeParameters(const clang::FunctionDecl &declaration, ir::Function &function);
  std::string symbol(const clang::NamedDecl &declaration);
  ir::FunctionId addInitializer(const clang::VarDecl &variable, ir::Operand address);

  clang::CompilerInstance *compiler;
  compat::IgnoredDiagnostics ignoredDiagnostics;
  std::unique_ptr<clang::MangleContext> mangler;
  llvm::DenseMap<const clang::Decl *, ir::Operand> declared;
  llvm::StringMap<ir::Operand> strings;
  llvm::DenseMap<const clang::Decl *, std::vector<std::pair<uint64_t, ir::Operand>>> classTables;
  std::vector<const clang::FunctionDecl *> instantiations;
  std::deque<std::pair<ir::FunctionId, BodyWriter>> queue;
  std::deque<std::pair<ir::FunctionId, const clang::FunctionDecl *>> kernelInstances;
  size_t instructionCount = 0;
};

} // namespace streamtidy::frontend
