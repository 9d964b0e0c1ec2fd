// A wait that is not understood may well be needed, so no wording here may suggest removing it.

#include "report/Coverage.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace streamtidy::report {
namespace {

using enum Wait::Verdict;

llvm::StringRef whyUnknown(Wait::Verdict verdict) {
  switch (verdict) {
  case NotReached:
    return "the analysis did not reach it";
  case NoWork:
    return "the analysis knew of no pending work here";
  default:
    return "the analysis saw no later access that depends on it alone";
  }
}

} // namespace

void Coverage::add(const StreamOperation &operation) {
  operations[operation.position] |= operation.isFollowed;
}

void Coverage::add(const Wait &wait) {
  if (Wait &known = waits.try_emplace(wait.position, wait).first->second;
      wait.verdict > known.verdict)
    known = wait;
}

Coverage::Counts Coverage::counts() const {
  Counts all{operations.size(), size_t(llvm::count(llvm::make_second_range(operations), true))};
  for (const Wait &wait : llvm::make_second_range(waits)) {
    all.waits += wait.verdict != Wrapped;
    all.understood += wait.verdict == Understood;
    all.notTried += wait.verdict == NotTried;
  }
  return all;
}

std::string Coverage::summary() const {
  const Counts all = counts();
  if (all.operations == 0 && all.waits == 0)
    return "saw no stream operations";
  std::string text = llvm::formatv("followed {0} of {1} stream operation{2}", all.followed,
                                   all.operations, all.operations == 1 ? "" : "s");
  if (all.waits > 0)
    text += llvm::formatv("; understood {0} of {1} wait{2}", all.understood, all.waits,
                          all.waits == 1 ? "" : "s");
  if (all.notTried > 0)
    text += llvm::formatv(", and did not try {0} (see --show-waits)", all.notTried);
  return text;
}

void Coverage::printWaits(Sources &sources, llvm::raw_ostream &os) const {
  for (const auto &[position, wait] : waits) {
    if (wait.verdict == Wrapped)
      continue;
    const std::string call = "'" + wait.callee + "'";
    if (!wait.finding) {
      sources.print(os, position, Severity::Remark,
                    "what " + call + " orders is not known: " + whyUnknown(wait.verdict).str());
      continue;
    }
    const Finding &finding = *wait.finding;
    sources.print(os, position, Severity::Remark, call + " is understood");
    sources.print(os, finding.position, Severity::Note,
                  "without it, " + finding.message + " (" + finding.check + ")");
    for (const Note &note : finding.shownNotes())
      if (note.isOperation || note.isAssumption)
        sources.print(os, note.position, Severity::Note, note.message);
  }
}

} // namespace streamtidy::report
