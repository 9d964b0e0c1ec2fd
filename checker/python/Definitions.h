// The classes and functions of a Python module, and the models that it may use.

#pragma once

#include "analysis/Program.h"
#include "ir/Dynamic.h"

#include <map>

namespace streamtidy::engine::python {

class Definitions {
public:
  explicit Definitions(const Program &program);

  const Program &program;
  /// Both PyTorch and CuPy are in use, each with its own current stream.
  bool mixesLibraries = false;
  /// Whose methods an array of unknown class has.
  llvm::StringRef arrayClass;

  /// Whether that class is the one that models give a value of no known library: PyTorch's.
  bool isUsualArray(llvm::StringRef name) const { return name == usualArrayClass; }
  bool isNamed(llvm::StringRef name, llvm::StringRef role) const;

  ir::dynamic::Operation operationOf(const ir::Instruction &call) const {
    return operations[call.operands.front().value];
  }
  /// ir::None if it is no class in view.
  ir::TypeId findClass(llvm::StringRef name) const { return classes.lookup_or(name, ir::None); }
  /// The class and all that it inherits from, in the order of lookup. Some may be out of view.
  llvm::ArrayRef<ir::TypeId> lineage(ir::TypeId type) const;
  bool isInView(ir::TypeId type) const { return program.type(type).size > 0; }
  /// Searches the lineage, from the class after `after` on.
  ir::FunctionId findMethod(ir::TypeId type, llvm::StringRef name,
                            ir::TypeId after = ir::None) const;
  ir::TypeId classOf(ir::FunctionId method) const;
  /// Whether code outside a constructor assigns the attribute.
  bool isChanged(ir::TypeId type, llvm::StringRef attribute) const;
  bool isDecorated(ir::FunctionId function, llvm::StringRef decorator) const;
  const models::FunctionModel *findModel(llvm::StringRef name, bool isExact = false) const;
  /// A function with the model's parameters, which its expressions are evaluated against.
  const ir::Function &declarationOf(const models::FunctionModel &model) const;

private:
  llvm::StringRef usualArrayClass;
  mutable llvm::StringMap<llvm::StringMap<bool>> namesByRole;
  std::vector<ir::dynamic::Operation> operations; ///< By string.
  llvm::DenseMap<llvm::StringRef, ir::TypeId> classes;
  llvm::DenseMap<llvm::StringRef, ir::FunctionId> functions;
  mutable std::map<ir::TypeId, std::vector<ir::TypeId>> lineages;
  mutable llvm::StringMap<const models::FunctionModel *> models;
  mutable std::map<const models::FunctionModel *, ir::Function> declarations;
};

} // namespace streamtidy::engine::python
