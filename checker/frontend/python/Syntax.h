// Python's syntax tree, as tree-sitter's grammar names its parts.

#pragma once

#include "frontend/python/Outline.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <vector>

namespace streamtidy::frontend::python {

struct Node {
  llvm::StringRef kind;
  llvm::StringRef field; ///< Its role in its parent, if the grammar names one.
  llvm::StringRef text;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t offset = 0;
  bool hasError = false;      ///< Here or below.
  std::vector<Node> children; ///< Without comments and punctuation, but with operators.

  bool is(llvm::StringRef wanted) const { return kind == wanted; }
  /// The first child in that role; null if there is none.
  const Node *find(llvm::StringRef role) const;
  /// The same, but an empty node if there is none.
  const Node &operator[](llvm::StringRef role) const;
  const Node &first() const;
  auto all(llvm::StringRef role) const {
    return llvm::make_filter_range(children,
                                   [role](const Node &child) { return child.field == role; });
  }
  /// Visits this node, and the children of each node for which `visit` says so.
  void walk(llvm::function_ref<bool(const Node &)> visit) const;
  bool any(llvm::function_ref<bool(const Node &)> predicate) const;
};

/// The nodes refer to `source`. If there are spans, the rest of it is left out.
Node parseSyntax(llvm::StringRef source, llvm::ArrayRef<Span> spans);

/// The innermost place that does not parse.
const Node &firstError(const Node &node);

/// The name that a parameter declares, with its stars. A bare `*` is one too, and `/` is empty.
llvm::StringRef parameterName(const Node &parameter);

} // namespace streamtidy::frontend::python
