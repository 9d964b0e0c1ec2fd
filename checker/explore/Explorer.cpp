// Constructors run first, so that methods find the facts about their fields. An entry point that
// was told a fact which later changed runs again, if that is cheap or may take back an alarm.
//
// A large linked program runs its entry points in batches. The program alone decides what is in
// each, so the findings are the same with any number of threads.

#include "explore/Explorer.h"

#include "analysis/Interface.h"
#include "cuda/contract/Contract.h"
#include "cuda/order/Identity.h"
#include "explore/Doubts.h"
#include "explore/Harnesses.h"
#include "explore/Parallel.h"

#include <list>
#include <set>

namespace streamtidy::engine {
namespace {

/// For all the instances of one template as entry points, which mostly go the same way.
constexpr uint64_t TemplateBudget = 2 * Interpreter::EntryBudget;
constexpr size_t LeastForBatches = 100;
constexpr size_t BatchSize = 32;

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
  Explorer(const Program &program, bool isStrict, Audience &audience, unsigned threads = 1)
      : program(program), stage{program, isStrict, audience}, threads(threads) {}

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

    if (isLinked && candidates.size() >= LeastForBatches)
      batchSize = BatchSize;

    const auto firstPlain = llvm::find_if(
        candidates, [&](ir::FunctionId id) { return !(program.info(id).summary & Creates); });
    for (const auto part : {llvm::ArrayRef(candidates).take_front(firstPlain - candidates.begin()),
                            llvm::ArrayRef(candidates).drop_front(firstPlain - candidates.begin())})
      runEach(part, [&](ir::FunctionId id) {
        return isCalledFromOutside(id) ? Start::Plain : Start::No;
      });
    // Callbacks and thread bodies that no run has reached.
    runEach(candidates, [&](ir::FunctionId id) {
      if (program.info(id).hasCaller || visited.contains(id))
        return Start::No;
      return program.function(id).kind == ir::Function::Kind::Lambda ||
                     program.info(id).isAddressTaken
                 ? Start::WithHiddenCallers
                 : Start::Plain;
    });
    runWhatWasMissed(candidates);

    runEach(llvm::to_vector(llvm::make_first_range(entries)), [&](ir::FunctionId id) {
      const Entry &entry = entries.at(id);
      if (llvm::all_of(entry.consulted, [&](const auto &answer) {
            return stage.facts.lookup(answer.first) == answer.second;
          }))
        return Start::No;
      return entry.hasHiddenCallers ? Start::WithHiddenCallers : Start::Plain;
    });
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
      if (const Turn turn{id, entries.at(id).hasHiddenCallers};
          replay.mayRun(again.stage.steps, id) && again.admit(turn))
        again.runBatch(turn);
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
    uint64_t steps = 0;
  };
  enum class Start : uint8_t { No, Plain, WithHiddenCallers };
  struct Turn {
    ir::FunctionId id;
    bool hasHiddenCallers;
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
    runEach(program.callGraph.outermostFirst(wanted), [&](ir::FunctionId id) {
      return isMissed(id) && program.callGraph.isRecursive(id) ? Start::WithHiddenCallers
                                                               : Start::No;
    });
    // Callers tend to come later in a file, and running them first covers their callees.
    runEach(llvm::to_vector(llvm::reverse(candidates)),
            [&](ir::FunctionId id) { return isMissed(id) ? Start::WithHiddenCallers : Start::No; });
  }

  /// Runs those that `choose` asks for when their turn comes. In a batch, a function's turn comes
  /// only after that of its callers before it, whose runs may cover it.
  void runEach(llvm::ArrayRef<ir::FunctionId> functions,
               llvm::function_ref<Start(ir::FunctionId)> choose) {
    std::list<ir::FunctionId> waiting(functions.begin(), functions.end());
    while (!waiting.empty()) {
      std::vector<Turn> batch;
      std::vector<ir::FunctionId> ahead;
      for (auto next = waiting.begin(); next != waiting.end() && batch.size() < batchSize;) {
        const ir::FunctionId id = *next;
        const Start start = choose(id);
        const bool mustWait = start != Start::No && isCalledByAny(id, ahead);
        next = mustWait ? std::next(next) : waiting.erase(next);
        const Turn turn{id, start == Start::WithHiddenCallers};
        if (start == Start::No || (!mustWait && !admit(turn)))
          continue;
        ahead.push_back(id);
        if (!mustWait)
          batch.push_back(turn);
      }
      runBatch(batch);
    }
  }

  bool isCalledByAny(ir::FunctionId id, llvm::ArrayRef<ir::FunctionId> functions) {
    if (functions.empty() || entries.contains(id))
      return false;
    const auto [callers, isNew] = allCallers.try_emplace(id);
    if (isNew)
      callers->second = llvm::to_vector<0>(program.callGraph.withCallers({id}));
    return llvm::any_of(functions, [&](ir::FunctionId caller) {
      return llvm::binary_search(callers->second, caller);
    });
  }

  bool admit(Turn turn) {
    if (stepsByTemplate[program.function(turn.id).location] <= TemplateBudget ||
        entries.contains(turn.id))
      return true;
    program.concede("the instances of a template spent their budget, and this one is not run",
                    turn.id);
    entries[turn.id] = {turn.hasHiddenCallers, true};
    return false;
  }

  /// Each run knows what the batches before have taught, and nothing of the others in its own.
  void runBatch(llvm::ArrayRef<Turn> batch) {
    if (batch.size() == 1)
      return record(batch.front().id, runEntry(batch.front(), stage, visited, doubted));
    struct Apart {
      Stage stage;
      llvm::DenseSet<ir::FunctionId> visited;
      FunctionSet doubted;
      Entry entry;
    };
    std::vector<Apart> runs(batch.size(), {stage});
    forEachInParallel(batch.size(), threads, [&](size_t index) {
      Apart &run = runs[index];
      run.entry = runEntry(batch[index], run.stage, run.visited, run.doubted);
    });
    for (const auto &[turn, run] : llvm::zip_equal(batch, runs)) {
      stage.learnFrom(run.stage);
      visited.insert(run.visited.begin(), run.visited.end());
      doubted.merge(run.doubted);
      record(turn.id, std::move(run.entry));
    }
  }

  /// Other threads may be in here too, with arguments of their own.
  Entry runEntry(Turn turn, Stage &own, llvm::DenseSet<ir::FunctionId> &reached,
                 FunctionSet &doubts) {
    const auto [id, hasHiddenCallers] = turn;
    Machine context(program, own.facts, own.bystander);
    context.isStrict = own.isStrict;
    context.add<Visits>(reached);
    watchGivenStreams(own, context);
    if (isLinked)
      context.add<Doubts>(doubts);
    std::unique_lock lock(mutex);
    if (program.interface().isExported(id) &&
        (!hasHiddenCallers || !program.interface().hasStream(id))) {
      context.add<Contract>();
      judged.insert(id);
    }
    if (!program.info(id).hasCaller)
      context.add<Profiler>(profiles[id]);
    own.audience.attend(context, id, AllTopics);
    lock.unlock();
    context.hasHiddenCallers = hasHiddenCallers;
    Interpreter interpreter(context, own.coverage);
    interpreter.runEntry(id, interpreter.unknownArguments(id));
    return {hasHiddenCallers, context.hasSpentBudget, context.fields.consulted(),
            std::move(context.withholdingCallees), context.steps};
  }

  void record(ir::FunctionId id, Entry entry) {
    stage.steps += entry.steps;
    stepsByTemplate[program.function(id).location] += entry.steps;
    // A second run would spend the budget again, with no alarm to take back.
    if (entry.hasSpentBudget && !stage.audience.hasOrderingFindings(id))
      entry.consulted.clear();
    entries[id] = std::move(entry);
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
  unsigned threads;
  size_t batchSize = 1;
  std::mutex mutex; ///< For plugging domains into a run.
  const bool isLinked = llvm::any_of(program.module.files, std::mem_fn(&ir::File::isLinkedSource));
  Profiles profiles;
  FunctionSet doubted;
  llvm::DenseSet<ir::FunctionId> visited;
  std::set<ir::FunctionId> judged; ///< Against their contract.
  std::map<ir::FunctionId, Entry> entries;
  std::set<std::pair<ir::Location, llvm::StringRef>> unused;
  std::map<ir::Location, uint64_t> stepsByTemplate;
  std::map<ir::FunctionId, llvm::SmallVector<ir::FunctionId, 0>> allCallers; ///< Sorted.
};

} // namespace

Exploration explore(const Program &program, bool isStrict, Audience &audience,
                    llvm::ArrayRef<std::string> focus, unsigned threads) {
  const auto explorer = std::make_shared<Explorer>(program, isStrict, audience, threads);
  if (!focus.empty())
    explorer->focusOn(focus);
  Exploration exploration = explorer->run();
  exploration.replay = std::bind_front(&Explorer::runAgain, explorer);
  return exploration;
}

} // namespace streamtidy::engine
