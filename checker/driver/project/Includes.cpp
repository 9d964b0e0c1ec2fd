// Follows `#include` lines without running the preprocessor.

#include "driver/project/Includes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

using Include = IncludeScanner::Include;

llvm::StringRef skipComments(llvm::StringRef text) {
  for (text = text.ltrim();; text = text.ltrim()) {
    if (text.starts_with("//"))
      text = text.split('\n').second;
    else if (text.consume_front("/*"))
      text = text.split("*/").second;
    else
      return text;
  }
}

llvm::StringRef takeWord(llvm::StringRef &text) {
  text = text.ltrim(" \t");
  llvm::StringRef word = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  text = text.drop_front(word.size());
  return word;
}

/// Consumes `#NAME WORD`, if that comes next, and returns the word.
std::optional<llvm::StringRef> takeDirective(llvm::StringRef &text, llvm::StringRef name) {
  llvm::StringRef rest = skipComments(text);
  if (!rest.consume_front("#") || takeWord(rest) != name)
    return std::nullopt;
  text = rest;
  return takeWord(text);
}

std::optional<Include> takeInclude(llvm::StringRef &text) {
  llvm::StringRef rest = text;
  if (takeDirective(rest, "include") != "")
    return std::nullopt;
  bool isQuoted = rest.consume_front("\"");
  if (!isQuoted && !rest.consume_front("<"))
    return std::nullopt;
  auto [name, after] = rest.split(isQuoted ? '"' : '>');
  if (name.contains('\n'))
    return std::nullopt;
  text = after;
  return Include{name.str(), isQuoted};
}

/// Whether the conditional that is open at the start of `text` runs to its end.
bool isOneConditional(llvm::StringRef text) {
  for (int depth = 1; !text.empty();) {
    llvm::StringRef line;
    std::tie(line, text) = text.split('\n');
    line = line.ltrim();
    llvm::StringRef name = line.consume_front("#") ? takeWord(line) : "";
    if (depth == 1 && name.starts_with("el"))
      return false;
    depth += name.starts_with("if") - (name == "endif");
    if (depth == 0)
      return skipComments(text).empty();
  }
  return false;
}

void takeGuard(llvm::StringRef &text, IncludeScanner::File &file) {
  for (llvm::StringRef rest = text;; text = rest) {
    if (auto pragma = takeDirective(rest, "pragma")) {
      if (*pragma != "once")
        return;
    } else if (auto guard = takeDirective(rest, "ifndef")) {
      if (!file.guard.empty() || takeDirective(rest, "define") != guard || !isOneConditional(rest))
        return;
      file.guard = guard->str();
      rest = rest.ltrim(" \t");
      rest.consume_front("1");
    } else {
      return;
    }
    file.isGuarded = true;
  }
}

} // namespace

struct IncludeScanner::Walk {
  explicit Walk(const Unit &unit)
      : quotedFolders(flagValues(unit, "-iquote")), folders(flagValues(unit, "-I")) {
    // Clang searches a folder that is given both ways as a system folder.
    Strings system = flagValues(unit, "-isystem");
    llvm::erase_if(folders, [&](const std::string &folder) {
      return folder.starts_with("/usr/include") ||
             llvm::any_of(system, [&](const std::string &other) {
               return llvm::sys::fs::equivalent(folder, other);
             });
    });
  }

  Strings quotedFolders;
  Strings folders;
  llvm::StringSet<> seen;
  Strings openFiles;
  Strings openGuards;
  std::vector<LeadingHeader> headers;
  Strings reached;
  Strings systemNames;
};

IncludeScanner::File IncludeScanner::scan(llvm::StringRef text) {
  File file;
  text.consume_front("\xEF\xBB\xBF");
  takeGuard(text, file);
  // Such a header must be found through the search path, not by its full name.
  file.hasHiddenIncludes = text.contains("include_next");
  file.isGuarded &= !file.hasHiddenIncludes;
  file.mentionsExports = text.contains("_EXPORTS");
  while (auto include = takeInclude(text))
    file.includes.push_back(*include);
  file.leadingCount = file.includes.size();
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (auto include = takeInclude(line))
      file.includes.push_back(*include);
    else if (takeDirective(line, "include"))
      file.hasHiddenIncludes = true;
  return file;
}

const IncludeScanner::File &IncludeScanner::fileAt(const std::string &path) {
  auto [entry, isNew] = files.try_emplace(path);
  if (isNew)
    entry->second = scan(readFile(path).value_or(""));
  return entry->second;
}

std::string IncludeScanner::resolve(const Include &include, llvm::StringRef includer,
                                    const Walk &walk) {
  std::string path;
  auto isIn = [&](llvm::StringRef folder) {
    path = absolutePath(include.name, folder);
    auto [entry, isNew] = existence.try_emplace(path);
    if (isNew)
      entry->second = llvm::sys::fs::is_regular_file(path);
    return entry->second;
  };
  bool isFound = (include.isQuoted && (isIn(llvm::sys::path::parent_path(includer)) ||
                                       llvm::any_of(walk.quotedFolders, isIn))) ||
                 llvm::any_of(walk.folders, isIn);
  return isFound ? path : "";
}

const Strings &IncludeScanner::resolveAll(const std::string &path, const Walk &walk) {
  auto [entry, isNew] = resolutions[{walk.quotedFolders, walk.folders}].try_emplace(path);
  if (isNew)
    for (const Include &include : fileAt(path).includes)
      entry->second.push_back(resolve(include, path, walk));
  return entry->second;
}

/// Stops at a header that cannot be included twice. A guarded header around it can, so the list
/// goes on with that one.
void IncludeScanner::addLeading(const std::string &path, Walk &walk) {
  const File &file = fileAt(path);
  walk.openFiles.push_back(path);
  walk.openGuards.push_back(file.guard);
  for (const auto &[include, header] : llvm::zip(
           llvm::ArrayRef(file.includes).take_front(file.leadingCount), resolveAll(path, walk))) {
    std::string directive =
        header.empty() ? "#include <" + include.name + ">\n" : "#include \"" + header + "\"\n";
    // A copy of a header has the guard of its original, and is skipped like it.
    std::string guard = header.empty() ? "" : fileAt(header).guard;
    const bool isNew = walk.seen.insert(guard.empty() ? directive : guard).second;
    if (isNew && !header.empty())
      addLeading(header, walk);
    if (!header.empty() && !fileAt(header).isGuarded)
      break;
    if (isNew)
      walk.headers.push_back({directive, walk.openFiles, walk.openGuards});
  }
  walk.openFiles.pop_back();
  walk.openGuards.pop_back();
}

std::vector<LeadingHeader> IncludeScanner::leadingHeaders(const Unit &unit) {
  Walk walk(unit);
  addLeading(unit.file, walk);
  return std::move(walk.headers);
}

void IncludeScanner::addReachable(const std::string &path, Walk &walk) {
  for (const auto &[include, header] : llvm::zip(fileAt(path).includes, resolveAll(path, walk))) {
    if (!walk.seen.insert(header.empty() ? include.name : header).second)
      continue;
    if (header.empty()) {
      walk.systemNames.push_back(include.name);
    } else {
      walk.reached.push_back(header);
      addReachable(header, walk);
    }
  }
}

Strings IncludeScanner::reachableHeaders(const Unit &unit) {
  Walk walk(unit);
  addReachable(unit.file, walk);
  return std::move(walk.reached);
}

Strings IncludeScanner::systemHeaders(const Unit &unit) {
  Walk walk(unit);
  addReachable(unit.file, walk);
  return std::move(walk.systemNames);
}

} // namespace streamtidy::driver
