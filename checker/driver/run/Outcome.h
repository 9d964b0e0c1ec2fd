// What checking one unit gives, in a form that crosses processes and goes into the cache.

#pragma once

#include "checks/Analysis.h"
#include "driver/Support.h"
#include "ir/Link.h"
#include "report/Report.h"

#include <tuple>

namespace streamtidy {

inline auto members(SourcePosition &x) { return std::tie(x.file, x.line, x.column, x.offset); }
inline auto members(Edit &x) { return std::tie(x.file, x.offset, x.length, x.replacement); }
inline auto members(Note &x) {
  return std::tie(x.position, x.message, x.isOperation, x.fix, x.isAssumption);
}
inline auto members(Diagram::Step &x) {
  return std::tie(x.kind, x.lane, x.position, x.label, x.detail, x.isKey);
}
inline auto members(Diagram::Edge &x) { return std::tie(x.from, x.to, x.isMissing); }
inline auto members(Diagram &x) { return std::tie(x.lanes, x.steps, x.edges); }
inline auto members(Finding &x) {
  return std::tie(x.check, x.position, x.message, x.function, x.notes, x.fix, x.diagram);
}
inline auto members(Concession &x) {
  return std::tie(x.reason, x.position, x.function, x.times, x.hidden);
}
inline auto members(Statistics &x) {
  return std::tie(x.entryPoints, x.steps, x.spentBudgets, x.withholdingCallees, x.modelSketches,
                  x.concessions);
}
inline auto members(StreamOperation &x) { return std::tie(x.position, x.isFollowed); }
inline auto members(Wait &x) { return std::tie(x.position, x.callee, x.verdict, x.finding); }
inline auto members(AnalysisResult &x) {
  return std::tie(x.findings, x.statistics, x.modelErrors, x.operations, x.waits,
                  x.doubtedFunctions);
}

namespace ir {
inline auto members(Interface &x) {
  return std::tie(x.exports, x.imports, x.perThreadDefaultStream);
}
} // namespace ir

namespace report {
inline auto members(ParseError &x) { return std::tie(x.position, x.message); }
inline auto members(Incomplete &x) {
  return std::tie(x.file, x.reason, x.errors, x.skippedFunctions);
}
} // namespace report

namespace driver {

struct Outcome {
  AnalysisResult analysis;
  report::Incomplete incomplete; ///< Its reason is empty when the whole unit was analysed.
  std::map<std::string, uint64_t> unknownConstructs;
  /// By the position of a user's model: a function that it names and whose parameters differ from
  /// its own, or nothing if it fits one.
  std::map<std::string, std::string> parameterLists;
  Strings changedFiles;  ///< Those saved between their parse and their analysis.
  std::string printedIr; ///< Only for `--dump-ir`.
};

inline auto members(Outcome &x) {
  return std::tie(x.analysis, x.incomplete, x.unknownConstructs, x.parameterLists, x.changedFiles,
                  x.printedIr);
}

} // namespace driver
} // namespace streamtidy
