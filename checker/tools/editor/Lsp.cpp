// Positions come from the text that was parsed, which is the editor's and not the disk's.

#include "tools/editor/Lsp.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace streamtidy::editor {
namespace {

enum Severity : uint8_t { Error = 1, Warning = 2 };

std::string uriOfPath(llvm::StringRef path) {
  std::string uri = "file://";
  for (const char byte : path)
    uri += llvm::isAlnum(byte) || llvm::StringRef("/-_.~").contains(byte)
               ? std::string(1, byte)
               : "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  return uri;
}

class Converter {
public:
  Converter(report::Sources &sources, const clang::SourceManager &manager, Encoding encoding)
      : sources(sources), manager(manager), encoding(encoding) {}

  bool isOpen(llvm::StringRef file) const {
    const clang::SourceLocation start = sources.locate(file, 0);
    return start.isValid() && manager.getFileEntryRefForID(manager.getFileID(start)) ==
                                  manager.getFileEntryRefForID(manager.getMainFileID());
  }

  json::Object tokenAt(const SourcePosition &at) const {
    const clang::SourceLocation location = sources.locate(at.file, at.offset);
    return range(at.file, at.offset,
                 location.isValid() ? clang::Lexer::MeasureTokenLength(location, manager, {}) : 0);
  }

  void addFix(llvm::StringRef title, llvm::ArrayRef<Edit> fix, json::Array &fixes) const {
    if (fix.empty() || !llvm::all_of(fix, [&](const Edit &edit) { return isOpen(edit.file); }))
      return;
    json::Array edits;
    for (const Edit &edit : fix)
      edits.push_back(json::Object{{"range", range(edit.file, edit.offset, edit.length)},
                                   {"newText", json::fixUTF8(edit.replacement)}});
    fixes.push_back(json::Object{{"title", json::fixUTF8(title)}, {"edits", std::move(edits)}});
  }

private:
  json::Object position(llvm::StringRef file, uint32_t offset) const {
    const llvm::StringRef before = sources.text(file).value_or("").take_front(offset);
    int64_t column = 0;
    for (const unsigned char byte : before.substr(before.rfind('\n') + 1)) {
      const bool continues = (byte & 0xc0) == 0x80;
      const bool startsPair = byte >= 0xf0 && encoding == Encoding::Utf16;
      column += (encoding == Encoding::Utf8 || !continues) + startsPair;
    }
    return json::Object{{"line", before.count('\n')}, {"character", column}};
  }

  json::Object range(llvm::StringRef file, uint32_t offset, uint32_t length) const {
    return json::Object{{"start", position(file, offset)},
                        {"end", position(file, offset + length)}};
  }

  report::Sources &sources;
  const clang::SourceManager &manager;
  Encoding encoding;
};

} // namespace

std::string pathOfUri(llvm::StringRef uri) {
  std::string path;
  if (!uri.consume_front("file://"))
    return path;
  for (size_t i = 0; i < uri.size(); ++i) {
    if (unsigned byte = 0; uri[i] == '%' && !uri.substr(i + 1, 2).getAsInteger(16, byte)) {
      path += static_cast<char>(byte);
      i += 2;
    } else {
      path += uri[i];
    }
  }
  return path;
}

std::optional<json::Object> toDiagnostic(const Finding &finding, bool isError,
                                         report::Sources &sources,
                                         const clang::SourceManager &manager, Encoding encoding) {
  const Converter converter(sources, manager, encoding);
  std::vector<Note> notes = finding.shownNotes();
  SourcePosition anchor = finding.position;
  if (!converter.isOpen(anchor.file)) {
    const auto inside = llvm::find_if(
        notes, [&](const Note &note) { return converter.isOpen(note.position.file); });
    if (inside == notes.end())
      return std::nullopt;
    anchor = inside->position;
    notes.insert(notes.begin(), {finding.position, "the finding is here"});
  }
  json::Array fixes;
  json::Array related;
  converter.addFix("Fix " + finding.check, finding.fix, fixes);
  for (const Note &note : notes) {
    converter.addFix(note.message, note.fix, fixes);
    json::Object location{{"uri", uriOfPath(note.position.file)},
                          {"range", converter.tokenAt(note.position)}};
    related.push_back(
        json::Object{{"location", std::move(location)}, {"message", json::fixUTF8(note.message)}});
  }
  return json::Object{{"range", converter.tokenAt(anchor)},
                      {"severity", int{isError ? Error : Warning}},
                      {"source", "streamtidy"},
                      {"code", finding.check},
                      {"message", json::fixUTF8(finding.message)},
                      {"relatedInformation", std::move(related)},
                      {"data", std::move(fixes)}};
}

json::Array notAnalysed(llvm::StringRef cause) {
  const json::Value top = json::Object{{"line", 0}, {"character", 0}};
  return json::Array{json::Object{{"range", json::Object{{"start", top}, {"end", top}}},
                                  {"severity", int{Warning}},
                                  {"source", "streamtidy"},
                                  {"code", "stream-not-analysed"},
                                  {"message", json::fixUTF8(cause)}}};
}

} // namespace streamtidy::editor
