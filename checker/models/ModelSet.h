// The models in force: the built-in ones, then the user's.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace streamtidy::models {

class ModelSet {
public:
  /// The built-in models and those in the given YAML files, which win over them. An error reads
  /// `file:line:column: cause`.
  static llvm::Expected<ModelSet> load(llvm::ArrayRef<std::string> userFiles);
};

} // namespace streamtidy::models
