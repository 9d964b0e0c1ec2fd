// What the configuration asks of the analysis. The command, the plugin and clangd all read their
// options here and run the checks through here, which keeps their findings equal.

#pragma once

#include "checks/Analysis.h"
#include "driver/Support.h"

namespace clang::tidy {
struct ClangTidyOptions;
} // namespace clang::tidy

namespace streamtidy::driver {

struct Settings {
  Strings checks;       ///< The enabled checks without `StrictMode`.
  Strings strictChecks; ///< The enabled checks with it.
  Strings modelFiles;   ///< Absolute.
  WaitTrials waits = WaitTrials::None;
  Strings focus; ///< See AnalysisOptions::focus.

  bool operator==(const Settings &) const = default;
  bool hasChecks() const { return !checks.empty() || !strictChecks.empty(); }
};

/// Reads `Checks`, and the check options `StrictMode`, `CHECK.StrictMode` and `streamtidy.Models`.
/// A relative model path is looked for in the folder of `file` and in its ancestors.
llvm::Expected<Settings> readSettings(const clang::tidy::ClangTidyOptions &options,
                                      llvm::StringRef file);

using SourceReader = decltype(AnalysisOptions::readSource);

AnalysisResult runChecks(const ir::Module &module, const models::ModelSet &models,
                         const Settings &settings, const SourceReader &readSource,
                         unsigned threads = 1, decltype(analyze) &analyzeModule = analyze);

} // namespace streamtidy::driver
