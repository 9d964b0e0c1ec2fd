// The roles that words in names suggest. `builtin/names.yaml` lists them.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace streamtidy::models {

/// The words that a model file gives for one role. `!word` takes one away.
struct RoleWords {
  std::string role;
  std::vector<std::string> words;
  std::string position; ///< `file:line:column`.
};

class Names {
public:
  /// Only the built-in file may bring a new role.
  llvm::Error add(const RoleWords &given, bool isBuiltin);
  /// Whether the name has one of the role's words.
  bool has(llvm::StringRef name, llvm::StringRef role) const;
  /// As they are kept: in lower case, unless they start with `=`.
  llvm::ArrayRef<std::string> wordsOf(llvm::StringRef role) const { return byRole.at(role); }

private:
  llvm::StringMap<std::vector<std::string>> byRole;
};

} // namespace streamtidy::models
