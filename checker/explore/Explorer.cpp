// Constructors run first, so that methods find the facts about their fields. An entry point that
// was told a fact which later changed runs again, if that is cheap or may take back an alarm.

#include "explore/Explorer.h"

#include "analysis/Interface.h"
#include "cuda/contract/Contract.h"
#include "cuda/order/Identity.h"
#include "explore/Doubts.h"
#include "explore/Harnesses.h"

#include <set>

namespace streamtidy::engine {
namespace {

/// For all the instances of one template as entry points, which mostly go the same way.
constexpr uint64_t TemplateBudget = 2 * Interpreter::EntryBudget;

/// Races are not looked for on an error path, so a function that only one of those enters is new.
class Visits : public Domain {
public:
  Visits(Context &context, llvm::DenseSet<ir::FunctionId> &visited)
      : Domain(context), visited(visited) {}

  void enter(State &state, const Call &call, FrameId) override {
    if (!state.hasFailed)
      visited.insert(call.calleeId);
  }

private:
  llvm::DenseSet<ir::FunctionId> &visited;
};

class Explorer {
public:
  Explorer(const Program &program, bool isStrict, Audience &audience)
      : program(program), stage{program, isStrict, audience} {}

  void focusOn(llvm::ArrayRef<std::string> files) {
    FunctionSet inside;
    FunctionSet constructors; // For the facts about fields.
    for (auto [id, function] : llvm::enumerate(program.module.functions)) {
      if (function.location.isValid() && function.hasBody() &&
          llvm::is_contained(files, program.module.files[function.location.file].path))
        inside.insert(id);
      else if (function.kind == ir::Function::Kind::Constructor &&
               program.info(id).summary & Creates)
        constructors.insert(id);
    }
    stage.focus = program.callGraph.withCallers(std::move(inside));
    stage.focus->merge(constructors);
  }

  Exploration run() {
    learnSharedStreams(program, stage.facts);
    std::vector<ir::FunctionId> candidates;
    for (auto [id, function] : llvm::enumerate(program.module.functions))
      if (isCandidate(id) && !isSpareCopy(id) && (!stage.focus || stage.focus->contains(id)))
        candidates.push_back(id);
    std::ranges::stable_partition(
        candidates, [&](ir::FunctionId id) { return program.info(id).summary & Creates; });

    for (ir::FunctionId id : candidates)
      if (isCalledFromOutside(id))
        runEntry(id, false);
    // Callbacks and thread bodies that no run has reached.
    for (ir::FunctionId id : candidates)
      if (!program.info(id).hasCaller && !visited.contains(id))
        runEntry(id, program.function(id).kind == ir::Function::Kind::Lambda ||
                         program.info(id).isAddressTaken);
    runWhatWasMissed(candidates);

    for (auto &[id, entry] : entries)
      if (llvm::any_of(entry.consulted, [&](const auto &answer) {
            return stage.facts.lookup(answer.first) != answer.second;
          }))
        runEntry(id, entry.hasHiddenCallers);
    for (ir::FunctionId id : candidates)
      if (isOnlyCalledAcrossFiles(id) && (program.info(id).summary & Creates) &&
          !entries.contains(id))
        searchForLeaks(id);
    runExports(stage, judged, profiles);
    runOmitters(stage);
    runDuringCaptures(stage, profiles);
    // What life cycles add to the profiles must not change which ones a replay chooses.
    Profiles extended = profiles;
    runLifeCycles(stage, extended);
    runMoves(stage);
    return summarize();
  }

  uint64_t runAgain(const Replay &replay, Audience &audience) const {
    Explorer again(program, stage.isStrict, audience);
    again.stage.facts = stage.facts;
    again.stage.coverage = stage.coverage;
    again.stage.replay = &replay;
    again.stage.givenStream = stage.givenStream;
    again.profiles = profiles;
    for (const ir::FunctionId id : replay.entries)
      if (replay.mayRun(again.stage.steps, id))
        again.runEntry(id, entries.at(id).hasHiddenCallers);
    runExports(again.stage, judged, again.profiles);
    runOmitters(again.stage);
    runDuringCaptures(again.stage, again.profiles);
    runLifeCycles(again.stage, again.profiles);
    return again.stage.steps;
  }

private:
  struct Entry {
    bool hasHiddenCallers = false;
    bool hasSpentBudget = false;
    FieldFacts::Answers consulted;
    llvm::StringMap<uint64_t> withholdingCallees;
  };

  bool isCandidate(ir::FunctionId id) const {
    const ir::Function &function = program.function(id);
    return function.hasBody() && !function.isSystem &&
           function.side <= ir::Function::Side::HostDevice && !program.info(id).model &&
           (program.info(id).summary & IsTracked);
  }

  /// A linked module has a header's static function once for each file, even where it is unused.
  bool isSpareCopy(ir::FunctionId id) {
    const ir::Function &function = program.function(id);
    return !program.info(id).hasCaller && !program.info(id).isAddressTaken &&
           !unused.emplace(function.location, function.symbol).second;
  }

  bool isCalledFromOutside(ir::FunctionId id) const {
    const ir::Function &function = program.function(id);
    return !program.info(id).hasCaller && function.kind != ir::Function::Kind::Lambda &&
           (function.isExternal || function.kind == ir::Function::Kind::Initializer);
  }

  bool isOnlyCalledAcrossFiles(ir::FunctionId id) const {
    return program.info(id).hasCaller && !program.info(id).hasCallerInItsFile &&
           program.isLinked(program.function(id));
  }

  /// Deep in a linked program, budgets and values that were given up hide error paths. A leak is
  /// wrong whoever calls, so for those the function is also judged alone.
  void searchForLeaks(ir::FunctionId id) {

    Machine context(program, stage.facts, stage.bystander);
    context.isStrict = stage.isStrict;
    context.runsKernels = false;
    context.fields.learns = false;
    stage.audience.attend(context, id, Leaks);
    Interpreter interpreter(context, stage.coverage);
    interpreter.runEntry(id, interpreter.unknownArguments(id));
    stage.steps += context.steps;
    entries[id].hasSpentBudget = context.hasSpentBudget;
  }

  /// Budgets, error paths, recursion and the call depth keep callers from running a function.
  void runWhatWasMissed(llvm::ArrayRef<ir::FunctionId> candidates) {
    const FunctionSet wanted(candidates.begin(), candidates.end());
    const auto isMissed = [&](ir::FunctionId id) {
      return wanted.contains(id) && !entries.contains(id) &&
             (!visited.contains(id) || stage.coverage.tooCostly.contains(id));
    };
    // Going round a cycle backwards would run all of it again for each of its functions.
    for (const ir::FunctionId id : program.callGraph.outermostFirst(wanted))
      if (isMissed(id) && program.callGraph.isRecursive(id))
        runEntry(id, true);
    // Callers tend to come later in a file, and running them first covers their callees.
    for (const ir::FunctionId id : llvm::reverse(candidates))
      if (isMissed(id))
        runEntry(id, true);
  }

  void runEntry(ir::FunctionId id, bool hasHiddenCallers) {
    uint64_t &spent = stepsByTemplate[program.function(id).location];
    if (spent > TemplateBudget && !entries.contains(id)) {
      program.concede("the instances of a template spent their budget, and this one is not run",
                      id);
      entries[id] = {hasHiddenCallers, true};
      return;
    }
    Machine context(program, stage.facts, stage.bystander);
    context.isStrict = stage.isStrict;
    context.add<Visits>(visited);
    watchGivenStreams(stage, context);
    if (isLinked)
      context.add<Doubts>(doubted);
    if (program.interface().isExported(id) &&
        (!hasHiddenCallers || !program.interface().hasStream(id))) {
      context.add<Contract>();
      judged.insert(id);
    }
    if (!program.info(id).hasCaller)
      context.add<Profiler>(profiles[id]);
    stage.audience.attend(context, id, AllTopics);
    context.hasHiddenCallers = hasHiddenCallers;
    Interpreter interpreter(context, stage.coverage);
    interpreter.runEntry(id, interpreter.unknownArguments(id));
    stage.steps += context.steps;
    spent += context.steps;
    entries[id] = {hasHiddenCallers, context.hasSpentBudget, context.fields.consulted(),
                   std::move(context.withholdingCallees)};
    // A second run would spend the budget again, with no alarm to take back.
    if (context.hasSpentBudget && !stage.audience.hasOrderingFindings(id))
      entries[id].consulted.clear();
  }

  Exploration summarize() const {
    Exploration summary{entries.size(), stage.steps};
    for (const auto &[id, entry] : entries) {
      if (entry.hasSpentBudget)
        summary.spentBudgets.push_back(id);
      for (const auto &callee : entry.withholdingCallees)
        summary.withholdingCallees[callee.first().str()] += callee.second;
    }
    for (const ir::FunctionId id : stage.unfinished)
      if (!llvm::is_contained(summary.spentBudgets, id))
        summary.spentBudgets.push_back(id);
    summary.doubted = doubted;
    for (const ir::FunctionId id : llvm::seq<ir::FunctionId>(program.module.functions.size()))
      if (isLinked && isCandidate(id) &&
          (!visited.contains(id) || stage.coverage.tooCostly.contains(id)))
        summary.doubted.insert(id);
    return summary;
  }

  const Program &program;
  Stage stage;
  const bool isLinked = llvm::any_of(program.module.files, std::mem_fn(&ir::File::isLinkedSource));
  Profiles profiles;
  FunctionSet doubted;
  llvm::DenseSet<ir::FunctionId> visited;
  std::set<ir::FunctionId> judged; ///< Against their contract.
  std::map<ir::FunctionId, Entry> entries;
  std::set<std::pair<ir::Location, llvm::StringRef>> unused;
  std::map<ir::Location, uint64_t> stepsByTemplate;
};

} // namespace

Exploration explore(const Program &program, bool isStrict, Audience &audience,
                    llvm::ArrayRef<std::string> focus) {
  const auto explorer = std::make_shared<Explorer>(program, isStrict, audience);
  if (!focus.empty())
    explorer->focusOn(focus);
  Exploration exploration = explorer->run();
  exploration.replay = std::bind_front(&Explorer::runAgain, explorer);
  return exploration;
}

} // namespace streamtidy::engine
