// Runs Clang over a unit. These functions leave Clang's memory to the end of the job's process.

#pragma once

#include "driver/cache/Inputs.h"
#include "driver/parse/Hoisting.h"
#include "driver/parse/Pooling.h"
#include "driver/project/Translate.h"
#include "ir/Module.h"
#include "report/Report.h"

#include <set>

namespace streamtidy::driver {

struct ParseOptions {
  bool skipsBodies = true;
  std::string precompiledHeader; ///< Holds the unit's forced includes, and maybe more.
  Hoisted hoisted;               ///< What it holds ahead of its place.
  Strings macros;                ///< The unit's `-D` flags that it was made without.
};

struct Parsed {
  ir::Module module; ///< The intact functions, even after errors.
  report::Incomplete incomplete;
  Inputs inputs;
  Strings obstacles; ///< The hoisted names that it cannot start from.
};

/// With a precompiled header it stops at the first error that it cannot repair, which that header
/// may have caused.
Parsed parse(const Unit &unit, const ParseOptions &options);

/// Runs only the preprocessor, for `recordIncludes`.
std::set<std::string> includedNames(const Unit &unit);

struct Precompiled {
  Inputs inputs;
  Strings testedMacros; ///< The undefined macros that a conditional outside the system asked for.
  Hoisted hoisted;
  Sensitivity sensitivity; ///< Without that of the header below.
};

enum class Placement : uint8_t {
  Hoisted,
  InPlace,
  InPlaceUninstantiated, ///< For headers whose templates need what only the unit declares.
};

/// Writes to `output` the state after the unit's forced includes and then `text`, on top of
/// `options.precompiledHeader`. Fails on any error, except one in a hoisted header.
std::optional<Precompiled> precompile(const Unit &unit, const ParseOptions &options,
                                      const std::string &text, Placement placement,
                                      llvm::StringRef output);

} // namespace streamtidy::driver
