// Gets Clang through spellings that only nvcc accepts. Lines and offsets stay as they are.

#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <string>

namespace clang {
class Diagnostic;
class Sema;
} // namespace clang

namespace streamtidy::driver {

/// Turns `kernel << <1, 1>> >()` into `kernel <<< 1, 1>>> ()`. Absent when there is nothing to do.
/// The text must be followed by a null character.
std::optional<std::string> joinLaunchBrackets(llvm::StringRef text);

/// What only shows in an instance of a template, and so needs another parse. nvcc reads a
/// template's tokens again for each instance, when it knows which names are types and members.
struct Repairs {
  /// `Host` is for a `__device__` constructor or `constexpr` function that host code calls.
  enum class Keyword : uint8_t { Typename, This, Host };

  /// By the offset, then the file, of the name that lacks one.
  std::map<unsigned, std::map<std::string, Keyword>> keywords;
  /// Use C++23's rules for what is a constant, which are close to those of nvcc and GCC.
  bool relaxesConstants = false;
  bool changesPrecompiled = false; ///< A keyword belongs in a header that was not parsed here.

  /// Adds the repair for this error or note, if there is one.
  void learnFrom(const clang::Diagnostic &error);
  bool operator==(const Repairs &) const = default;
};

/// Mends the other spellings as their tokens go to the parser, such as `<<<{2, 2}, 32>>>`,
/// `operator<<<T>` and `this->merge<4>(values)` without `template`. Also merges execution spaces.
void acceptNvccDialect(clang::Sema &sema, const Repairs &repairs);

} // namespace streamtidy::driver
