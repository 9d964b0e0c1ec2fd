// Everything that a run has to tell, ready for any output format.

#pragma once

#include "checks/Finding.h"

#include <algorithm>

namespace streamtidy::report {

struct ParseError {
  SourcePosition position; ///< Without a file when the flags are at fault.
  std::string message;
};

/// A file that was asked for, and of which some or all was not analysed.
struct Incomplete {
  std::string file;
  std::string reason;
  std::vector<ParseError> errors; ///< The first few.
  std::vector<std::string> skippedFunctions;
  bool isTolerated = false; ///< It does not fail the run: Python in a folder, or Cython.
};

struct Result {
  Finding finding;
  bool isError = false; ///< Promoted by `--warnings-as-errors`.
};

struct Report {
  std::vector<Result> results; ///< Sorted by position, each once.
  std::vector<Incomplete> incomplete;
  std::string root; ///< The checkout, to which stored and uploaded paths are relative.
  bool allowsIncomplete = false;

  bool failsOn(const Incomplete &file) const { return !allowsIncomplete && !file.isTolerated; }
  bool failsOnIncomplete() const {
    return std::ranges::any_of(incomplete, [&](const Incomplete &file) { return failsOn(file); });
  }
};

/// `file` relative to `root` when it is inside, if need be by their real paths; else unchanged.
std::string relativePath(const std::string &file, const std::string &root);

} // namespace streamtidy::report
