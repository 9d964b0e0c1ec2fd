// Runs the checks over one module. The command, the plugin and clangd all enter here.

#pragma once

#include "checks/Finding.h"
#include "ir/Module.h"
#include "models/ModelSet.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace streamtidy {

struct CheckInfo {
  llvm::StringLiteral name;
  llvm::StringLiteral summary;
};

llvm::ArrayRef<CheckInfo> allChecks();

/// How many waits are put to the test of deleting them.
enum class WaitTrials : uint8_t { None, Cheapest, All };

struct AnalysisOptions {
  std::set<std::string, std::less<>> checks; ///< The enabled ones.
  bool strictMode = false;
  WaitTrials waits = WaitTrials::None; ///< With none, operations are not counted either.
  /// If there are any, only the functions in these files and their callers need to be judged.
  std::vector<std::string> focus;
  unsigned threads = 1; ///< No result depends on it. They may all call `readSource` at once.
  /// The text of a source file, which fixes copy from. Without it, those fixes are left out.
  std::function<std::optional<llvm::StringRef>(llvm::StringRef path)> readSource;
};

/// A guess that the engine made at one place, or a limit that it met there.
struct Concession {
  std::string reason;
  SourcePosition position;
  std::string function;
  uint64_t times = 0;
  /// The most operations, uses of memory or resources that it gave up at one time.
  uint64_t hidden = 0;

  auto operator<=>(const Concession &) const = default;
};

struct Statistics {
  uint64_t entryPoints = 0;
  uint64_t steps = 0;
  /// The entry points that a budget kept from being explored in full.
  std::vector<std::string> spentBudgets;
  /// For each unseen callee, how many of its calls made the engine stop tracking something.
  std::map<std::string, uint64_t> withholdingCallees;
  /// For those that a model can describe, an item of a model file to start from.
  std::map<std::string, std::string> modelSketches;
  std::vector<Concession> concessions;
};

struct StreamOperation {
  SourcePosition position;
  bool isFollowed = false; ///< A run reached it, and knew its stream.
};

struct Wait {
  /// Where units differ on a header's wait, the greatest holds.
  enum class Verdict : uint8_t {
    NotReached,
    NoWork,
    NoConflict,
    NotTried,
    Understood, ///< Deleting it gives a new finding.
    Wrapped,    ///< The calls to its function are judged in its place.
  };

  SourcePosition position;
  std::string callee;
  Verdict verdict = Verdict::NotReached;
  std::optional<Finding> finding; ///< If it is understood.
};

struct AnalysisResult {
  std::vector<Finding> findings; ///< In source order.
  Statistics statistics;
  /// Mistakes in users' models that show against this file, as `file:line:column: cause`.
  std::vector<std::string> modelErrors;
  std::vector<StreamOperation> operations;
  std::vector<Wait> waits;
  /// In a linked module, the functions in which the lack of a finding refutes nothing.
  std::vector<std::string> doubtedFunctions;
};

/// Deterministic, and safe to call from several threads at once.
AnalysisResult analyze(const ir::Module &module, const models::ModelSet &models,
                       const AnalysisOptions &options);

} // namespace streamtidy
