// The findings that a project has accepted for now.
//
// An entry names a finding by its check, file and function and by the code of its operations, not
// by line numbers or wording. It hides one finding, so a second copy of a known bug is still new.

#pragma once

#include "report/Report.h"
#include "report/Sources.h"

#include <llvm/Support/Error.h>

#include <set>

namespace streamtidy::report {

class Baseline {
public:
  struct Entry {
    std::string file; ///< Relative to the report's root.
    std::string function;
    std::string check;
    std::string code;
    std::vector<std::string> related; ///< The code of the finding's other operations.

    auto operator<=>(const Entry &) const = default;
  };

  static Entry entryFor(const Finding &finding, const std::string &root, Sources &sources);
  static Baseline of(const Report &report, Sources &sources);
  static llvm::Expected<Baseline> fromJson(llvm::StringRef text);
  std::string toJson() const;

  /// Removes the known findings from the report and their entries from here. Returns how many.
  size_t removeKnown(Report &report, Sources &sources);
  const std::multiset<Entry> &entries() const { return known; }

private:
  std::multiset<Entry> known;
};

/// For each result, a distinct name that survives moved lines.
std::vector<std::string> fingerprints(const Report &report, Sources &sources);

} // namespace streamtidy::report
