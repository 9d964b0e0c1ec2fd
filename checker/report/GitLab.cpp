// Prints a report for GitLab's Code Quality widget.

#include "report/GitLab.h"

#include "report/Baseline.h"
#include "report/Text.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

namespace streamtidy::report {

using llvm::json::fixUTF8;
using llvm::json::Object;

static Object location(const std::string &path, uint32_t line) {
  return Object{{"path", fixUTF8(path)}, {"lines", Object{{"begin", line}}}};
}

void writeGitLab(const Report &report, Sources &sources, llvm::raw_ostream &os) {
  llvm::json::Array issues;
  for (const auto &[result, fingerprint] :
       llvm::zip_equal(report.results, fingerprints(report, sources))) {
    const SourcePosition &position = result.finding.position;
    issues.push_back(
        Object{{"check_name", result.finding.check},
               {"description", fixUTF8(result.finding.message)},
               {"severity", result.isError ? "critical" : "major"},
               {"fingerprint", fingerprint},
               {"location", location(relativePath(position.file, report.root), position.line)}});
  }
  for (const Incomplete &incomplete : report.incomplete) {
    std::string path = relativePath(incomplete.file, report.root);
    issues.push_back(Object{{"check_name", "streamtidy-not-analysed"},
                            {"description", fixUTF8("not fully analysed: " + describe(incomplete))},
                            {"severity", "info"},
                            {"fingerprint", llvm::formatv("{0:x-16}", llvm::xxh3_64bits(path))},
                            {"location", location(path, 1)}});
  }
  os << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(issues)));
}

} // namespace streamtidy::report
