// Runs the engine once for all the checks that watch it, and then the other checks.

#include "checks/Analysis.h"

#include "checks/coverage/Concessions.h"
#include "checks/coverage/Waits.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy {
namespace {

void runWatchers(engine::Program &program, const AnalysisOptions &options, const SourceText &source,
                 AnalysisResult &result) {
  std::optional<Census> census;
  if (options.waits != WaitTrials::None)
    census.emplace(program);
  Watchers watchers(source, census ? &*census : nullptr);
  engine::Exploration exploration =
      engine::explore(program, options.strictMode, watchers, options.focus);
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
  if (llvm::any_of(registeredChecks(),
                   [&](const Check *check) { return check->watch && isEnabled(check); }))
    runWatchers(program, options, source, result);
  for (const Check *check : registeredChecks())
    if (check->run && isEnabled(check))
      check->run(program, source, result);
  llvm::append_range(result.doubtedFunctions, result.statistics.spentBudgets);
  result.statistics.concessions = listConcessions(program);
  result.statistics.modelSketches = sketchModels(program, result.statistics.withholdingCallees);
  keepReported(result.findings, options);
  return result;
}

} // namespace streamtidy
