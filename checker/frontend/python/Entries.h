// Chooses the functions of a file that are worth running, by the words in them.

#pragma once

#include "frontend/python/Frontend.h"
#include "frontend/python/Scopes.h"

namespace streamtidy::frontend::python {

struct Entry {
  Scope *scope;
  Interests interests; ///< Order and Version.
  bool hasCaller;      ///< In the file.
  bool isOnlyCaller;   ///< Its own code has no word about order.
};

std::vector<Entry> findEntries(SourceFile &file, const Environment &environment);

} // namespace streamtidy::frontend::python
