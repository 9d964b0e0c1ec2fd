// Goes by tokens, since the source comes without the headers and options that a parse needs. A
// pointer is read, unless the body visibly assigns through it.

#include "python/KernelSource.h"

#include <llvm/ADT/StringExtras.h>

namespace streamtidy::engine::python {
namespace {

using Tokens = llvm::ArrayRef<llvm::StringRef>;

std::vector<llvm::StringRef> tokenize(llvm::StringRef source) {
  std::vector<llvm::StringRef> tokens;
  while (!(source = source.ltrim()).empty()) {
    llvm::StringRef token = source.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (source.starts_with("//") || source.starts_with("/*")) {
      source = source.split(source[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    if (token.empty())
      token = source.take_front(source.substr(1).starts_with("=") || source.starts_with("++") ||
                                        source.starts_with("--")
                                    ? 2
                                    : 1);
    tokens.push_back(token);
    source = source.drop_front(token.size());
  }
  return tokens;
}

/// `tokens` starts with an opening bracket. Gives how many there are up to and with its match.
size_t bracketed(Tokens tokens) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens)) {
    depth += llvm::StringRef("([{").contains(token) - llvm::StringRef(")]}").contains(token);
    if (depth == 0)
      return index + 1;
  }
  return tokens.size();
}

Mode modeOf(llvm::StringRef pointer, Tokens body) {
  Mode mode = Mode::None;
  for (size_t index = 1; index < body.size(); ++index) {
    if (body[index] != pointer)
      continue;
    Tokens rest = body.drop_front(index + 1);
    const bool isElement = body[index - 1] == "*" || (!rest.empty() && rest.front() == "[");
    while (!rest.empty() && (rest.front() == "[" || rest.front() == "."))
      rest =
          rest.drop_front(rest.front() == "[" ? bracketed(rest) : std::min<size_t>(2, rest.size()));
    const bool assigns =
        !rest.empty() &&
        llvm::is_contained({"=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "++", "--"},
                           rest.front());
    if (isElement && assigns)
      return Mode::Write;
    const bool isAtomic =
        llvm::any_of(body.take_front(index).take_back(3),
                     [](llvm::StringRef token) { return token.starts_with("atomic"); });
    mode = isAtomic || mode == Mode::Atomic ? Mode::Atomic : Mode::Read;
  }
  return mode;
}

} // namespace

std::vector<std::pair<llvm::StringRef, Mode>> describeKernel(llvm::StringRef source,
                                                             llvm::StringRef name) {
  const std::vector<llvm::StringRef> all = tokenize(source);
  name = name.split('<').first;
  for (Tokens rest = all; rest.size() > 2; rest = rest.drop_front()) {
    if (rest[0] != name || rest[1] != "(")
      continue;
    Tokens list = rest.slice(1, bracketed(rest.drop_front()));
    const Tokens after = rest.drop_front(1 + list.size());
    if (after.empty() || after.front() != "{")
      continue;
    std::vector<std::pair<llvm::StringRef, Mode>> parameters;
    for (list = list.drop_front().drop_back(); !list.empty();
         list = list.drop_front(!list.empty())) {
      const Tokens declaration =
          list.take_until([](llvm::StringRef token) { return token == ","; });
      list = list.drop_front(declaration.size());
      const Tokens named =
          declaration.take_until([](llvm::StringRef token) { return token == "["; });
      const bool isPointer =
          !named.empty() && (llvm::is_contained(named, "*") || named.size() < declaration.size());
      parameters.emplace_back(
          "", isPointer ? modeOf(named.back(), after.take_front(bracketed(after))) : Mode::None);
    }
    return parameters;
  }
  return {};
}

} // namespace streamtidy::engine::python
