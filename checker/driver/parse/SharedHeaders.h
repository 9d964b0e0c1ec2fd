// Parses once the headers that several units start with.
//
// Units with nearly equal flags form a tree: their forced includes, then the system headers that
// many of them use, then, apart for each set of flags, their leading headers. A node that enough
// parses would pass through is precompiled, on top of the nearest such node above it, and each unit
// starts from the deepest one on its path. Precompiled headers are kept between runs and checked by
// content.

#pragma once

#include "driver/cache/Store.h"
#include "driver/parse/Parse.h"
#include "driver/project/Includes.h"

#include <memory>

namespace streamtidy::driver {

struct PrecompiledHeader {
  std::string path;
  std::string chain;  ///< Packed inputs: this file and the ones that it builds on.
  std::string inputs; ///< Packed inputs: the sources.
  Strings testedMacros;
  std::string hoisted; ///< Encoded, because only a job needs it. Empty when nothing is hoisted.
  Strings flags;
  std::string sensitivity; ///< Encoded. Empty when only units with these very flags start from it.

  /// Sets `options` to start the unit from it, and adds what that rests on to `found`. Returns the
  /// values of the unit's flags that forbid it.
  FlagValues startFrom(const Unit &unit, ParseOptions &options, Inputs &found) const;
};

class SharedHeaders {
public:
  /// How much to precompile for a unit when no other unit shares it, for the sake of later runs.
  enum class Eagerness { Nothing, ForcedIncludes, AllLeadingHeaders };

  SharedHeaders(Store store, FileStates &files, IncludeScanner &scanner, ParseOptions options);
  ~SharedHeaders();

  /// Lets the units whose flags few others have share a tree. It comes before the other calls.
  void pool(llvm::ArrayRef<const Unit *> units, const FlagValues &significant);
  /// Chooses the system headers to hoist. Without this, before any `add`, none are.
  void hoistFor(llvm::ArrayRef<const Unit *> units);
  /// A second choice, for units that have refused the first: all but the names in their way.
  void hoistAround(const std::map<const Unit *, Strings> &obstacles);
  void add(const Unit &unit, Eagerness eagerness);
  /// Returns how many headers it precompiled.
  size_t build(unsigned parallelism, llvm::function_ref<void(size_t, size_t)> showProgress);
  /// Null when the unit must be parsed from its start.
  const PrecompiledHeader *headerFor(const Unit &unit) const;
  /// The unit does not parse after the hoisted headers, so later runs need not try that.
  void noteRefusal(const Unit &unit) const;

private:
  struct Node;
  struct Step {
    Node *node;
    LeadingHeader header;
  };

  Node &nodeAt(std::unique_ptr<Node> &slot, Node *parent, const Unit &unit,
               const std::string &text);
  const Unit &pooled(const Unit &unit) const;
  Node &rootOf(const Unit &unit);
  Node &hoistingNode(const Strings &names, llvm::ArrayRef<const Unit *> units);
  void hoistForGroup(llvm::ArrayRef<const Unit *> units);
  unsigned choose(Node &node, std::vector<Node *> &chosen);
  std::string precompileNode(const Node &node) const;

  Store store;
  FileStates &files;
  IncludeScanner &scanner;
  ParseOptions options;
  std::map<Strings, Unit> pools; ///< By a member's flags, a unit with those of its pool.
  std::map<Strings, std::unique_ptr<Node>> rootsByFlags;
  std::map<const Unit *, std::vector<Step>> paths;
};

} // namespace streamtidy::driver
