// Chooses the functions of a file that are worth running, and lowers all that they may reach.

#pragma once

#include "frontend/python/Imports.h"

#include "llvm/ADT/DenseSet.h"

namespace streamtidy::frontend::python {

class ModuleLowering {
public:
  explicit ModuleLowering(const Environment &environment)
      : environment(environment), imports(environment) {}

  Lowered run(const std::string &path, std::string source);

  const Environment &environment;
  Imports imports;
  ir::Module module;

  ir::Operand string(const llvm::Twine &text);
  ir::TypeId namedType(llvm::StringRef name);
  ir::FunctionId functionFor(Scope &scope);
  /// The name of a class, whose methods are lowered as far as attributes of their names are used.
  std::string classFor(Scope &scope);
  void useAttribute(llvm::StringRef name);
  /// Has the variable's initializer lowered, if it has just one.
  void useVariable(SourceFile &file, llvm::StringRef name);
  /// What a name or a chain of attributes always refers to. Absent if that takes a run to tell.
  std::optional<Symbol> resolve(Scope &scope, const Node &node);
  void noteGap(ir::Gap::Kind kind, ir::Location location, llvm::StringRef detail);

private:
  void addFile(SourceFile &file);

  void chooseEntries(SourceFile &file);
  void useMethod(Scope &owner, llvm::StringRef name);
  ir::TypeId annotatedType(Scope &scope, const Node &annotation);
  ir::Function declare(Scope &scope);
  void lowerFunction(Scope &scope, ir::FunctionId id);
  void lowerInitializer(Scope &scope, const Node &assignment);

  llvm::StringMap<uint32_t> strings;
  llvm::StringMap<ir::TypeId> types;
  llvm::DenseMap<const Scope *, ir::FunctionId> functions;
  std::vector<Scope *> classes;
  std::vector<Scope *> unfinishedClasses; ///< Their bases are being looked up.
  llvm::StringSet<> attributes;
  llvm::DenseSet<const Node *> initialized;
  std::deque<std::function<void()>> pending;
};

} // namespace streamtidy::frontend::python
