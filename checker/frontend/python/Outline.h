// The functions and classes at the top of a file, found without a parse. Most of an imported module
// is never called, and parsing it would take longer than all else.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <string>
#include <vector>

namespace streamtidy::frontend::python {

inline bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }
void forEachWord(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit);

/// The source with comments as spaces and each string as a run of quotes.
std::string maskText(llvm::StringRef source);

/// Whole lines.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

class Outline {
public:
  explicit Outline(llvm::StringRef source);
  Outline(const Outline &) = delete;

  /// Whether the code of that definition, or of those that it names, satisfies the test. For any
  /// other name, all code counts.
  bool leadsTo(llvm::StringRef name, llvm::function_ref<bool(llvm::StringRef code)> test) const;
  /// The file without the definitions that neither the names nor its other code lead to.
  std::vector<Span> neededFor(llvm::function_ref<bool(llvm::StringRef name)> isWanted) const;

private:
  struct Part : Span {
    llvm::StringRef name; ///< Empty for other statements.
  };

  std::vector<bool> reach(std::vector<size_t> open) const;
  llvm::StringRef codeOf(const Part &part) const {
    return llvm::StringRef(code).slice(part.begin, part.end);
  }

  std::string code;
  std::vector<Part> parts;
  llvm::StringMap<std::vector<size_t>> byName;
};

} // namespace streamtidy::frontend::python
