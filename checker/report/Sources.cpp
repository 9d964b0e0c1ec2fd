// The source text behind findings. Clang prints the snippets and clang-tidy reads the NOLINT
// comments, so both behave exactly as users know them.

#include "report/Sources.h"

#include "compat/Llvm.h"

#include <clang-tidy/NoLintDirectiveHandler.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Tooling/Core/Diagnostic.h>

namespace streamtidy::report {
namespace {

/// A source manager with no parser behind it.
struct DiskSources {
  compat::IgnoredDiagnostics diagnostics;
  clang::FileManager files{clang::FileSystemOptions()};
  clang::SourceManager manager{diagnostics.engine, files};
};

clang::DiagnosticsEngine::Level levelOf(Severity severity) {
  if (severity == Severity::Note)
    return clang::DiagnosticsEngine::Note;
  if (severity == Severity::Remark)
    return clang::DiagnosticsEngine::Remark;
  return severity == Severity::Warning ? clang::DiagnosticsEngine::Warning
                                       : clang::DiagnosticsEngine::Error;
}

} // namespace

struct Sources::State {
  std::unique_ptr<DiskSources> disk;
  clang::SourceManager *manager = nullptr;
  llvm::StringMap<clang::FileID> ids;
  clang::tidy::NoLintDirectiveHandler nolint;
  llvm::SmallVector<clang::tooling::Diagnostic, 0> nolintErrors;

  clang::FileID idOf(llvm::StringRef file) {
    auto [entry, isNew] = ids.try_emplace(file);
    if (isNew)
      if (auto found = manager->getFileManager().getOptionalFileRef(file))
        entry->second = manager->getOrCreateFileID(*found, clang::SrcMgr::C_User);
    return entry->second;
  }
};

Sources::Sources() : state(std::make_unique<State>()) {
  state->disk = std::make_unique<DiskSources>();
  state->manager = &state->disk->manager;
}

Sources::Sources(clang::SourceManager &manager) : state(std::make_unique<State>()) {
  state->manager = &manager;
}

Sources::~Sources() = default;

std::optional<llvm::StringRef> Sources::text(llvm::StringRef file) {
  clang::FileID id = state->idOf(file);
  return id.isValid() ? state->manager->getBufferDataOrNone(id) : std::nullopt;
}

llvm::StringRef Sources::lineAt(const SourcePosition &position) {
  llvm::StringRef all = text(position.file).value_or("");
  size_t begin = all.take_front(position.offset).rfind('\n') + 1;
  return all.substr(begin).take_until([](char c) { return c == '\n' || c == '\r'; });
}

clang::SourceLocation Sources::locate(llvm::StringRef file, uint32_t offset) {
  std::optional<llvm::StringRef> all = text(file);
  if (!all || offset > all->size())
    return {};
  return state->manager->getComposedLoc(state->idOf(file), offset);
}

std::vector<clang::FixItHint> Sources::hintsFor(const std::vector<Edit> &fix) {
  std::vector<clang::FixItHint> hints;
  for (const Edit &edit : fix) {
    clang::SourceLocation end = locate(edit.file, edit.offset + edit.length);
    if (end.isInvalid())
      return {};
    hints.push_back(clang::FixItHint::CreateReplacement(
        clang::CharSourceRange::getCharRange(locate(edit.file, edit.offset), end),
        edit.replacement));
  }
  return hints;
}

bool Sources::isSuppressed(const Finding &finding) {
  auto isSuppressedAt = [&](const SourcePosition &position) {
    clang::SourceLocation location = locate(position.file, position.offset);
    return location.isValid() &&
           compat::withDiagnosticAt(*state->manager, location, [&](const auto &diagnostic) {
             return state->nolint.shouldSuppress(clang::DiagnosticsEngine::Warning, diagnostic,
                                                 finding.check, state->nolintErrors,
                                                 /*AllowIO=*/true,
                                                 /*EnableNoLintBlocks=*/true);
           });
  };
  return isSuppressedAt(finding.position) || llvm::any_of(finding.notes, [&](const Note &note) {
           return note.isOperation && isSuppressedAt(note.position);
         });
}

std::vector<Note> Sources::takeNolintErrors() {
  std::vector<Note> notes;
  for (const clang::tooling::Diagnostic &error : std::exchange(state->nolintErrors, {})) {
    const clang::tooling::DiagnosticMessage &message = error.Message;
    clang::FileID id = state->idOf(message.FilePath);
    notes.push_back({{message.FilePath, state->manager->getLineNumber(id, message.FileOffset),
                      state->manager->getColumnNumber(id, message.FileOffset), message.FileOffset},
                     message.Message});
  }
  return notes;
}

void Sources::print(llvm::raw_ostream &os, const SourcePosition &position, Severity severity,
                    llvm::StringRef message, const std::vector<Edit> &fix) {
  clang::LangOptions language;
  compat::DiagnosticOptions options;
  options->ShowColors = os.colors_enabled();
  options->ShowPresumedLoc = false;
  clang::SourceLocation location = locate(position.file, position.offset);
  if (location.isInvalid() && !position.file.empty())
    os << position.file << ':' << position.line << ':' << position.column << ": ";
  clang::TextDiagnostic(os, language, options.get())
      .emitDiagnostic(location.isValid() ? clang::FullSourceLoc(location, *state->manager)
                                         : clang::FullSourceLoc(),
                      levelOf(severity), message, {}, hintsFor(fix));
}

} // namespace streamtidy::report
