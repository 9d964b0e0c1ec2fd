// A method runs on an object that its constructor has made, so that what the constructor decided
// together, such as a flag and a stream, stays consistent. The methods of a small class also run
// one after another.

#include "explore/python/Entries.h"

#include "cuda/order/Order.h"
#include "symex/Paths.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::engine::python {
namespace {

using namespace ir::dynamic;
using Id = ir::FunctionId;

/// A class with more public methods is only tried with one method again and again.
constexpr size_t MostPairedMethods = 6;
constexpr uint64_t SequenceBudget = 30'000;
constexpr uint64_t ModuleBudget = 600'000;

class Explorer {
public:
  Explorer(const Definitions &definitions, bool isStrict, Audience &audience, Judge &judge)
      : program(definitions.program), definitions(definitions), judge(judge),
        stage{program, isStrict, audience} {}

  Exploration run() {
    std::map<ir::TypeId, std::vector<Id>> byClass;
    std::vector<Id> closures;
    for (const auto [id, function] : llvm::enumerate(program.module.functions)) {
      if (!function.isExternal || !function.hasBody())
        continue;
      if (function.name == "<module>")
        runScript(id);
      else if (function.kind == ir::Function::Kind::Lambda)
        closures.push_back(id);
      else
        byClass[definitions.classOf(id)].push_back(id);
    }
    for (const auto &[type, functions] : byClass)
      runGroup(type, functions);
    llvm::erase_if(closures, [&](Id id) { return stage.coverage.entered.contains(id); });
    runGroup(ir::None, closures);
    summary.steps = stage.steps;
    return std::move(summary);
  }

private:
  bool isAboutOrder(Id id) const { return definitions.isDecorated(id, OrderMark); }
  /// It only calls what is of interest, and its own caller has run it.
  bool isSettled(Id id) const {
    return definitions.isDecorated(id, CallerMark) && program.function(id).isPrivate &&
           stage.coverage.finished.contains(id);
  }
  llvm::StringRef shortName(Id id) const {
    const llvm::StringRef name = program.function(id).name;
    return name.substr(name.rfind('.') + 1);
  }
  bool isConstructor(Id id) const {
    return shortName(id) == "__init__" || shortName(id) == "__post_init__";
  }

  void watch(Session &session) {
    judge.beforeSession(session);
    stage.audience.attend(session.context, stage.nextRun++, Races | CaptureRules | Leaks);
  }

  void close(Session &session) {
    session.runtime.arrays.settleDoubts();
    judge.afterSession();
    for (const auto &callee : session.context.withholdingCallees)
      summary.withholdingCallees[callee.first().str()] += callee.second;
  }

  void runScript(Id id) {
    if (!isAboutOrder(id))
      return;
    Session session(stage, definitions, judge);
    watch(session);
    session.call(session.start(true), id);
    noteEntry(session, id);
    close(session);
  }

  void noteEntry(Session &session, Id id) {
    ++summary.entryPoints;
    if (std::exchange(session.context.hasSpentBudget, false) &&
        !llvm::is_contained(summary.spentBudgets, id))
      summary.spentBudgets.push_back(id);
  }

  std::optional<Value> selfFor(Session &session, Id id, std::optional<Value> instance) const {
    if (!instance || definitions.isDecorated(id, "staticmethod"))
      return std::nullopt;
    return definitions.isDecorated(id, "classmethod")
               ? session.runtime.objects.name(program.type(definitions.classOf(id)).name)
               : instance;
  }

  void runGroup(ir::TypeId type, llvm::ArrayRef<Id> functions) {
    if (llvm::none_of(functions, [&](Id id) { return isAboutOrder(id); }))
      return;
    Session session(stage, definitions, judge);
    watch(session);
    State fresh = session.start();
    const std::optional<Value> instance =
        type == ir::None ? std::nullopt : std::optional(session.construct(fresh, type));
    State general = fresh;
    if (instance)
      session.runtime.forgetChanges(general, *instance);
    runClosures(session, general, 0);
    for (const Id id : functions)
      if (isAboutOrder(id) && (!instance || !isConstructor(id)) && !isSettled(id))
        runEntry(session, general, id, selfFor(session, id, instance), std::nullopt);
    if (instance)
      runSequences(session, fresh, *instance, functions);
    close(session);
  }

  void runEntry(Session &session, State state, Id id, std::optional<Value> self,
                std::optional<Value> parent) {
    if (stage.steps + session.context.steps > ModuleBudget)
      return summary.spentBudgets.push_back(id);
    const bool isRoot = !program.function(id).isPrivate || parent;
    const size_t closures = session.runtime.closures.size();
    const llvm::SaveAndRestore budget(session.runtime.calleeBudget,
                                      session.runtime.calleeBudget /
                                          (definitions.isDecorated(id, CallerMark) ? 5 : 1));
    judge.beforeEntry(state, id, isRoot);
    States exits = session.call(std::move(state), id, self, parent);
    noteEntry(session, id);
    judge.afterEntry(exits);
    // The caller allocates next.
    for (State &exit : exits)
      if (isRoot)
        session.runtime.arrays.reuseBlocksAfterwards(exit);
    merge(session.context, exits);
    if (!exits.empty())
      runClosures(session, exits.front(), closures);
  }

  /// A closure that was handed out as a hook runs later, on what it has captured.
  void runClosures(Session &session, State state, size_t first) {
    session.context.order.forget(state);
    for (size_t index = first, end = session.runtime.closures.size(); index < end; ++index) {
      const Object &closure = session.runtime.objects.of(session.runtime.closures[index]);
      const auto id = static_cast<Id>(session.context.values[closure.parts[0]].number);
      if (isAboutOrder(id) && !stage.coverage.entered.contains(id) &&
          state.memory.find(closure.parts[1]))
        runEntry(session, state, id, std::nullopt, closure.parts[1]);
    }
  }

  /// Gives how many races there are between the calls, and reports them if there is an assumption.
  size_t runSequence(Session &session, const State &start, Value instance, llvm::ArrayRef<Id> calls,
                     std::string assumption = "") {
    Arrays &arrays = session.runtime.arrays;
    size_t races = 0;
    const Value born = session.context.values.watermark();
    arrays.countsAcrossCalls = [&](const Use &earlier, const Use &later) {
      const Values &values = session.context.values;
      // A caller that passes the streams can order them.
      const auto isGiven = [&](const Use &use) {
        return use.stream && values.traits(*use.stream).isParameter && *use.stream >= born;
      };
      const bool isOwn = (values.kind(earlier.footprint.buffer) == Kind::Object ||
                          session.runtime.objects.of(earlier.footprint.buffer).home) &&
                         !isGiven(earlier) && !isGiven(later);
      races += isOwn;
      return isOwn && !assumption.empty();
    };
    States states{start};
    for (const auto [index, id] : llvm::enumerate(calls)) {
      arrays.boundary = session.context.order.uses.size();
      if (index > 0)
        session.context.assumption = {id, assumption.empty() ? after(calls[index - 1], id)
                                                             : assumption};
      for (State &state : std::exchange(states, {}))
        for (State &exit : session.call(std::move(state), id, selfFor(session, id, instance))) {
          session.consume(exit, exit.returned);
          states.push_back(std::move(exit));
        }
      merge(session.context, states);
    }
    arrays.boundary = 0;
    session.context.assumption.reset();
    session.context.hasSpentBudget = false;
    return races;
  }

  std::string after(Id first, Id second) const {
    return ("when '" + shortName(second) + "' is called " +
            (first == second ? "again" : "after '" + shortName(first).str() + "'"))
        .str();
  }

  /// A race between two calls counts only if no other public method would order them.
  void runSequences(Session &session, const State &start, Value instance,
                    llvm::ArrayRef<Id> functions) {
    const auto methods = llvm::filter_to_vector(functions, [&](Id id) {
      return !isConstructor(id) &&
             (!shortName(id).starts_with("_") ||
              llvm::is_contained({"__call__", "__next__", "__getitem__", "__exit__"},
                                 shortName(id)));
    });
    const uint64_t limit = session.context.steps + SequenceBudget;
    for (const Id first : methods)
      for (const Id second : methods) {
        // A caller in view shows the order in which it is meant to be called.
        if (program.function(first).isPrivate || program.function(second).isPrivate ||
            shortName(first) == "__exit__" || (!isAboutOrder(first) && !isAboutOrder(second)) ||
            (first != second && methods.size() > MostPairedMethods) ||
            session.context.steps > limit || stage.steps + session.context.steps > ModuleBudget)
          continue;
        const auto calls =
            first == second ? std::vector{first, first, first} : std::vector{first, second};
        if (runSequence(session, start, instance, calls) > 0 &&
            llvm::all_of(methods, [&](Id waiter) {
              std::vector<Id> ordered;
              for (const Id id : calls)
                ordered.insert(ordered.end(), {id, waiter});
              ordered.pop_back();
              return waiter == first || waiter == second || !mayWait(waiter) ||
                     runSequence(session, start, instance, ordered) > 0;
            }))
          runSequence(session, start, instance, calls, after(first, second));
      }
  }

  bool mayWait(Id id) const { return isAboutOrder(id) || program.info(id).summary & Waits; }

  const Program &program;
  const Definitions &definitions;
  Judge &judge;
  Stage stage;
  Exploration summary;
};

} // namespace

Exploration explore(const Definitions &definitions, bool isStrict, Audience &audience,
                    Judge &judge) {
  return Explorer(definitions, isStrict, audience, judge).run();
}

} // namespace streamtidy::engine::python
