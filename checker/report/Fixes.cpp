// Chooses, combines and exports the edits that findings carry.

#include "report/Fixes.h"

#include <clang/Tooling/DiagnosticsYaml.h>

namespace streamtidy::report {
namespace {

void matchLineEndings(std::vector<Edit> &fix, Sources &sources) {
  for (Edit &edit : fix) {
    if (sources.text(edit.file).value_or("").detectEOL() != "\r\n")
      continue;
    std::string converted;
    for (char c : edit.replacement) {
      if (c == '\n' && !converted.ends_with('\r'))
        converted += '\r';
      converted += c;
    }
    edit.replacement = std::move(converted);
  }
}

/// Two edits that start at one place conflict even when both insert, since their order is unknown.
bool conflict(const Edit &a, const Edit &b) {
  return a.file == b.file && (a.offset == b.offset ||
                              (a.offset < b.offset + b.length && b.offset < a.offset + a.length));
}

clang::tooling::DiagnosticMessage toMessage(const SourcePosition &position, llvm::StringRef text,
                                            const std::vector<Edit> &fix) {
  clang::tooling::DiagnosticMessage message(text);
  message.FilePath = position.file;
  message.FileOffset = position.offset;
  for (const Edit &edit : fix)
    if (llvm::errorToBool(
            message.Fix[edit.file].add({edit.file, edit.offset, edit.length, edit.replacement}))) {
      message.Fix.clear();
      break;
    }
  return message;
}

} // namespace

void matchLineEndings(Finding &finding, Sources &sources) {
  matchLineEndings(finding.fix, sources);
  for (Note &note : finding.notes)
    matchLineEndings(note.fix, sources);
}

const std::vector<Edit> *chooseFix(const Finding &finding, bool fromNotes) {
  if (!finding.fix.empty())
    return &finding.fix;
  auto hasFix = [](const Note &note) { return !note.fix.empty(); };
  if (!fromNotes || llvm::count_if(finding.notes, hasFix) != 1)
    return nullptr;
  return &llvm::find_if(finding.notes, hasFix)->fix;
}

bool FixSet::add(const std::vector<Edit> &fix) {
  std::vector<Edit> added;
  for (const Edit &edit : fix) {
    if (llvm::is_contained(edits, edit))
      continue;
    if (sources.locate(edit.file, edit.offset + edit.length).isInvalid() ||
        llvm::any_of(edits, [&](const Edit &other) { return conflict(edit, other); }))
      return false;
    added.push_back(edit);
  }
  llvm::append_range(edits, added);
  return true;
}

std::map<std::string, std::string> FixSet::editedFiles() const {
  std::vector<Edit> ordered = edits;
  llvm::stable_sort(ordered, [](const Edit &a, const Edit &b) {
    return std::tie(a.offset, a.length) < std::tie(b.offset, b.length);
  });
  std::map<std::string, std::string> files;
  for (const Edit &edit : llvm::reverse(ordered)) {
    std::string &text = files.try_emplace(edit.file, *sources.text(edit.file)).first->second;
    text.replace(edit.offset, edit.length, edit.replacement);
  }
  return files;
}

std::string exportFixes(const Report &report, const std::string &mainFile) {
  using clang::tooling::Diagnostic;
  clang::tooling::TranslationUnitDiagnostics unit{mainFile, {}};
  for (const auto &[finding, isError] : report.results) {
    Diagnostic &diagnostic = unit.Diagnostics.emplace_back(
        finding.check, isError ? Diagnostic::Error : Diagnostic::Warning, report.root);
    diagnostic.Message = toMessage(finding.position, finding.message, finding.fix);
    for (const Note &note : finding.notes)
      diagnostic.Notes.push_back(toMessage(note.position, note.message, note.fix));
  }
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::yaml::Output yaml(os);
  yaml << unit;
  return text;
}

} // namespace streamtidy::report
