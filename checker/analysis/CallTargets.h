// The callees that a module shows for its virtual and indirect calls.

#pragma once

#include "ir/Module.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace streamtidy {

class CallTargets {
public:
  explicit CallTargets(const ir::Module &module);

  /// For a virtual function without a body that exactly one function overrides.
  std::optional<ir::VTable::Entry> soleOverride(ir::FunctionId declared) const;
  /// The function that every visible store puts in a field or a global; else ir::None.
  ir::FunctionId soleTarget(uint32_t id, bool isGlobal) const {
    const auto found = stored.find({id, isGlobal});
    return found == stored.end() ? ir::None : found->second;
  }
  /// The functions that may call it through such a pointer. For the initializer of a constant
  /// table of functions, those that use the table.
  llvm::SmallVector<ir::FunctionId, 0> indirectCallers(ir::FunctionId callee) const {
    return callers.lookup(callee);
  }

private:
  using Place = std::pair<uint32_t, unsigned>;

  void findOverrides();
  void findStores();

  const ir::Module &module;
  /// In these two, ir::None stands for several.
  llvm::DenseMap<ir::FunctionId, ir::FunctionId> overrides;
  llvm::DenseMap<Place, ir::FunctionId> stored;
  llvm::DenseMap<ir::FunctionId, llvm::SmallVector<ir::FunctionId, 0>> callers;
};

} // namespace streamtidy
