// Decides which findings are shown and which fail the run, by clang-tidy's rules.

#pragma once

#include "checks/Finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace streamtidy::report {

struct FilterOptions {
  struct Lines {
    std::string fileSuffix;
    std::vector<std::pair<unsigned, unsigned>> ranges; ///< Inclusive; none means every line.
  };

  std::string warningsAsErrors;
  std::string headerFilter = ".*";
  std::string excludeHeaderFilter;
  std::vector<Lines> lineFilter;
};

/// A finding passes a filter when its own position or that of a note does. The header filters do
/// not apply to the files that the user asked for.
bool passesFilters(const Finding &finding, const FilterOptions &options,
                   llvm::function_ref<bool(llvm::StringRef file)> wasAskedFor);

bool isPromotedToError(const Finding &finding, const FilterOptions &options);

} // namespace streamtidy::report
