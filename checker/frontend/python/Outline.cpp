// A statement at the top of a file starts on a line that has a name or `@` in its first column.

#include "frontend/python/Outline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace streamtidy::frontend::python {

using llvm::StringRef;

void forEachWord(StringRef text, llvm::function_ref<void(StringRef)> visit) {
  for (const char *at = text.begin();
       (at = std::find_if(at, text.end(), isNamePart)) != text.end();) {
    const char *begin = std::exchange(at, std::find_if_not(at, text.end(), isNamePart));
    visit({begin, static_cast<size_t>(at - begin)});
  }
}

std::string maskText(StringRef source) {
  std::string code = source.str();
  for (size_t at = 0; at < code.size();) {
    const char c = code[at];
    size_t end = at + 1;
    if (c == '#') {
      end = std::min(source.find('\n', at), source.size());
      std::fill(code.begin() + at, code.begin() + end, ' ');
    } else if (c == '"' || c == '\'') {
      const std::string quote(source.substr(at).starts_with(std::string(3, c)) ? 3 : 1, c);
      for (end = at + quote.size(); end < source.size() && !source.substr(end).starts_with(quote);)
        end += source[end] == '\\' ? 2 : 1;
      end = std::min(end + quote.size(), source.size());
      std::fill(code.begin() + at, code.begin() + end, '"');
    }
    at = end;
  }
  return code;
}

Outline::Outline(StringRef source) : code(maskText(source)) {
  bool isDecorated = false;
  for (StringRef line : llvm::split(code, '\n')) {
    if (line.empty() || (!isNamePart(line.front()) && line.front() != '@'))
      continue;
    const auto begin = static_cast<size_t>(line.data() - code.data());
    if (!std::exchange(isDecorated, line.front() == '@')) {
      if (!parts.empty())
        parts.back().end = begin;
      parts.push_back({{parts.empty() ? 0 : begin, code.size()}});
    }
    if (line.consume_front("def ") || line.consume_front("class ")) {
      parts.back().name = line.take_while(isNamePart);
      byName[parts.back().name].push_back(parts.size() - 1);
    }
  }
}

std::vector<bool> Outline::reach(std::vector<size_t> open) const {
  std::vector<bool> reached(parts.size());
  while (!open.empty()) {
    const size_t index = open.back();
    open.pop_back();
    if (reached[index])
      continue;
    reached[index] = true;
    forEachWord(codeOf(parts[index]), [&](StringRef word) {
      if (const auto named = byName.find(word); named != byName.end())
        llvm::append_range(open, named->second);
    });
  }
  return reached;
}

bool Outline::leadsTo(StringRef name, llvm::function_ref<bool(StringRef)> test) const {
  if (!byName.contains(name))
    return test(code);
  const std::vector<bool> reached = reach(byName.at(name));
  return llvm::any_of(llvm::seq(parts.size()),
                      [&](size_t index) { return reached[index] && test(codeOf(parts[index])); });
}

std::vector<Span> Outline::neededFor(llvm::function_ref<bool(StringRef)> isWanted) const {
  std::vector<size_t> roots;
  // A function that assigns a global shows that it is no constant.
  for (const auto [index, part] : llvm::enumerate(parts))
    if (part.name.empty() || isWanted(part.name) || codeOf(part).contains(" global "))
      roots.push_back(index);
  const std::vector<bool> reached = reach(std::move(roots));
  std::vector<Span> spans;
  for (const auto [index, part] : llvm::enumerate(parts))
    if (reached[index] && !spans.empty() && spans.back().end == part.begin)
      spans.back().end = part.end;
    else if (reached[index])
      spans.push_back(part);
  return spans;
}

} // namespace streamtidy::frontend::python
