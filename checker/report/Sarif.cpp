// Prints a report as SARIF 2.1.0, in the form that GitHub code scanning takes.

#include "report/Sarif.h"

#include "report/Baseline.h"
#include "report/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <map>

namespace streamtidy::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// In SARIF, brackets make a link and braces a placeholder, and users' code has both.
Object message(llvm::StringRef text) {
  std::string escaped;
  for (char c : text) {
    if (c == '[' || c == ']' || c == '\\')
      escaped += '\\';
    else if (c == '{' || c == '}')
      escaped += c;
    escaped += c;
  }
  return Object{{"text", llvm::json::fixUTF8(escaped)}};
}

std::string percentEncode(llvm::StringRef path) {
  std::string uri;
  for (char c : path)
    if (llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return uri;
}

/// Leaves only the text of links to other pages, since those lead nowhere in another site.
std::string withoutRelativeLinks(llvm::StringRef page) {
  std::string text;
  for (size_t middle = page.find("]("); middle != llvm::StringRef::npos; middle = page.find("](")) {
    const auto [target, rest] = page.substr(middle + 2).split(')');
    const size_t open = page.take_front(middle).rfind('[');
    if (open != llvm::StringRef::npos &&
        (target.starts_with("../") || target.split('#').first.ends_with(".md")) &&
        !target.contains("://")) {
      text += (page.take_front(open) + page.slice(open + 1, middle)).str();
      page = rest;
    } else {
      text += page.take_front(middle + 2);
      page = page.substr(middle + 2);
    }
  }
  return text + page.str();
}

/// GitHub's fingerprint of each line. Its upload action computes the same, and warns about any
/// other.
std::vector<std::string> lineHashes(llvm::StringRef text) {
  constexpr size_t Window = 100;
  constexpr uint64_t Base = 37;
  constexpr llvm::UTF16 EndOfFile = 0xFFFF;
  llvm::SmallVector<llvm::UTF16, 0> all;
  llvm::convertUTF8ToUTF16String(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text),
                                 all);
  std::vector<llvm::UTF16> units;
  for (size_t i = 0; i < all.size(); ++i)
    if (all[i] != ' ' && all[i] != '\t' && (all[i] != '\n' || i == 0 || all[i - 1] != '\r'))
      units.push_back(all[i] == '\r' ? '\n' : all[i]);
  units.push_back(EndOfFile);
  std::vector<std::string> hashes;
  std::map<uint64_t, unsigned> occurrences;
  for (size_t start = 0; start < units.size(); ++start) {
    if (start > 0 && units[start - 1] != '\n')
      continue;
    uint64_t hash = 0;
    for (size_t i = start; i < start + Window; ++i)
      hash = hash * Base + (i < units.size() ? units[i] : 0);
    hashes.push_back(llvm::formatv("{0:x-}:{1}", hash, ++occurrences[hash]));
  }
  return hashes;
}

Object rule(const Tool::Rule &rule) {
  const std::string page = withoutRelativeLinks(rule.page.empty() ? rule.summary : rule.page);
  return Object{{"id", rule.name},
                {"name", rule.name},
                {"shortDescription", Object{{"text", rule.summary}}},
                {"fullDescription", Object{{"text", rule.summary}}},
                {"help", Object{{"text", page}, {"markdown", page}}},
                {"defaultConfiguration", Object{{"level", "warning"}}},
                {"properties", Object{{"tags", Array{"correctness", "cuda"}}}}};
}

class SarifWriter {
public:
  SarifWriter(const Report &report, Sources &sources) : report(report), sources(sources) {}

  Object run(const Tool &tool) {
    Array results;
    for (const auto &[item, fingerprint] :
         llvm::zip_equal(report.results, fingerprints(report, sources)))
      results.push_back(result(item, fingerprint));
    Array rules;
    for (const Tool::Rule &check : tool.rules)
      rules.push_back(rule(check));
    Object driver{{"name", "streamtidy"}, {"version", tool.version}, {"rules", std::move(rules)}};
    Object root{{"uri", "file://" + percentEncode(report.root + "/")}};
    return Object{{"tool", Object{{"driver", std::move(driver)}}},
                  {"originalUriBaseIds", Object{{"%SRCROOT%", std::move(root)}}},
                  {"columnKind", "unicodeCodePoints"},
                  {"invocations", Array{invocation()}},
                  {"results", std::move(results)}};
  }

private:
  Object artifact(const std::string &file) const {
    std::string path = relativePath(file, report.root);
    if (path == file)
      return Object{{"uri", "file://" + percentEncode(file)}};
    return Object{{"uri", percentEncode(path)}, {"uriBaseId", "%SRCROOT%"}};
  }

  Object location(const SourcePosition &position) {
    Object physical{{"artifactLocation", artifact(position.file)}};
    if (position.line > 0) {
      llvm::StringRef before = sources.lineAt(position).take_front(position.column - 1);
      before.consume_front("\xEF\xBB\xBF");
      auto characters = llvm::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
      physical["region"] = Object{{"startLine", position.line}, {"startColumn", characters + 1}};
    }
    return Object{{"physicalLocation", std::move(physical)}};
  }

  Object location(const SourcePosition &position, llvm::StringRef text) {
    Object result = location(position);
    result["message"] = message(text);
    return result;
  }

  /// The notes that stand elsewhere lead up to the warning.
  Array codeFlows(const Finding &finding) {
    Array steps;
    for (const Note &note : finding.shownNotes())
      if (note.position != finding.position && !note.position.file.empty())
        steps.push_back(Object{{"location", location(note.position, note.message)}});
    steps.push_back(Object{{"location", location(finding.position, finding.message)}});
    return Array{Object{{"threadFlows", Array{Object{{"locations", std::move(steps)}}}}}};
  }

  Object result(const Result &item, const std::string &fingerprint) {
    const Finding &finding = item.finding;
    Array related;
    for (const Note &note : finding.shownNotes()) {
      Object place =
          location(note.position.file.empty() ? finding.position : note.position, note.message);
      place["id"] = related.size() + 1;
      related.push_back(std::move(place));
    }
    Object fingerprints{{"streamtidy/v1", fingerprint}};
    const auto [hashes, isNew] = hashesByFile.try_emplace(finding.position.file);
    if (isNew)
      hashes->second = lineHashes(sources.text(finding.position.file).value_or(""));
    if (finding.position.line - 1 < hashes->second.size())
      fingerprints["primaryLocationLineHash"] = hashes->second[finding.position.line - 1];
    return Object{{"ruleId", finding.check},
                  {"level", item.isError ? "error" : "warning"},
                  {"message", message(finding.message)},
                  {"locations", Array{location(finding.position)}},
                  {"relatedLocations", std::move(related)},
                  {"codeFlows", codeFlows(finding)},
                  {"partialFingerprints", std::move(fingerprints)}};
  }

  Object invocation() {
    Array notifications;
    for (const Incomplete &incomplete : report.incomplete) {
      std::string text = "not fully analysed: " + describe(incomplete);
      if (!incomplete.errors.empty())
        text += "; first error: " + incomplete.errors.front().message;
      notifications.push_back(Object{{"level", report.failsOn(incomplete) ? "error" : "warning"},
                                     {"message", message(text)},
                                     {"locations", Array{location({incomplete.file})}}});
    }
    // GitHub takes no findings from a run that was not successful.
    return Object{{"executionSuccessful", !report.failsOnIncomplete()},
                  {"toolExecutionNotifications", std::move(notifications)}};
  }

  const Report &report;
  Sources &sources;
  std::map<std::string, std::vector<std::string>> hashesByFile;
};

} // namespace

void writeSarif(const Report &report, const Tool &tool, Sources &sources, llvm::raw_ostream &os) {
  llvm::json::Value log = Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                 {"version", "2.1.0"},
                                 {"runs", Array{SarifWriter(report, sources).run(tool)}}};
  os << llvm::formatv("{0:2}\n", log);
}

} // namespace streamtidy::report
