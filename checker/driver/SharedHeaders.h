// Parses once the headers that several units start with.
//
// Units with equal flags form a tree by their leading headers. A node that enough parses would pass
// through is precompiled, on top of the nearest such node above it, and each unit starts from the
// deepest one on its path. Precompiled headers are kept between runs and checked by content.

#pragma once

#include "driver/Includes.h"
#include "driver/Parse.h"
#include "driver/Store.h"

#include <memory>

namespace streamtidy::driver {

struct PrecompiledHeader {
  std::string path;
  std::string chain;  ///< Packed inputs: this file and the ones that it builds on.
  std::string inputs; ///< Packed inputs: the sources.
  Strings testedMacros;
};

class SharedHeaders {
public:
  /// How much to precompile for a unit when no other unit shares it, for the sake of later runs.
  enum class Eagerness { Nothing, ForcedIncludes, AllLeadingHeaders };

  SharedHeaders(Store store, FileStates &files, ParseOptions options);
  ~SharedHeaders();

  void add(const Unit &unit, Eagerness eagerness);
  /// Returns how many headers it precompiled.
  size_t build(unsigned parallelism, llvm::function_ref<void(size_t, size_t)> showProgress);
  /// Null when the unit must be parsed from its start.
  const PrecompiledHeader *headerFor(const Unit &unit) const;

private:
  struct Node;
  struct Path {
    std::vector<LeadingHeader> headers;
    std::vector<Node *> nodes; ///< The root, then one for each header.
  };

  Node &nodeAt(std::unique_ptr<Node> &slot, Node *parent, const Unit &unit,
               const LeadingHeader &header);
  unsigned choose(Node &node, std::vector<Node *> &chosen);
  std::string precompileNode(const Node &node) const;

  Store store;
  FileStates &files;
  ParseOptions options;
  IncludeScanner scanner;
  std::map<Strings, std::unique_ptr<Node>> rootsByFlags;
  std::map<const Unit *, Path> paths;
};

} // namespace streamtidy::driver
