// Runs chosen functions several times while a check decides their comparisons, to see what they do
// if two pointers are equal or if a version is newer.
//
// All runs share one set of values, so an access path such as `dst->data` is one value in each.

#pragma once

#include "cuda/Machine.h"

namespace streamtidy::engine {

class WhatIf : protected Observer {
public:
  const Context &engineContext() const { return context; }
  /// The functions whose bodies any run has entered.
  const FunctionSet &entered() const { return enteredFunctions; }

protected:
  explicit WhatIf(const Program &program);

  llvm::SmallVector<Value, 6> unknownArguments(ir::FunctionId function);
  /// Returns the paths that leave the function, by a return or by an exception.
  States run(ir::FunctionId function, llvm::ArrayRef<Value> arguments, uint64_t budget,
             State start = {});

  /// A number of the check's own. Paths with different marks are never merged.
  int64_t markOf(const State &state) const { return values[state.mark].number; }
  void setMark(State &state, int64_t mark) { state.mark = values.constant(mark); }

  virtual void onCall(const Call &, State &) = 0;
  virtual void onReturn(const Call &, State &) = 0;
  /// `difference` is compared with 0, and `result` may be replaced.
  virtual void onComparison(Site, Value difference, Value &result, State &) = 0;
  /// After any other instruction that computes, accesses memory or launches.
  virtual void onInstruction(Site, llvm::ArrayRef<Value> operands, Value &result, State &) = 0;
  virtual void onBranch(Site, Value condition, bool isTaken, State &) = 0;
  virtual void onAbort(Site, const State &) = 0;

  const Program &program;
  FieldFacts facts;
  Machine context;
  Values &values;
  FunctionSet enteredFunctions;

private:
  bool followsValues() const final { return true; }
  void beforeCall(Context &, const Call &call, State &state) final;
  void afterCall(Context &, const Call &call, State &state) final;
  void afterInstruction(Context &, Site site, llvm::ArrayRef<Value> operands, Value &result,
                        State &state) final;
  void onBranch(Context &, Site site, Value condition, bool isTaken, State &state) final;
  void onAbort(Context &, Site site, const State &state) final;
};

/// The steps that one check may spend on a module.
class WhatIfBudget {
public:
  /// The function at which the budget runs out is added to `cutShort`.
  WhatIfBudget(uint64_t limit, uint64_t &total, std::vector<std::string> &cutShort)
      : end(total + limit), total(total), cutShort(cutShort) {}

  bool allows(const Program &program, ir::FunctionId id);
  void charge(uint64_t steps) { total += steps; }

private:
  uint64_t end;
  uint64_t &total;
  std::vector<std::string> &cutShort;
  bool isSpent = false;
};

} // namespace streamtidy::engine
