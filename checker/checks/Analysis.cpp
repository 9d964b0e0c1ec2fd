// Runs the engine once for all the checks that watch it, and the other checks beside that.

#include "checks/Analysis.h"

#include "checks/coverage/Concessions.h"
#include "checks/coverage/Waits.h"
#include "explore/Parallel.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy {
namespace {

/// The engine's runs, with the checks that watch them.
class Watch {
public:
  Watch(engine::Program &program, const AnalysisOptions &options, const SourceText &source)
      : program(program), options(options),
        census(options.waits == WaitTrials::None ? nullptr : std::make_unique<Census>(program)),
        watchers(source, census.get()) {}

  void explore() {
    exploration =
        engine::explore(program, options.strictMode, watchers, options.focus, options.threads);
  }

  /// Changes the program for a while, so nothing else may be running.
  void finish(AnalysisResult &result) {
    result.findings = watchers.findings();
    result.statistics = {
        exploration.entryPoints, exploration.steps, {}, std::move(exploration.withholdingCallees)};
    for (ir::FunctionId entry : exploration.spentBudgets)
      result.statistics.spentBudgets.push_back(program.function(entry).name);
    for (ir::FunctionId doubted : exploration.doubted)
      result.doubtedFunctions.push_back(program.function(doubted).name);
    if (!census)
      return;
    result.operations = census->operations();
    // What a run without a wait gives up says nothing about the program as it is.
    const llvm::SaveAndRestore concessions(program.concessions);
    result.waits = judgeWaits(program, options, exploration, watchers, *census);
  }

private:
  engine::Program &program;
  const AnalysisOptions &options;
  std::unique_ptr<Census> census;
  Watchers watchers;
  engine::Exploration exploration;
};

} // namespace

Finding *Report::add(Finding finding) {
  const bool isKnown = llvm::any_of(findings, [&](const Finding &known) {
    return known.position == finding.position && known.check == finding.check;
  });
  return isKnown ? nullptr : &findings.emplace_back(std::move(finding));
}

llvm::ArrayRef<CheckInfo> allChecks() {
  static const auto Infos =
      llvm::map_to_vector(registeredChecks(), [](const Check *check) { return check->info; });
  return Infos;
}

AnalysisResult analyze(const ir::Module &module, const models::ModelSet &models,
                       const AnalysisOptions &options) {
  engine::Program program(module, models);
  AnalysisResult result;
  result.modelErrors = program.modelErrors();
  const SourceText source(module, options);
  const auto isEnabled = [&](const Check *check) {
    return options.checks.contains(check->info.name);
  };
  std::optional<Watch> watch;
  if (llvm::any_of(registeredChecks(),
                   [&](const Check *check) { return check->watch && isEnabled(check); }))
    watch.emplace(program, options, source);
  const auto others = llvm::to_vector(llvm::make_filter_range(
      registeredChecks(), [&](const Check *check) { return check->run && isEnabled(check); }));
  std::vector<AnalysisResult> parts(others.size());
  if (options.threads > 1)
    program.fillCaches();
  engine::forEachInParallel(others.size() + 1, options.threads, [&](size_t task) {
    if (task > 0)
      others[task - 1]->run(program, source, parts[task - 1]);
    else if (watch)
      watch->explore();
  });
  if (watch)
    watch->finish(result);
  for (const AnalysisResult &part : parts) {
    llvm::append_range(result.findings, part.findings);
    llvm::append_range(result.statistics.spentBudgets, part.statistics.spentBudgets);
    result.statistics.steps += part.statistics.steps;
  }
  llvm::append_range(result.doubtedFunctions, result.statistics.spentBudgets);
  result.statistics.concessions = listConcessions(program);
  result.statistics.modelSketches = sketchModels(program, result.statistics.withholdingCallees);
  keepReported(result.findings, options);
  return result;
}

} // namespace streamtidy
