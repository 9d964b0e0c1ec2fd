// Runs Clang over a unit. These functions leave Clang's memory to the end of the job's process.

#pragma once

#include "driver/Inputs.h"
#include "driver/Translate.h"
#include "ir/Module.h"
#include "report/Report.h"

namespace streamtidy::driver {

struct ParseOptions {
  bool skipsBodies = true;
  std::string precompiledHeader; ///< Holds the unit's forced includes, and maybe more.
};

struct Parsed {
  ir::Module module; ///< The intact functions, even after errors.
  report::Incomplete incomplete;
  Inputs inputs;
};

Parsed parse(const Unit &unit, const ParseOptions &options);

struct Precompiled {
  Inputs inputs;
  Strings testedMacros; ///< The undefined macros that a conditional outside the system asked for.
};

/// Writes to `output` the state after the unit's forced includes and then `text`, on top of
/// `options.precompiledHeader`. Fails on any error.
std::optional<Precompiled> precompile(const Unit &unit, const ParseOptions &options,
                                      const std::string &text, llvm::StringRef output);

} // namespace streamtidy::driver
