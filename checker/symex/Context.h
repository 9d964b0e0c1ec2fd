// What all the paths of one entry point share.

#pragma once

#include "analysis/Program.h"
#include "symex/Domain.h"
#include "symex/Fields.h"
#include "symex/Observer.h"
#include "symex/Repeats.h"

#include <llvm/ADT/DenseSet.h>

#include <set>

namespace streamtidy::engine {

/// Applies a model in place of the callee's body.
using ModelSemantics = States (*)(Interpreter &, const Call &, const models::FunctionModel &,
                                  State);

/// The host thread that is running. Another runs to its end where it is started.
struct HostThread {
  Value id;               ///< 0 for the entry point's own.
  bool mayBlock = false;  ///< It may have waited for another, so that order is not a real one.
  bool maySignal = false; ///< It called something through which others may learn how far it is.
};

struct Context {
  Context(const Program &program, FieldFacts &facts, Observer &observer, ModelSemantics applyModel)
      : program(program), observer(observer), applyModel(applyModel),
        fields(program, values, facts) {
    values.concede = [this](llvm::StringLiteral reason) { concede(reason); };
  }

  const Program &program;
  Observer &observer;
  ModelSemantics applyModel;
  /// For a dynamic language: carries out each call that names no function.
  std::function<States(const Call &, State)> runOperation;
  bool isStrict = false;
  /// The entry point is called from this module, out of the engine's sight, so its arguments are
  /// not every value of their types.
  bool hasHiddenCallers = false;

  Values values;
  Fields fields;
  Repeats repeats{values};
  HostThread thread;
  Memory constants; ///< The globals that never change.
  std::deque<Choice> choices;
  std::vector<Invocation> invocations;
  std::deque<llvm::SmallVector<Value, 4>> arguments; ///< Of each invocation, then its destination.
  /// The unknown values that have bounded a loop, each with the first such loop's branch.
  llvm::DenseMap<uint32_t, Site> loopBounds;
  /// The members that a loop's summary has stored to, through an element that stands for the rest.
  std::set<std::tuple<Value, uint32_t, int64_t>> summarizedStores;
  /// Set while a body runs apart from the path, only to show what it accesses. Objects from this
  /// value on are its own.
  std::optional<Value> detachedSince;
  unsigned summaryDepth = 0; ///< How many running loops are in the iteration for all the rest.
  /// The oldest counter of the running loops that only compute.
  std::optional<Value> sweepingSince;

  Site running; ///< The instruction that is being executed.
  uint64_t steps = 0;
  bool hasSpentBudget = false;
  llvm::StringMap<uint64_t> withholdingCallees;

  std::vector<std::unique_ptr<Domain>> domains; ///< Each is told of things in this order.

  template <class Added, class... Arguments> Added &add(Arguments &&...arguments) {
    auto added = std::make_unique<Added>(*this, std::forward<Arguments>(arguments)...);
    return static_cast<Added &>(*domains.emplace_back(std::move(added)));
  }
  /// Calls a hook of every domain.
  template <class Hook, class... Arguments> void tell(Hook hook, Arguments &&...arguments) {
    for (const auto &domain : domains)
      (*domain.*hook)(arguments...);
  }
  bool has(const State &state, Concern concern) const {
    return llvm::any_of(domains, [&](const auto &domain) { return domain->has(state, concern); });
  }

  /// The one door for every guess and every limit: `--stats` lists the reason, which is a string
  /// literal, with the place that is running. It ranks them by how many operations, uses of memory
  /// or resources they hide from the checks; one that only blurs a value hides none by itself.
  void concede(llvm::StringLiteral reason, size_t hidden = 0) const;
  /// How many uses of memory and resources the path holds.
  size_t countTracked(const State &state) const;

  const ir::Function &functionAt(FrameId frame) const {
    return program.function(invocations[frame].function);
  }
};

} // namespace streamtidy::engine
