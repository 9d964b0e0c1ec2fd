// Lets a unit start from system headers that were parsed ahead of the place where it includes them.
//
// Files include the same costly headers in every order, so no precompiled prefix would serve many.
// Parsing them first is harmless unless the project's macros and theirs depend on each other. That
// is watched during the parse, and a unit in which it happens is parsed again without them.

#pragma once

#include "driver/Support.h"

#include <map>
#include <memory>
#include <set>

namespace clang {
class PPCallbacks;
class Preprocessor;
} // namespace clang

namespace streamtidy::driver {

struct HoistedFile {
  Strings includes;
  Strings testedMacros;
  bool hasErrors = false;
  bool isReached = false; ///< The unit itself has included it by now.
};

struct Hoisted {
  std::map<std::string, HoistedFile> files;
  Strings projectMacros; ///< Those that the project's code has defined or undefined by now.
  std::vector<uint64_t> identifiers; ///< The sorted hashes of those in the files' active code.
  std::map<std::string, std::string> paths; ///< Of the names that were hoisted.
};

/// Why a unit cannot start from the hoisted headers.
struct Conflict {
  std::string cause; ///< A macro, or a header with errors. Empty if there is no conflict.
  std::string file;  ///< The hoisted file that it concerns.
};

inline auto members(HoistedFile &x) {
  return std::tie(x.includes, x.testedMacros, x.hasErrors, x.isReached);
}
inline auto members(Hoisted &x) {
  return std::tie(x.files, x.projectMacros, x.identifiers, x.paths);
}

/// The hoisted names that include the file, directly or not.
Strings namesLeadingTo(const std::string &file, const Hoisted &hoisted);

/// Fills `hoisted` with the files that the main file includes.
std::unique_ptr<clang::PPCallbacks> recordHoisting(clang::Preprocessor &preprocessor,
                                                   Hoisted &hoisted);

/// The sorted hashes of those that have been read, for `Hoisted::identifiers`.
std::vector<uint64_t> identifiersOf(const clang::Preprocessor &preprocessor);

/// Keeps `hoisted` up to date, and sets `conflict` to the first macro or header in the way.
std::unique_ptr<clang::PPCallbacks> guardHoisting(clang::Preprocessor &preprocessor,
                                                  Hoisted &hoisted, Conflict &conflict);

/// Collects the names in the project's `#include` lines that take effect, except for headers that
/// the project configures with a macro.
std::unique_ptr<clang::PPCallbacks> recordIncludes(clang::Preprocessor &preprocessor,
                                                   std::set<std::string> &names);

/// Collects the headers that `#include` and `__has_include` look for in the search path.
std::unique_ptr<clang::PPCallbacks> recordSearches(clang::Preprocessor &preprocessor,
                                                   std::set<std::string> &names);

/// Collects the macros that a conditional outside the system headers asks for and does not find.
std::unique_ptr<clang::PPCallbacks> recordUndefinedTests(clang::Preprocessor &preprocessor,
                                                         Strings &names);

} // namespace streamtidy::driver
