// A host thread runs to its end where it is started, which is one real interleaving unless it waits
// for another thread. If it may, its body is still checked, but to its parent it is an unseen call.

#include "symex/Interpreter.h"

#include "symex/UnseenCall.h"

namespace streamtidy::engine {
namespace {

constexpr unsigned DeepestThread = 32;

/// A library's variable that belongs to no handle, such as the current device.
bool isPerThread(const Values &values, Value base) {
  return values.kind(base) == Kind::Hidden && values[base].terms.empty();
}

void restorePerThreadVariables(const Values &values, Memory &memory, const Memory &before) {
  for (const Memory::Entry &object : llvm::to_vector(memory.objects()))
    if (isPerThread(values, object.base))
      memory.erase(object.base);
  for (const Memory::Entry &object : before.objects())
    if (isPerThread(values, object.base))
      memory.edit(object.base) = *object.cells;
}

/// A block that held nothing before is the thread's own, or the place for its result.
bool changesSharedMemory(const Values &values, const Memory &after, const Memory &before) {
  return llvm::any_of(after.objects(), [&](const Memory::Entry &object) {
    const Cells *cells = before.find(object.base);
    return values.kind(object.base) != Kind::Hidden &&
           (cells ? *cells != *object.cells : values.traits(object.base).space != Space::Heap);
  });
}

} // namespace

States Interpreter::runThread(const Call &call, State state) {
  Values &values = context.values;
  std::optional<States> exits;
  HostThread thread{values.object(Space::Unknown, "thread")};
  if (!context.detachedSince && callDepth < DeepestThread) {
    const auto takeThreadLocals = [&] {
      const auto taken = llvm::to_vector(llvm::make_filter_range(globals, [&](const auto &entry) {
        return context.program.module.globals[entry.first].isThreadLocal;
      }));
      for (const auto &entry : taken)
        globals.erase(entry.first);
      return taken;
    };
    const auto threadLocals = takeThreadLocals();
    const uint64_t remaining = current->stepLimit - std::min(current->stepLimit, context.steps);
    std::swap(thread, context.thread);
    exits = invoke(call, state, context.steps + remaining / 2);
    std::swap(thread, context.thread);
    takeThreadLocals();
    globals.insert(threadLocals.begin(), threadLocals.end());
    context.hasSpentBudget |= !exits;
  }
  if (exits)
    llvm::erase_if(*exits, [](const State &exit) { return exit.isUnwinding; });
  if (!exits || thread.mayBlock || llvm::all_of(*exits, std::mem_fn(&State::hasFailed))) {
    context.concede("a thread is too long or may block, and counts as unseen",
                    context.program.operationsUnder(call.calleeId));
    applyUnseenCall(context, call, state);
    return {std::move(state)};
  }
  finishedThreads.insert(thread.id.id);
  for (State &exit : *exits) {
    restorePerThreadVariables(values, exit.memory, state.memory);
    if (!thread.maySignal && !changesSharedMemory(values, exit.memory, state.memory))
      context.tell(&Domain::endThread, exit, state, thread.id);
    exit.returned = thread.id;
  }
  return std::move(*exits);
}

} // namespace streamtidy::engine
