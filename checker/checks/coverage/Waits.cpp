// Each wait is deleted in turn, and the entry points and harnesses that met it run again before the
// same checks. So the verdict needs no rules of its own, and cannot drift from the checks' rules.

#include "checks/coverage/Waits.h"

#include "checks/common/Wording.h"

namespace streamtidy {
namespace {

/// What a default run spends on a module's waits: these steps, and a part of those it has taken.
constexpr uint64_t LeastSteps = 20'000;
constexpr uint64_t StepsPerExtraStep = 20;

/// Life cycles are chosen as they were the first time, until there is a new finding.
class Rewatchers : public Watchers {
public:
  explicit Rewatchers(const Watchers &first) : Watchers(first.source), first(first) {}

  void attend(engine::Context &context, engine::RunId run, uint8_t topics) override {
    ++runs;
    Watchers::attend(context, run, topics & ~engine::Leaks);
  }
  bool hasOrderingFindings(engine::RunId run) const override {
    return first.hasOrderingFindings(run);
  }

  size_t runs = 0;

private:
  const Watchers &first;
};

class Judge {
public:
  Judge(engine::Program &program, const AnalysisOptions &options,
        const engine::Exploration &exploration, const Watchers &first, const Census &census)
      : program(program), options(options), exploration(exploration), first(first), census(census),
        known(first.findings()),
        stepsLeft(options.waits == WaitTrials::All
                      ? UINT64_MAX
                      : LeastSteps + exploration.steps / StepsPerExtraStep) {}

  std::vector<Wait> run() {
    std::vector<ir::Location> places(llvm::make_first_range(census.waits).begin(),
                                     llvm::make_first_range(census.waits).end());
    std::ranges::stable_sort(places, {}, [&](ir::Location place) {
      const std::vector<ir::FunctionId> entries = cheapestFirst(meetingsAt(place).entries);
      return entries.empty() ? 0 : census.stepsOfEntries.lookup(entries.front());
    });
    std::vector<Wait> waits;
    waits.reserve(places.size());
    for (const ir::Location place : places)
      waits.push_back(judge(place));
    program.deleteWait({}, {});
    return waits;
  }

private:
  const Census::Meetings &meetingsAt(ir::Location place) const {
    static const Census::Meetings None;
    const auto met = census.meetings.find(place);
    return met == census.meetings.end() ? None : met->second;
  }

  std::vector<ir::FunctionId> cheapestFirst(const FunctionSet &entries) const {
    std::vector<ir::FunctionId> sorted(entries.begin(), entries.end());
    std::ranges::stable_sort(sorted, {},
                             [&](ir::FunctionId id) { return census.stepsOfEntries.lookup(id); });
    return sorted;
  }

  Wait judge(ir::Location place) {
    using enum Wait::Verdict;
    const engine::WaitCall &call = census.waits.at(place);
    const Census::Meetings &meetings = meetingsAt(place);
    Wait wait{positionOf(program.module, place), call.callee,
              call.isWrapped ? Wrapped : NotReached};
    if (call.isWrapped || meetings.roots.empty())
      return wait;

    if (stepsLeft == 0) {
      wait.verdict = NotTried;
      return wait;
    }

    program.deleteWait(call.instructions, call.holders);
    Rewatchers watchers(first);
    bool isCutShort = false;
    size_t runsSeen = 0;
    engine::Replay replay{cheapestFirst(meetings.entries), meetings.roots,
                          program.callGraph.withCallers(call.holders)};
    replay.functions.insert(meetings.roots.begin(), meetings.roots.end());
    replay.mayRun = [&](uint64_t spent, ir::FunctionId id) {
      if (!wait.finding && std::exchange(runsSeen, watchers.runs) != watchers.runs)
        wait.finding = newFinding(watchers);
      if (wait.finding)
        return false;
      const bool isAffordable = spent + census.stepsOfEntries.lookup(id) < stepsLeft;
      isCutShort |= !isAffordable;
      return isAffordable;
    };
    stepsLeft -= std::min(stepsLeft, exploration.replay(replay, watchers));
    if (!wait.finding)
      wait.finding = newFinding(watchers);
    wait.verdict = wait.finding       ? Understood
                   : isCutShort       ? NotTried
                   : meetings.hasWork ? NoConflict
                                      : NoWork;
    return wait;
  }

  /// A warning that the user would get, and does not get now.
  std::optional<Finding> newFinding(const Watchers &watchers) const {
    const auto isKnown = [&](const Finding &finding) {
      return llvm::any_of(known, [&](const Finding &old) {
        return old.position == finding.position && old.check == finding.check;
      });
    };
    std::vector<Finding> findings = watchers.findings();
    if (llvm::all_of(findings, isKnown))
      return std::nullopt;
    findings.insert(findings.begin(), known.begin(), known.end());
    keepReported(findings, options);
    const auto added = llvm::find_if_not(findings, isKnown);
    return added == findings.end() ? std::nullopt : std::optional(std::move(*added));
  }

  engine::Program &program;
  const AnalysisOptions &options;
  const engine::Exploration &exploration;
  const Watchers &first;
  const Census &census;
  const std::vector<Finding> known;
  uint64_t stepsLeft;
};

} // namespace

std::vector<Wait> judgeWaits(engine::Program &program, const AnalysisOptions &options,
                             const engine::Exploration &exploration, const Watchers &first,
                             const Census &census) {
  return Judge(program, options, exploration, first, census).run();
}

} // namespace streamtidy
