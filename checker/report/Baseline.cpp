// The findings that a project has accepted for now.

#include "report/Baseline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace streamtidy::report {
namespace {

namespace json = llvm::json;

constexpr int64_t Version = 1;

/// The line without its trailing comment, and with single spaces.
std::string codeAt(const SourcePosition &position, Sources &sources) {
  llvm::StringRef line = sources.lineAt(position);
  llvm::SmallVector<llvm::StringRef> words;
  const bool isPython = position.file.ends_with(".py") || position.file.ends_with(".pyx");
  llvm::SplitString(line.take_front(line.find(isPython ? "#" : "//", position.column)), words);
  return json::fixUTF8(llvm::join(words, " "));
}

/// Reformatting changes the spaces in a line, and must not make its finding new.
Baseline::Entry withoutSpaces(Baseline::Entry entry) {
  std::erase(entry.code, ' ');
  for (std::string &code : entry.related)
    std::erase(code, ' ');
  return entry;
}

void writeEntry(const Baseline::Entry &entry, json::OStream &out) {
  out.object([&] {
    out.attribute("file", entry.file);
    out.attribute("function", entry.function);
    out.attribute("check", entry.check);
    out.attribute("code", entry.code);
    out.attribute("related", entry.related);
  });
}

} // namespace

static bool fromJSON(const json::Value &value, Baseline::Entry &entry, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("file", entry.file) && object.map("function", entry.function) &&
         object.map("check", entry.check) && object.map("code", entry.code) &&
         object.mapOptional("related", entry.related);
}

Baseline::Entry Baseline::entryFor(const Finding &finding, const std::string &root,
                                   Sources &sources) {
  Entry entry{json::fixUTF8(relativePath(finding.position.file, root)),
              json::fixUTF8(finding.function), finding.check, codeAt(finding.position, sources)};
  for (const Note &note : finding.notes)
    if (note.isOperation && note.position != finding.position)
      entry.related.push_back(codeAt(note.position, sources));
  return entry;
}

Baseline Baseline::of(const Report &report, Sources &sources) {
  Baseline baseline;
  for (const Result &result : report.results)
    baseline.known.insert(entryFor(result.finding, report.root, sources));
  return baseline;
}

llvm::Expected<Baseline> Baseline::fromJson(llvm::StringRef text) {
  auto document = json::parse(text);
  if (!document)
    return llvm::createStringError("not valid JSON: " + llvm::toString(document.takeError()));
  json::Path::Root root("baseline");
  json::ObjectMapper object(*document, root);
  int64_t version = 0;
  if (!object || !object.map("version", version))
    return root.getError();
  if (version != Version)
    return llvm::createStringError("the baseline has version " + llvm::Twine(version) +
                                   ", but this streamtidy reads version " + llvm::Twine(Version));
  std::vector<Entry> entries;
  if (!object.map("findings", entries))
    return root.getError();
  Baseline baseline;
  baseline.known.insert(entries.begin(), entries.end());
  return baseline;
}

std::string Baseline::toJson() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("version", Version);
    out.attributeArray("findings", [&] {
      for (const Entry &entry : known)
        writeEntry(entry, out);
    });
  });
  return text + "\n";
}

size_t Baseline::removeKnown(Report &report, Sources &sources) {
  std::multimap<Entry, std::multiset<Entry>::iterator> unused;
  for (auto entry = known.begin(); entry != known.end(); ++entry) {
    Entry key = withoutSpaces(*entry);
    key.file = relativePath(key.file, report.root);
    unused.emplace(std::move(key), entry);
  }
  return std::erase_if(report.results, [&](const Result &result) {
    auto match = unused.find(withoutSpaces(entryFor(result.finding, report.root, sources)));
    if (match == unused.end())
      return false;
    known.erase(match->second);
    unused.erase(match);
    return true;
  });
}

std::vector<std::string> fingerprints(const Report &report, Sources &sources) {
  std::vector<std::string> names;
  std::map<uint64_t, unsigned> occurrences;
  for (const Result &result : report.results) {
    Baseline::Entry entry = withoutSpaces(Baseline::entryFor(result.finding, report.root, sources));
    uint64_t hash = llvm::xxh3_64bits(
        llvm::join_items('\n', entry.file, entry.function, entry.check, entry.code));
    names.push_back(llvm::formatv("{0:x-16}:{1}", hash, ++occurrences[hash]));
  }
  return names;
}

} // namespace streamtidy::report
