// How much a run understood: the stream operations that it followed, and its verdict on each wait.

#pragma once

#include "checks/Analysis.h"
#include "report/Sources.h"

namespace streamtidy::report {

/// A header's calls come from every unit that includes it, and the best result counts.
class Coverage {
public:
  struct Counts {
    size_t operations = 0;
    size_t followed = 0;
    size_t waits = 0;
    size_t understood = 0;
    size_t notTried = 0;
  };

  void add(const StreamOperation &operation);
  void add(const Wait &wait);

  Counts counts() const;
  /// `followed 40 of 42 stream operations; understood 5 of 8 waits`
  std::string summary() const;
  /// A remark on each wait, with notes at the accesses that it orders.
  void printWaits(Sources &sources, llvm::raw_ostream &os) const;

private:
  std::map<SourcePosition, bool> operations;
  std::map<SourcePosition, Wait> waits;
};

} // namespace streamtidy::report
