// A file that can no longer be read still gets its notes, at their line numbers.

#include "report/html/Excerpts.h"

#include "report/Report.h"
#include "report/html/Markup.h"

#include <llvm/ADT/MapVector.h>

namespace streamtidy::report {
namespace {

constexpr uint32_t LinesAround = 2;
/// Generated code may have a megabyte in one line.
constexpr size_t LongestLine = 400;

struct Line {
  llvm::StringRef text;
  uint32_t column = 0; ///< Of its first note.
  bool hasWarning = false;
  bool hasOperation = false;
  std::vector<std::string> notes;
};

using Lines = std::map<uint32_t, Line>;

Line &addLines(Lines &lines, const SourcePosition &position, Sources &sources) {
  const llvm::StringRef all = sources.text(position.file).value_or("");
  size_t begin = all.take_front(position.offset).rfind('\n') + 1;
  uint32_t number = position.line;
  for (; begin > 0 && number > 1 && number + LinesAround > position.line; --number)
    begin = all.take_front(begin - 1).rfind('\n') + 1;
  for (llvm::StringRef rest = all.substr(begin);
       !rest.empty() && number <= position.line + LinesAround; ++number) {
    std::tie(lines[number].text, rest) = rest.split('\n');
    lines[number].text.consume_back("\r");
  }
  Line &line = lines[position.line];
  if (line.column == 0)
    line.column = position.column;
  return line;
}

std::string shortened(const Line &line) {
  if (line.text.size() <= LongestLine)
    return escaped(line.text);
  const size_t begin = line.column > LongestLine / 2 ? line.column - LongestLine / 8 : 0;
  return (begin > 0 ? "&hellip;" : "") + escaped(line.text.substr(begin, LongestLine)) + "&hellip;";
}

void writeLines(const Lines &lines, llvm::raw_ostream &os) {
  uint32_t next = lines.begin()->first;
  for (const auto &[number, line] : lines) {
    if (std::exchange(next, number + 1) != number)
      os << "<tr class=\"gap\"><th>&vellip;<td>\n";
    os << (line.hasWarning     ? "<tr class=\"main\">"
           : line.hasOperation ? "<tr class=\"operation\">"
                               : "<tr>")
       << "<th>" << number << "<td><code>" << shortened(line) << "</code>";
    for (const std::string &note : line.notes)
      os << "<p class=\"note\">" << escaped(note) << "</p>";
    os << '\n';
  }
}

} // namespace

void writeExcerpts(const Finding &finding, const std::string &root, Sources &sources,
                   llvm::raw_ostream &os) {
  llvm::MapVector<std::string, Lines, std::map<std::string, unsigned>> files;
  addLines(files[finding.position.file], finding.position, sources).hasWarning = true;
  for (const Note &note : finding.shownNotes()) {
    const SourcePosition &position = note.position.file.empty() ? finding.position : note.position;
    Line &line = addLines(files[position.file], position, sources);
    line.hasOperation |= note.isOperation;
    line.notes.push_back(note.message);
  }
  os << "<div class=\"source\">\n";
  for (const auto &[file, lines] : files) {
    os << "<table><caption>" << escaped(relativePath(file, root)) << "</caption>\n";
    writeLines(lines, os);
    os << "</table>\n";
  }
  os << "</div>\n";
}

} // namespace streamtidy::report
