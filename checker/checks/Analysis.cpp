// Runs the engine once for all the checks that watch it, and gives each hazard to its check.

#include "checks/Analysis.h"

#include "checks/Checks.h"
#include "checks/fixes/Fixes.h"
#include "engine/Explorer.h"

namespace streamtidy {
namespace {

constexpr CheckInfo Checks[] = {
    {AcquireCheck, "A resource has no owner when a later step fails."},
    {CaptureCheck, "A call invalidates a stream capture, or a capture is not ended."},
    {SelfCopyCheck, "A copy routine fails when its source is its destination."},
    {UnorderedFreeCheck, "Device memory is freed while a stream may still use it."},
    {BufferUseCheck, "Two streams use one buffer and nothing orders them."},
    {HostAccessCheck, "The host uses memory that enqueued work still uses."},
    {ZeroCheck, "Stream 0 or device 0 from a caller is taken for \"not given\"."},
    {VersionCapCheck, "A version newer than those listed silently gets the path for old ones."},
};

constexpr llvm::StringLiteral EngineChecks[] = {AcquireCheck, CaptureCheck, UnorderedFreeCheck,
                                                BufferUseCheck, HostAccessCheck};

/// Collects the findings of one entry point.
class HazardReporter : public engine::Observer {
public:
  explicit HazardReporter(const SourceText &source) : source(source) {}

  std::vector<Finding> findings;

  void onRace(engine::Context &context, const engine::Race &race) override {
    const bool freesDeviceMemory =
        race.later.mode == engine::Mode::Free &&
        (race.later.stream ||
         context.values.traits(race.later.footprint.buffer).space == engine::Space::Pool);
    if (add(freesDeviceMemory   ? reportUnorderedFree(context, race)
            : race.later.stream ? reportBufferUse(context, race)
                                : reportHostAccess(context, race)))
      addRaceFix(findings.back(), context, race, source);
  }

  void onUseAfterFree(engine::Context &context, const engine::Use &free,
                      const engine::Use &use) override {
    add(reportUseAfterFree(context, free, use));
  }

  void onCaptureViolation(engine::Context &context,
                          const engine::CaptureViolation &violation) override {
    // Every check after the beginning may skip the end, and one repair covers them all.
    const bool isSkippedEnd = violation.kind == engine::CaptureViolation::Kind::EndSkipped;
    if (!isSkippedEnd ||
        capturesLeftRunning.insert(violation.capture.begin.site.instruction).second)
      add(reportCaptureViolation(context, violation));
  }

  void onLeak(engine::Context &context, const engine::Leak &leak) override {
    Finding finding = reportLeak(context, leak);
    finding.fix = hoistQueriesFix(context, leak, source);
    // A fix must cover every step that loses the resource.
    for (Finding &known : findings)
      if (known.position == finding.position && known.check == finding.check &&
          known.fix != finding.fix)
        known.fix.clear();
    add(std::move(finding));
  }

  bool hasOrderingFindings() const override {
    return llvm::any_of(findings, [](const Finding &found) { return found.check != AcquireCheck; });
  }

private:
  bool add(Finding finding) {
    const bool isNew = seen.emplace(finding.position, finding.check).second;
    if (isNew)
      findings.push_back(std::move(finding));
    return isNew;
  }

  const SourceText &source;
  std::set<std::pair<SourcePosition, std::string>> seen;
  llvm::DenseSet<const ir::Instruction *> capturesLeftRunning;
};

void runEngineChecks(const engine::Program &program, const AnalysisOptions &options,
                     const SourceText &source, AnalysisResult &result) {
  std::map<ir::FunctionId, HazardReporter> reporters;
  engine::Exploration exploration =
      engine::explore(program, options.strictMode, [&](ir::FunctionId entry) -> engine::Observer & {
        reporters.erase(entry);
        return reporters.try_emplace(entry, source).first->second;
      });
  for (auto &[entry, reporter] : reporters)
    llvm::append_range(result.findings, reporter.findings);
  result.statistics = {
      exploration.entryPoints, exploration.steps, {}, std::move(exploration.withholdingCallees)};
  for (ir::FunctionId entry : exploration.spentBudgets)
    result.statistics.spentBudgets.push_back(program.function(entry).name);
}

} // namespace

llvm::ArrayRef<CheckInfo> allChecks() { return Checks; }

AnalysisResult analyze(const ir::Module &module, const models::ModelSet &models,
                       const AnalysisOptions &options) {
  const engine::Program program(module, models);
  AnalysisResult result;
  result.modelErrors = program.modelErrors();
  const SourceText source(module, options);
  if (llvm::any_of(EngineChecks,
                   [&](llvm::StringRef check) { return options.checks.contains(check); }))
    runEngineChecks(program, options, source, result);
  if (options.checks.contains(ZeroCheck.str()))
    llvm::append_range(result.findings, findZeroAsAbsent(program));
  if (options.checks.contains(SelfCopyCheck))
    checkSelfCopies(program, source, result);
  if (options.checks.contains(VersionCapCheck))
    checkVersionCaps(program, source, result);

  llvm::erase_if(result.findings,
                 [&](const Finding &finding) { return !options.checks.contains(finding.check); });
  const auto key = [](const Finding &finding) { return std::tie(finding.position, finding.check); };
  std::ranges::stable_sort(result.findings, {}, key);
  result.findings.erase(std::ranges::unique(result.findings, {}, key).begin(),
                        result.findings.end());
  return result;
}

} // namespace streamtidy
