// Only the host's own code is watched: kernels are not run, and pending work is not kept.

#include "explore/WhatIf.h"

#include "symex/Interpreter.h"

namespace streamtidy::engine {

WhatIf::WhatIf(const Program &program)
    : program(program), context(program, facts, *this), values(context.values) {
  context.runsKernels = false;
}

llvm::SmallVector<Value, 6> WhatIf::unknownArguments(ir::FunctionId function) {
  Coverage coverage;
  return Interpreter(context, coverage).unknownArguments(function);
}

States WhatIf::run(ir::FunctionId function, llvm::ArrayRef<Value> arguments, uint64_t budget,
                   State start) {
  Coverage coverage;
  States exits =
      Interpreter(context, coverage).runEntry(function, arguments, std::move(start), budget);
  enteredFunctions.insert(coverage.entered.begin(), coverage.entered.end());
  return exits;
}

void WhatIf::beforeCall(Context &, const Call &call, State &state) {
  if (!context.detachedSince)
    onCall(call, state);
}

void WhatIf::afterCall(Context &, const Call &call, State &state) {
  if (context.detachedSince)
    return;
  context.tell(&Domain::forget, state);
  onReturn(call, state);
}

void WhatIf::afterInstruction(Context &, Site site, llvm::ArrayRef<Value> operands, Value &result,
                              State &state) {
  if (isComparison(site.instruction->opcode))
    onComparison(site, values.subtract(operands[0], operands[1]), result, state);
  else
    onInstruction(site, operands, result, state);
}

void WhatIf::onBranch(Context &, Site site, Value condition, bool isTaken, State &state) {
  if (!context.detachedSince)
    onBranch(site, condition, isTaken, state);
}

void WhatIf::onAbort(Context &, Site site, const State &state) {
  if (!context.detachedSince)
    onAbort(site, state);
}

bool WhatIfBudget::allows(const Program &program, ir::FunctionId id) {
  if (total > end && !std::exchange(isSpent, true))
    cutShort.push_back(program.function(id).name);
  if (isSpent)
    program.concede("a check's what-if runs spent their budget, and this function is not run", id,
                    nullptr, 1);
  return !isSpent;
}

} // namespace streamtidy::engine
