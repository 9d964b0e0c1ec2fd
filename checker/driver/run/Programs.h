// Works out which units call which, from a database that records no link commands.
//
// An import goes to the unit that exports it. Among several, the one in the same build target wins,
// then the nearest by path; a tie stays unresolved. Nothing is imported from another executable.

#pragma once

#include "ir/Link.h"

#include <llvm/ADT/ArrayRef.h>

namespace streamtidy::driver {

struct LinkUnit {
  std::string file;
  std::string target; ///< Empty when the command does not tell.
  const ir::Interface *interface = nullptr;
};

/// Units that imports connect.
struct Program {
  std::vector<size_t> units;
  /// For each of `units`, the position in `units` of the provider of each import.
  std::vector<std::map<std::string, size_t>> providers;
};

/// Each unit is in exactly one program.
std::vector<Program> groupPrograms(llvm::ArrayRef<LinkUnit> units);

/// The program's units below `count`, and at most `limit` others: those that they call, then those
/// that call them, then what all of these call.
Program neighbourhood(const Program &program, size_t count, size_t limit);

} // namespace streamtidy::driver
