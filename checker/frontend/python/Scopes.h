// A file's modules, classes and functions, and what each name in them is bound to.

#pragma once

#include "frontend/python/Syntax.h"
#include "ir/Module.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace streamtidy::frontend::python {

struct Scope;
struct SourceFile;

struct Binding {
  unsigned stores = 0;
  bool isGlobal = false;
  bool isNonlocal = false;
  Scope *definition = nullptr; ///< The last `def` or `class` of this name.
  std::string imported;        ///< The dotted name, with the leading dots of a relative import.
  const Node *assignment = nullptr; ///< The last one that is directly in the scope's body.
  std::optional<int64_t> offset;    ///< In the frame, once the function is lowered.
};

struct Scope {
  enum class Kind : uint8_t { Module, Class, Function };

  Kind kind;
  const Node &node;
  SourceFile &file;
  Scope *parent = nullptr;
  std::string name; ///< Within its module: `Loader.next`.
  std::vector<const Node *> decorators;
  llvm::StringMap<Binding> bindings;
  llvm::StringSet<> mentions; ///< The identifiers in its own code, attributes' included.
  llvm::StringSet<> captured; ///< Those in the scopes within it.
  std::vector<Scope *> children;
  bool isGenerator = false;
  int64_t lowestOffset = 0; ///< Of the variables that closures share.

  bool isFunction() const { return kind == Kind::Function; }
  llvm::StringRef shortName() const { return node["name"].text; }
  const Node &body() const { return kind == Kind::Module ? node : node["body"]; }
  /// The nearest scope around it of that kind, or null.
  Scope *enclosing(Kind wanted) const;
};

struct SourceFile {
  SourceFile(std::string path, std::string source, llvm::ArrayRef<Span> spans);

  std::string path;
  std::string source;
  Node root;
  std::string moduleName;
  ir::FileId id = ir::None;
  std::deque<Scope> scopes; ///< The module's is the first.
  llvm::DenseMap<const Node *, Scope *> scopeOf;
  std::vector<std::string> starImports;
  llvm::StringSet<> foreignNames;      ///< Those that it imports, and its attributes.
  llvm::StringSet<> changedAttributes; ///< Outside constructors.

  Scope &top() { return scopes.front(); }
  ir::Location locate(const Node &node) const { return {id, node.line, node.column, node.offset}; }
};

} // namespace streamtidy::frontend::python
