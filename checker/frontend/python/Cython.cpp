// Works on logical lines. What it does not know stays, and makes its function a broken one.

#include "frontend/python/Cython.h"

#include "frontend/python/Outline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace streamtidy::frontend::python {
namespace {

using llvm::StringRef;
constexpr size_t Nowhere = StringRef::npos;

int nesting(char c) { return StringRef("([{").contains(c) - StringRef(")]}").contains(c); }

class Eraser {
public:
  explicit Eraser(std::string &source) : source(source), masked(maskText(source)), code(masked) {}

  void run() {
    for (size_t begin = 0; begin < code.size();) {
      const size_t end = findOutsideBrackets("\n", begin, code.size());
      if (const size_t start = code.find_first_not_of(" \t\r", begin); start < end)
        eraseInLine(start - begin, start, end);
      begin = end + 1;
    }
  }

private:
  /// Gives `end` if there is none.
  size_t findOutsideBrackets(StringRef wanted, size_t begin, size_t end) const {
    for (int depth = 0; begin < end; depth += nesting(code[begin++])) {
      if (code[begin] == '\\')
        begin += code.substr(begin + 1).starts_with("\r") ? 2 : 1;
      else if (depth <= 0 && wanted.contains(code[begin]))
        return begin;
      if (begin >= end)
        break;
    }
    return end;
  }

  void replace(size_t begin, size_t end, StringRef text = "") {
    for (size_t at = begin; at < end; ++at)
      if (source[at] != '\n')
        source[at] = at - begin < text.size() ? text[at - begin] : ' ';
  }

  StringRef lastName(size_t begin, size_t end) const {
    const StringRef text = code.slice(begin, end).rtrim();
    return text.take_back(llvm::find_if_not(llvm::reverse(text), isNamePart) - text.rbegin());
  }

  size_t placeOf(StringRef part) const { return part.data() - code.data(); }

  void eraseInLine(size_t indent, size_t begin, size_t end) {
    if (erasedBlock && indent > *erasedBlock)
      return replace(begin, end);
    erasedBlock.reset();
    if (declarationBlock && indent <= *declarationBlock)
      declarationBlock.reset();
    const StringRef line = code.slice(begin, end).rtrim();
    const StringRef keyword = line.take_while(isNamePart);
    const StringRef second = line.drop_front(keyword.size()).ltrim().take_while(isNamePart);
    const bool isC = keyword == "cdef" || keyword == "cpdef";
    eraseCasts(begin, end);
    if (const size_t word = line.find("cimport "); word != Nowhere) {
      replace(begin + word, begin + word + StringRef("cimport").size(), "import");
    } else if (isC && second.empty() && line.ends_with(":")) {
      declarationBlock = indent;
      replace(begin, end, "if 1:");
    } else if (isC && second == "class") {
      replace(begin, placeOf(second) + second.size(), "class");
    } else if (keyword == "ctypedef" || keyword == "include" || keyword == "DEF" ||
               (isC && llvm::is_contained(
                           {"extern", "struct", "enum", "union", "cppclass", "packed"}, second))) {
      erasedBlock = indent;
      replace(begin, end, "pass");
    } else if (keyword == "def" || (isC && line.ends_with(":"))) {
      eraseInSignature(begin, end);
    } else if (isC || declarationBlock) {
      const size_t equals = findOutsideBrackets("=", begin, end);
      const StringRef name = lastName(begin, equals);
      if (equals == end || name.empty())
        replace(begin, end, "pass");
      else
        replace(begin, equals, name);
    }
  }

  /// `cdef inline int f(int a, char *b=NULL) except -1 nogil:`
  void eraseInSignature(size_t begin, size_t end) {
    size_t open = findOutsideBrackets("(", begin, end);
    // A tuple may be the result's type.
    if (open < end && lastName(begin, open).ends_with("def") && code[begin] == 'c')
      open = findOutsideBrackets("(", findOutsideBrackets(")", open + 1, end) + 1, end);
    if (open >= end)
      return;
    const size_t close = findOutsideBrackets(")", open + 1, end);
    replace(begin, placeOf(lastName(begin, open)), "def");
    for (size_t at = open + 1; at < close;) {
      const size_t next = findOutsideBrackets(",", at, close);
      size_t nameEnd = findOutsideBrackets("=:", at, next);
      for (const StringRef suffix : {" not None", " or None"})
        if (const size_t found = code.slice(at, nameEnd).find(suffix); found != Nowhere)
          replace(at + found, std::exchange(nameEnd, at + found));
      if (!code.slice(at, nameEnd).ltrim().starts_with("*"))
        replace(at, placeOf(lastName(at, nameEnd)));
      at = next + 1;
    }
    if (close < end)
      replace(close + 1, findOutsideBrackets(":", close + 1, end));
  }

  /// `<void *>p` and `&x`, where no operand comes before them.
  void eraseCasts(size_t begin, size_t end) {
    for (size_t at = code.find_first_of("<&", begin); at < end;
         at = code.find_first_of("<&", at + 1)) {
      const StringRef before = StringRef(source).slice(begin, at).rtrim();
      if (!before.empty() && !StringRef("([{,=:+-*/").contains(before.back()) &&
          !llvm::is_contained({"return", "if", "in", "not", "else", "and", "or"},
                              lastName(begin, at)))
        continue;
      if (const size_t last = code[at] == '&' ? at : code.find('>', at); last < end)
        replace(at, last + 1);
    }
  }

  std::string &source;
  const std::string masked;
  const StringRef code;
  std::optional<size_t> erasedBlock;      ///< The indentation of `cdef extern from ...:`.
  std::optional<size_t> declarationBlock; ///< That of `cdef:`.
};

} // namespace

void eraseCythonSyntax(std::string &source) { Eraser(source).run(); }

} // namespace streamtidy::frontend::python
