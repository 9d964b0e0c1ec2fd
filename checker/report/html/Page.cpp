// The page is complete without its script, which only filters. Its policy lets no other script run
// and nothing be fetched.

#include "report/html/Page.h"

#include "report/Text.h"
#include "report/html/Excerpts.h"
#include "report/html/Lanes.h"
#include "report/html/Markup.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SHA256.h>

namespace streamtidy::report {
namespace {

using llvm::formatv;

llvm::StringRef asset(llvm::StringRef name) {
  static const std::map<llvm::StringRef, llvm::StringRef> Assets{
#include "PageAssets.inc"
  };
  return Assets.at(name);
}

/// The distinct values of one property of the findings, each with its count.
using Choices = std::map<std::string, size_t>;

class PageWriter {
public:
  PageWriter(const Report &report, const Tool &tool, Sources &sources, llvm::raw_ostream &os)
      : report(report), tool(tool), sources(sources), os(os) {
    for (const Result &result : report.results) {
      ++checks[result.finding.check];
      ++files[relativePath(result.finding.position.file, report.root)];
    }
  }

  void write(const Overview &overview) {
    const llvm::StringRef script = asset("page.js");
    os << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
       << "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
       << "style-src 'unsafe-inline'; script-src 'sha256-"
       << llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(script))) << "'\">\n"
       << "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
       << "<title>streamtidy: " << escaped(overview.summary) << "</title>\n<style>\n"
       << asset("page.css") << "</style>\n"
       << asset("arrows.svg");
    writeHeader(overview);
    os << "<main>\n";
    writeIncomplete();
    if (report.results.empty())
      os << "<p class=\"empty\">No findings" << (report.incomplete.empty() ? "" : " in the rest")
         << ". The checker is silent where unseen code may have ordered the work, so this is not a "
            "proof.</p>\n";
    else
      writeFilters();
    for (const auto &[number, result] : llvm::enumerate(report.results))
      writeFinding(number + 1, result);
    os << "</main>\n<script>" << script << "</script>\n</html>\n";
  }

private:
  void writeMeter(size_t part, size_t whole, llvm::StringRef label) {
    os << formatv("<div class=\"meter\"><b>{0}</b> of {1} {2}"
                  "<progress value=\"{0}\" max=\"{3}\"></progress></div>\n",
                  part, whole, label, std::max<size_t>(1, whole));
  }

  void writeHeader(const Overview &overview) {
    const Coverage::Counts &counts = overview.coverage;
    os << "<header>\n<div><p class=\"tool\">streamtidy " << escaped(tool.version) << "</p><h1>"
       << escaped(overview.summary) << "</h1></div>\n";
    // They count nothing in Python.
    if (counts.operations > 0 || counts.waits > 0) {
      writeMeter(counts.followed, counts.operations, "stream operations followed");
      writeMeter(counts.understood, counts.waits,
                 counts.notTried == 0
                     ? "waits understood"
                     : formatv("waits understood, {0} not tried", counts.notTried).str());
    }
    os << "</header>\n";
  }

  void writeIncomplete() {
    if (report.incomplete.empty())
      return;
    os << "<section class=\"incomplete\"><h2>Not fully analysed</h2>\n<ul>\n";
    for (const Incomplete &incomplete : report.incomplete) {
      os << "<li><code>" << escaped(relativePath(incomplete.file, report.root))
         << "</code>: " << escaped(describe(incomplete));
      for (const ParseError &error : incomplete.errors)
        os << "<br><samp>" << (error.position.file.empty() ? "" : place(error.position) + ": ")
           << escaped(error.message) << "</samp>";
      os << "</li>\n";
    }
    os << "</ul></section>\n";
  }

  /// Choices go by number, so that no name has to survive as a value.
  void writeSelect(llvm::StringRef name, const Choices &choices) {
    os << formatv("<select id=\"{0}\" aria-label=\"{0}\"><option value=\"\">All {0}s</option>",
                  name);
    for (const auto &[number, choice] : llvm::enumerate(choices))
      os << formatv("<option value=\"{0}\">{1} ({2})</option>", number, escaped(choice.first),
                    choice.second);
    os << "</select>\n";
  }

  void writeFilters() {
    os << "<nav>\n";
    writeSelect("check", checks);
    writeSelect("file", files);
    os << "<output id=\"shown\"></output>\n"
          "<span class=\"legend\"><i class=\"exists\"></i>orders <i class=\"missing\"></i>missing "
          "order <span>time runs down</span></span>\n</nav>\n";
  }

  std::string place(const SourcePosition &position) const {
    return formatv("{0}:{1}:{2}", escaped(relativePath(position.file, report.root)), position.line,
                   position.column);
  }

  void writeFinding(size_t number, const Result &result) {
    const Finding &finding = result.finding;
    const auto indexIn = [](const Choices &choices, const std::string &name) {
      return std::distance(choices.begin(), choices.find(name));
    };
    const auto rule = llvm::find_if(
        tool.rules, [&](const Tool::Rule &each) { return each.name == finding.check; });
    os << formatv(
        "<article id=\"finding-{0}\" class=\"{1}\" data-check=\"{2}\" data-file=\"{3}\">\n"
        "<p class=\"where\"><span class=\"check\" title=\"{4}\">{5}</span>"
        "<a href=\"#finding-{0}\">{6}</a>",
        number, result.isError ? "error" : "warning", indexIn(checks, finding.check),
        indexIn(files, relativePath(finding.position.file, report.root)),
        escaped(rule == tool.rules.end() ? "" : rule->summary), escaped(finding.check),
        place(finding.position));
    if (!finding.function.empty())
      os << "<span>in <code>" << escaped(finding.function) << "</code></span>";
    os << "</p>\n<h2>" << escaped(finding.message) << "</h2>\n<div class=\"body\">\n";
    writeLanes(finding, sources, os);
    writeExcerpts(finding, report.root, sources, os);
    os << "</div></article>\n";
  }

  const Report &report;
  const Tool &tool;
  Sources &sources;
  llvm::raw_ostream &os;
  Choices checks;
  Choices files;
};

} // namespace

void writeHtml(const Report &report, const Tool &tool, const Overview &overview, Sources &sources,
               llvm::raw_ostream &os) {
  PageWriter(report, tool, sources, os).write(overview);
}

} // namespace streamtidy::report
