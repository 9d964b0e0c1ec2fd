// The source text behind findings: its lines, its NOLINT comments and its printed snippets.

#pragma once

#include "checks/Finding.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <optional>

namespace clang {
class FixItHint;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace streamtidy::report {

enum class Severity { Note, Remark, Warning, Error };

class Sources {
public:
  /// Reads from disk.
  Sources();
  /// Reads what a parser saw, which in an editor is not what is on disk.
  explicit Sources(clang::SourceManager &manager);
  ~Sources();

  std::optional<llvm::StringRef> text(llvm::StringRef file);
  /// Without its line ending; empty when the file cannot be read.
  llvm::StringRef lineAt(const SourcePosition &position);
  clang::SourceLocation locate(llvm::StringRef file, uint32_t offset);
  std::vector<clang::FixItHint> hintsFor(const std::vector<Edit> &fix);

  /// Whether a NOLINT comment covers the finding or another of its operations.
  bool isSuppressed(const Finding &finding);
  /// The unmatched NOLINTBEGIN and NOLINTEND comments that `isSuppressed` has met.
  std::vector<Note> takeNolintErrors();

  /// Prints one diagnostic as Clang does, with its line and a caret.
  void print(llvm::raw_ostream &os, const SourcePosition &position, Severity severity,
             llvm::StringRef message, const std::vector<Edit> &fix = {});

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace streamtidy::report
