// The models in force, and the choice of one for a function.

#pragma once

#include "ir/Module.h"
#include "models/ModelFile.h"

#include <llvm/ADT/StringMap.h>

namespace streamtidy::models {

class ModelSet {
public:
  /// The built-in models and those in the given YAML files, which win over them. An error reads
  /// `file:line:column: cause`.
  static llvm::Expected<ModelSet> load(llvm::ArrayRef<std::string> userFiles);

  struct Match {
    const FunctionModel *model = nullptr;
    /// A user's model that names the function but does not fit its parameters, and why.
    const FunctionModel *misfit = nullptr;
    std::string cause;
    /// A user's model that names the function, with `parameters` that differ.
    const FunctionModel *otherOverload = nullptr;
    bool isUsers = false; ///< `model` is not built in.
  };

  Match find(const ir::Module &module, const ir::Function &function) const;

  /// For a call through a pointer of this name, such as `pfn_cuMemAlloc`.
  const FunctionModel *findByName(llvm::StringRef name) const;

  /// The model with remarks on a function, a field or a global. A name may have one of those
  /// besides the model that says what it does.
  const FunctionModel *findRemarks(llvm::StringRef name) const;

  /// For a dotted name. A star in a pattern stands for dots too only if it comes first.
  const FunctionModel *findForPython(llvm::StringRef name) const;

  bool hasRole(llvm::StringRef typeName, TypeRole role) const;
  const Names &names() const { return words; }

private:
  struct Layer {
    std::vector<FunctionModel> functions;
    llvm::StringMap<std::vector<size_t>> byName;
    std::vector<std::pair<std::string, size_t>> byPattern;
    /// The models that have a signature.
    llvm::StringMap<size_t> byPythonName;
    std::vector<std::pair<std::string, size_t>> byPythonPattern;
    bool isBuiltin = false;
  };

  void add(ModelFile file, Layer &layer);
  /// Calls `accept` on each model that names the function, best first, until it says yes.
  const FunctionModel *
  search(llvm::StringRef name, bool hasOwnBody,
         llvm::function_ref<bool(const FunctionModel &, const Layer &)> accept) const;

  std::vector<Layer> layers; ///< The last user's file first, the built-in models last.
  std::vector<Rename> renames;
  std::vector<std::pair<TypeRole, std::string>> types;
  Names words;
};

/// Without the suffixes that the toolkit's macros add: `cuMemAlloc_v2_ptsz` is `cuMemAlloc`.
llvm::StringRef withoutVariantSuffixes(llvm::StringRef name);

/// Whether the name is that of an entry point for per-thread default streams.
bool isPerThreadVariant(llvm::StringRef name);

} // namespace streamtidy::models
