// Lets units share the CUDA and system headers although their `-I` and `-D` flags differ.
//
// A project of many small targets gives each its own folder or macro, which those headers seldom
// notice. So they are precompiled with the flags that the targets have in common, and each unit
// checks that its other flags would have changed nothing.

#pragma once

#include "driver/cache/Inputs.h"
#include "driver/project/Translate.h"

#include <set>

namespace streamtidy::driver {

/// What it takes for a flag to change a precompiled header.
struct Sensitivity {
  std::vector<uint64_t> identifiers; ///< The sorted hashes of those that were read.
  Strings soughtHeaders;             ///< The names that were looked for in the search path.
};

inline auto members(Sensitivity &x) { return std::tie(x.identifiers, x.soughtHeaders); }

/// Folders and macro definitions, as the flags spell them.
using FlagValues = std::set<std::string>;

/// For each of the lists of flags, those to precompile with. Lists are pooled if they differ only
/// in folders and macros that are not `significant`.
std::map<Strings, Strings> poolFlags(llvm::ArrayRef<Strings> lists, const FlagValues &significant);

/// What a unit's flags add to those of its pool.
struct OwnFlags {
  OwnFlags(const Strings &flags, const Strings &pooled);

  Strings folders;
  Strings macros;

  /// Those that would have changed the header. Adds to `inputs` what that answer rests on.
  FlagValues significantFor(const Sensitivity &header, Inputs &inputs) const;
};

} // namespace streamtidy::driver
