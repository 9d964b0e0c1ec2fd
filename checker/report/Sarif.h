// Prints a report as SARIF 2.1.0, in the form that GitHub code scanning takes.

#pragma once

#include "report/Report.h"
#include "report/Sources.h"

namespace streamtidy::report {

struct Tool {
  struct Rule {
    llvm::StringRef name;
    llvm::StringRef summary;
    llvm::StringRef page; ///< Markdown.
  };
  std::string version;
  std::vector<Rule> rules;
};

void writeSarif(const Report &report, const Tool &tool, Sources &sources, llvm::raw_ostream &os);

} // namespace streamtidy::report
