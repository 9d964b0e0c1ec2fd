// Tracks what must run when control leaves a scope, normally or by an exception.

#include "frontend/Cleanups.h"

#include "llvm/Support/SaveAndRestore.h"

namespace streamtidy::frontend {

void Cleanups::push(Action action) {
  entries.push_back({top, std::move(action), builder.location});
  top = entries.size() - 1;
}

void Cleanups::pushHandler(ir::BlockId block) {
  push([](Exit) {});
  entries.back().unwindBlock = block;
}

void Cleanups::emitDownTo(Scope scope, Scope skipped) {
  const llvm::SaveAndRestore keepTop(top);
  while (top != scope && top != Outermost) {
    const Scope leaving = std::exchange(top, entries[top].below);
    if (leaving != skipped)
      entries[leaving].action(Exit::Normal);
  }
}

void Cleanups::popTo(Scope scope) {
  emitDownTo(scope);
  top = scope;
}

ir::BlockId Cleanups::unwindTarget() {
  if (top == Outermost || isUnwinding)
    return ir::None;
  std::vector<Scope> missing;
  for (Scope scope = top; scope != Outermost && entries[scope].unwindBlock == ir::None;
       scope = entries[scope].below) {
    entries[scope].unwindBlock = builder.newBlock();
    missing.push_back(scope);
  }
  const llvm::SaveAndRestore unwinding(isUnwinding, true);
  const llvm::SaveAndRestore keepLocation(builder.location);
  const ir::BlockId resumed = builder.currentBlock();
  for (Scope scope : missing) {
    const Entry &entry = entries[scope];
    builder.moveTo(entry.unwindBlock);
    builder.location = entry.location;
    entry.action(Exit::Unwinding);
    builder.emit(ir::Opcode::Unwind).target =
        entry.below == Outermost ? ir::None : entries[entry.below].unwindBlock;
  }
  builder.moveTo(resumed);
  return entries[top].unwindBlock;
}

Cleanups::Scope Cleanups::commonAncestor(Scope a, Scope b) const {
  // An entry is always newer, so has a higher index, than the one below it.
  while (a != b && a != Outermost && b != Outermost) {
    Scope &newer = a > b ? a : b;
    newer = entries[newer].below;
  }
  return a == b ? a : Outermost;
}

} // namespace streamtidy::frontend
