// Races and captures are judged by the watchers that C++ has. The other rules are Python's own.

#include "checks/python/Analysis.h"

#include "checks/common/Watchers.h"
#include "checks/coverage/Concessions.h"
#include "checks/python/Ordinals.h"
#include "checks/python/SideStreams.h"
#include "checks/python/Versions.h"
#include "cuda/order/History.h"
#include "explore/python/Entries.h"

namespace streamtidy {
namespace {

using namespace engine;
using namespace engine::python;

class Rules : public Judge {
public:
  Rules(const Program &program, std::vector<Finding> &findings)
      : ordinals(program), findings(findings) {}

  Ordinals ordinals;

  void beforeSession(Session &session) override {
    runtime = &session.runtime;
    session.context.add<History>();
    sideStreams = &session.context.add<SideStreams>(session.runtime);
  }
  void beforeEntry(State &state, ir::FunctionId function, bool isRoot) override {
    sideStreams->beginEntry(state, function, isRoot);
  }
  void afterEntry(States &exits) override { sideStreams->endEntry(exits); }
  void afterSession() override {
    sideStreams->report(findings);
    ordinals.endSession();
  }

  void onTruthTest(Site site, const Argument &tested, bool suitsZero) override {
    if (!suitsZero)
      ordinals.noteTest(*runtime, site, tested);
  }
  void onOrdinal(State &state, Site site, Value value, bool isStream) override {
    ordinals.noteUse(*runtime, state, site, value, isStream);
  }
  void onZeroHandle(Site site) override { ordinals.noteZeroHandle(*runtime, site); }

private:
  std::vector<Finding> &findings;
  Runtime *runtime = nullptr;
  SideStreams *sideStreams = nullptr;
};

} // namespace

AnalysisResult analyzePython(const ir::Module &module, const models::ModelSet &models,
                             const AnalysisOptions &options) {
  Program program(module, models);
  const Definitions definitions(program);
  const SourceText source(module, options);
  AnalysisResult result;
  Watchers watchers(source);
  Rules rules(program, result.findings);
  Exploration exploration = explore(definitions, options.strictMode, watchers, rules);
  llvm::append_range(result.findings, watchers.findings());
  rules.ordinals.report(result.findings);
  result.statistics = {
      exploration.entryPoints, exploration.steps, {}, std::move(exploration.withholdingCallees)};
  for (const ir::FunctionId entry : exploration.spentBudgets)
    result.statistics.spentBudgets.push_back(program.function(entry).name);
  result.statistics.concessions = listConcessions(program);
  if (options.checks.contains(VersionCapCheck.info.name))
    checkPythonVersions(definitions, result.findings);
  keepReported(result.findings, options);
  return result;
}

} // namespace streamtidy
