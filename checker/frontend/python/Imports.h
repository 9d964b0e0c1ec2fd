// Finds what a name refers to across the files of a project, without running any of them.

#pragma once

#include "frontend/python/Frontend.h"
#include "frontend/python/Scopes.h"

#include <map>
#include <memory>

namespace streamtidy::frontend::python {

/// What a dotted name stands for. With none of the last three, it is out of view.
struct Symbol {
  std::string name;
  std::string modulePath; ///< Of a module of the project, without `.py` or `/__init__.py`.
  Scope *definition = nullptr;
  SourceFile *variableOf = nullptr; ///< Then `name` is the variable's.
};

class Imports {
public:
  explicit Imports(const Environment &environment) : environment(environment) {}

  SourceFile &add(const std::string &path, std::string source, llvm::ArrayRef<Span> spans = {});
  /// A name at the top of a file; a builtin if nothing binds it.
  Symbol global(SourceFile &file, llvm::StringRef name, unsigned depth = 0);
  Symbol imported(const SourceFile &file, llvm::StringRef dotted, unsigned depth = 0);
  /// `owner` is a module, or out of view.
  Symbol member(const Symbol &owner, llvm::StringRef name, unsigned depth = 0);

private:
  bool isModule(const std::string &path) const;
  /// Null if the module's text shows that it has nothing of interest under that name.
  SourceFile *load(const std::string &modulePath, llvm::StringRef wanted);

  struct Candidate {
    std::string path;
    std::string source;
    std::optional<Outline> outline;
    llvm::StringMap<bool> isOfInterest; ///< By name.
  };

  const Environment &environment;
  std::map<std::string, Candidate> candidates;              ///< By module path.
  std::map<std::string, std::unique_ptr<SourceFile>> files; ///< By path.
  llvm::StringSet<> moduleNames;
  size_t importedBytes = 0;
};

} // namespace streamtidy::frontend::python
