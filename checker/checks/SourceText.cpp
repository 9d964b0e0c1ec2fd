// No parsing happens here: callers give up on any text that is not of the simplest form.

#include "checks/SourceText.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/Twine.h>

namespace streamtidy {
namespace {

size_t startOfLine(llvm::StringRef text, size_t offset) {
  return text.take_front(offset).rfind('\n') + 1; // npos + 1 is 0.
}

llvm::StringRef afterLiteral(llvm::StringRef code) {
  size_t end = 1;
  while (end < code.size() && code[end] != code.front() && code[end] != '\n')
    end += code[end] == '\\' ? 2 : 1;
  return code.substr(end + 1);
}

} // namespace

llvm::StringRef SourceText::file(ir::FileId id) const {
  if (id == ir::None || module.files[id].isSystem || !options.readSource)
    return "";
  return options.readSource(module.files[id].path).value_or("");
}

llvm::StringRef SourceText::text(ir::Range range) const {
  return file(range.file).slice(range.begin, range.end);
}

llvm::StringRef SourceText::codeOfLine(ir::Location location) const {
  const llvm::StringRef all = file(location.file);
  return all.substr(startOfLine(all, location.offset)).split('\n').first.split("//").first;
}

llvm::StringRef SourceText::returnedAt(ir::Location location) const {
  llvm::StringRef rest = file(location.file).substr(location.offset);
  if (!rest.consume_front("return") || rest.empty() || isIdentifierCharacter(rest.front()))
    return "";
  return rest.split(';').first.trim();
}

std::optional<llvm::StringRef> SourceText::indentationAt(ir::FileId id, uint32_t offset) const {
  const llvm::StringRef all = file(id);
  const llvm::StringRef before = all.slice(startOfLine(all, offset), offset);
  if (offset >= all.size() || !before.trim(" \t").empty())
    return std::nullopt;
  return before;
}

Edit SourceText::replace(ir::Range range, const llvm::Twine &replacement) const {
  return {module.files[range.file].path, range.begin, range.end - range.begin, replacement.str()};
}

bool isIdentifierCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

bool isAccessPath(llvm::StringRef text) {
  do {
    const llvm::StringRef name = text.take_while(isIdentifierCharacter);
    if (name.empty() || llvm::isDigit(name.front()))
      return false;
    text = text.drop_front(name.size());
  } while (text.consume_front(".") || text.consume_front("->"));
  return text.empty();
}

llvm::SmallVector<llvm::StringRef> identifiersIn(llvm::StringRef code) {
  llvm::SmallVector<llvm::StringRef> names;
  while (!code.empty()) {
    const llvm::StringRef word = code.take_while(isIdentifierCharacter);
    if (!word.empty() && !llvm::isDigit(word.front()))
      names.push_back(word);
    if (code.starts_with("//"))
      code = code.split('\n').second;
    else if (code.starts_with("/*"))
      code = code.split("*/").second;
    else if (code.front() == '"' || code.front() == '\'')
      code = afterLiteral(code);
    else
      code = code.drop_front(std::max<size_t>(1, word.size()));
  }
  return names;
}

} // namespace streamtidy
