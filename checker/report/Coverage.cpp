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

std::string Coverage::summary() const {
  if (operations.empty() && waits.empty())
    return "saw no stream operations";
  const auto count = [&](Wait::Verdict verdict) {
    return llvm::count(llvm::map_range(llvm::make_second_range(waits), std::mem_fn(&Wait::verdict)),
                       verdict);
  };
  std::string text = llvm::formatv("followed {0} of {1} stream operation{2}",
                                   llvm::count(llvm::make_second_range(operations), true),
                                   operations.size(), operations.size() == 1 ? "" : "s");
  if (const size_t total = waits.size() - count(Wrapped))
    text += llvm::formatv("; understood {0} of {1} wait{2}", count(Understood), total,
                          total == 1 ? "" : "s");
  if (count(NotTried) > 0)
    text += llvm::formatv(", with {0} left for --show-waits to try", count(NotTried));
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
