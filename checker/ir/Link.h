// Joins the modules of several translation units into one.
//
// There is no global symbol table: the caller says, for each module, which other one provides each
// of its imports. So one result can hold several programs, each with its own `main`.

#pragma once

#include "ir/Module.h"

#include <map>

namespace streamtidy::ir {

/// What a module offers to others and needs from them, system headers aside.
struct Interface {
  /// For each symbol: zero if the main file defines it, else a hash that is equal in every module
  /// which has the same definition from a header.
  std::map<std::string, uint64_t> exports;
  std::vector<std::string> imports;
  bool perThreadDefaultStream = false;
};

Interface interfaceOf(const Module &module);

struct LinkInput {
  Module module;
  /// For an imported symbol, the index of the input that defines it.
  std::map<std::string, size_t> providers;
};

/// The first input gives the main file and the meaning of stream 0.
Module link(std::vector<LinkInput> inputs);

} // namespace streamtidy::ir
