// Follows `#include` lines without running the preprocessor.

#pragma once

#include "driver/project/Translate.h"

#include <map>

namespace streamtidy::driver {

/// A header that a unit reads before any code of its own.
struct LeadingHeader {
  std::string directive; ///< Includes it from anywhere.
  /// The files that are still being read when it ends, and their include guards.
  Strings openFiles;
  Strings openGuards;
};

class IncludeScanner {
public:
  /// The headers in the order in which they end, so `a.h` that starts by including `b.h` gives
  /// `b.h`, `a.h`. Including any prefix of them first leaves the unit's meaning alone, unless the
  /// prefix reads one of its open files or tests one of its open guards.
  std::vector<LeadingHeader> leadingHeaders(const Unit &unit);

  /// The project's headers that the unit may include, under any condition.
  Strings reachableHeaders(const Unit &unit);
  /// The names of the other headers that those, or the unit itself, may include.
  Strings systemHeaders(const Unit &unit);

  struct Include {
    std::string name;
    bool isQuoted = false;
  };

  struct File {
    std::vector<Include> includes;
    size_t leadingCount = 0; ///< How many of them come before anything else.
    bool isGuarded = false;
    std::string guard;              ///< Empty for `#pragma once`.
    bool mentionsExports = false;   ///< It has a word that ends in `_EXPORTS`.
    bool hasHiddenIncludes = false; ///< Through a macro, or by `#include_next`.
  };

  static File scan(llvm::StringRef text);
  const File &fileAt(const std::string &path);

private:
  struct Walk;

  std::string resolve(const Include &include, llvm::StringRef includer, const Walk &walk);
  const Strings &resolveAll(const std::string &path, const Walk &walk);
  void addLeading(const std::string &path, Walk &walk);
  void addReachable(const std::string &path, Walk &walk);

  llvm::StringMap<File> files;
  llvm::StringMap<bool> existence;
  /// By search path, then by file: what each of its includes resolves to.
  std::map<std::pair<Strings, Strings>, llvm::StringMap<Strings>> resolutions;
};

} // namespace streamtidy::driver
