// Loops run iteration by iteration, and a path that leaves after a few is exact: it knows the
// bound, so a later loop over the same handles covers the same ones. The path that would go on runs
// one more iteration that stands for all the rest, with what the loop changes made vague.

#include "symex/Interpreter.h"

#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

/// A loop that leaves by a `break` on unknown data.
constexpr unsigned MostIterationsWithBreak = 8;
constexpr unsigned UsualRing = 4;
constexpr unsigned LongestRing = 8;
constexpr uint64_t LeastLoopBudget = 2000;

/// Replaces what changed over the last iterations by what it is after any number more.
class Widening {
public:
  Widening(Values &values, const State &older, const State &old, unsigned iterations)
      : values(values), older(older), old(old),
        counter(values.fresh(Kind::Symbol, Vague | Sweeping)),
        further(values.add(counter, -static_cast<int64_t>(iterations))) {
    values.editTraits(counter).bounds.low = iterations;
  }

  Value iterations() const { return counter; }

  void apply(State &state) {
    for (auto &[reg, value] : state.registers)
      value = widen(registerIn(older, reg), registerIn(old, reg), value);
    llvm::SmallVector<Value, 8> changed;
    for (const Memory::Entry &object : state.memory.objects())
      if (const Cells *before = old.memory.find(object.base);
          before && before != object.cells.get())
        changed.push_back(object.base);
    for (Value base : changed)
      for (Cell &cell : state.memory.edit(base))
        if (!cell.isMirror)
          cell.value = widen(cellIn(older, base, cell), cellIn(old, base, cell), cell.value);
  }

private:
  static std::optional<Value> registerIn(const State &state, ir::Register reg) {
    const auto entry =
        llvm::find_if(state.registers, [&](const auto &e) { return e.first == reg; });
    return entry == state.registers.end() ? std::nullopt : std::optional(entry->second);
  }

  std::optional<Value> cellIn(const State &state, Value base, const Cell &like) {
    const Cells *cells = state.memory.find(base);
    const Cells found =
        cells ? slice(values, *cells, like.variable, like.offset, like.end()) : Cells{};
    return found.size() == 1 && !found[0].isMirror ? std::optional(found[0].value) : std::nullopt;
  }

  Value widen(std::optional<Value> first, std::optional<Value> second, Value now) {
    if (!second || *second == now)
      return now;
    const Value step = values.subtract(now, *second);
    if (first && values.subtract(*second, *first) == step && values[step].choiceCount == 0)
      return values.add(now, values.multiply(step, further));
    const Value base = values.base(now);
    const bool isPointer = values.kind(base) == Kind::Object || values.traits(base).isPointer;
    const Value blurred = values.blurred();
    if (isPointer && base == values.base(*second))
      return values.add(base, blurred);
    Traits &traits = values.editTraits(blurred);
    traits.isPointer = isPointer;
    if (isPointer)
      traits.candidates = {now, *second};
    return blurred;
  }

  Values &values;
  const State &older;
  const State &old;
  Value counter;
  Value further;
};

/// Whether an earlier loop was bounded by the same unknown values.
bool isKnownBound(Context &context, Value condition, Site test) {
  bool isKnown = true;
  context.values.findAtom(condition, [&](Value atom) {
    const Kind kind = context.values.kind(atom);
    if (kind != Kind::Symbol && kind != Kind::Initial && kind != Kind::Apply)
      return false;
    isKnown &= context.loopBounds.try_emplace(atom.id, test).first->second != test;
    return true;
  });
  return isKnown;
}

} // namespace

void Interpreter::noteWrap(uint64_t slots) {
  if (slots > ringSize && slots <= LongestRing && !context.detachedSince)
    ringSize = slots;
}

unsigned Interpreter::iterationLimit(const Loop &loop) const {
  const bool isTracked = loop.summary & (IsTracked | CallsPointer);
  if (context.detachedSince)
    return loop.isBoundKnown && loopDepth <= 1 ? 5 : 2;
  if (loop.isBoundKnown)
    return (isTracked && loopDepth <= 1 ? 64 : 16) + 1; // The last test of the bound takes a turn.
  if (!isTracked)
    return 2;
  // A slot is first used again after one round.
  return loopDepth <= 1 ? ringSize + 1 : loopDepth == 2 ? 3 : 2;
}

bool Interpreter::admitLoopEdge(Frame &frame, Position from, Position to, Position other,
                                std::optional<Value> fork, State &state) {
  Loop *loop = frame.loop;
  if (!loop || loop->contains(to) == loop->contains(other))
    return true;
  const bool leaves = !loop->contains(to);
  const bool isAtHead = from == loop->head && other != loop->head && to != loop->head;
  if (loop->pass == Loop::Pass::Leave)
    return leaves;
  if (loop->pass == Loop::Pass::Summary) {
    if (!isAtHead || !fork)
      return true;
    // The loop got this far, so it also passed its test right after the exact iterations.
    const Value next = context.values.rewrite(
        *fork, [](const Node &node) { return node.flags & Sweeping; },
        [&](Value atom) {
          return atom == loop->counter ? std::optional(context.values.constant(loop->iteration))
                                       : std::nullopt;
        });
    const std::optional<bool> stays = state.constraints.truth(context.values, *fork);
    return !leaves && (!stays || state.constraints.assume(context.values, next, *stays));
  }
  if (!leaves || !fork || state.hasFailed)
    return true;

  if (isAtHead || other == loop->head)
    loop->isBoundKnown = false;
  else
    loop->hasUnknownBreak = true;
  const Site test{frame.id, &frame.function.blocks[frame.order.blockAt(from)].instructions.back()};
  context.tell(&Domain::leaveLoop, state, *fork, loop->start, isKnownBound(context, *fork, test));
  return true;
}

bool Interpreter::repeatsExitTest(Frame &frame, const ir::Instruction &branch, Value condition) {
  Loop *loop = frame.loop;
  return loop &&
         loop->contains(frame.order.positionOf(branch.target)) !=
             loop->contains(frame.order.positionOf(branch.otherwise)) &&
         loop->exitTests.try_emplace(condition, loop->iteration).first->second < loop->iteration;
}

void Interpreter::skipLoop(Frame &frame, ir::BlockId target, State state) {
  Loop &loop = *frame.loop;
  if (loop.summary & (CallsUnseen | CallsPointer)) {
    // Code is written for the case that its loop of waits runs at least once.
    context.concede("a loop that may wait is taken to run at least once",
                    context.countTracked(state));
    context.tell(&Domain::forget, state);
  } else if (loop.mayOrder()) {
    loop.skipping.emplace_back(target, std::move(state));
    return;
  } else if (!(loop.summary & IsTracked) && !context.detachedSince) {
    const auto isResult = [&](const ir::Instruction &instruction) {
      return instruction.result != ir::None &&
             frame.order.isLiveInto(instruction.result, frame.order.positionOf(target));
    };
    if (llvm::any_of(llvm::seq(loop.head + 1, loop.end), [&](Position position) {
          return llvm::any_of(frame.function.blocks[frame.order.blockAt(position)].instructions,
                              isResult);
        }))
      (void)state.constraints.assumeWithin(context.values, skippedSum(context.values), {1, 1});
  }
  send(frame, target, std::move(state));
}

Value Interpreter::asBoundTest(const Frame &frame, const ir::Instruction &branch, Value condition) {
  const Loop *loop = frame.loop;
  if (!loop || loop->pass == Loop::Pass::Exact ||
      loop->contains(frame.order.positionOf(branch.target)) ==
          loop->contains(frame.order.positionOf(branch.otherwise)))
    return condition;
  Values &values = context.values;
  return values.rewrite(
      condition, [](const Node &node) { return node.flags & Sweeping; },
      [&](Value atom) -> std::optional<Value> {
        if (values.kind(atom) != Kind::IsZero)
          return std::nullopt;
        const Value distance = values[atom].operand(0);
        for (const Term &term : values.terms(distance))
          if (term.value == loop->counter)
            return values.isNonNegative(values.scale(distance, term.coefficient > 0 ? 1 : -1));
        return atom;
      });
}

void Interpreter::runIteration(Frame &frame, Loop &loop) {
  if (!frame.inbox[loop.head].empty())
    runBlock(frame, loop.head);
  runBlocks(frame, loop.head + 1, loop.end);
  merge(context, frame.inbox[loop.head]);
}

void Interpreter::summarize(Frame &frame, Loop &loop, llvm::ArrayRef<State> history) {
  const std::optional<Value> outerSweep = context.sweepingSince;
  if (!(loop.summary & (IsTracked | Waits)) && !outerSweep)
    context.sweepingSince = context.values.watermark();
  context.concede("one iteration stands for the rest of a loop");
  Widening widening(context.values, history.front(), history.back(), loop.iteration);
  loop.counter = widening.iterations();
  for (State &state : frame.inbox[loop.head]) {
    widening.apply(state);
    if (loop.summary & Waits || (loop.mayOrder() && loop.summary & IsTracked)) {
      if (const size_t hidden = context.countTracked(state))
        context.concede("the rest of a long loop may wait for all work", hidden);
      context.tell(&Domain::forget, state);
    }
  }
  ++context.summaryDepth;
  for (const Loop::Pass pass : {Loop::Pass::Summary, Loop::Pass::Leave}) {
    loop.pass = pass;
    runIteration(frame, loop);
    context.sweepingSince = outerSweep;
  }
  --context.summaryDepth;
}

void Interpreter::runLoop(Frame &frame, Position head) {
  Loop loop{head, frame.order.loopEnd(head), 0};
  const auto positions = llvm::seq(loop.head, loop.end);
  if (llvm::all_of(positions, [&](Position position) { return frame.inbox[position].empty(); }))
    return;
  for (Position position : positions)
    for (const ir::Instruction &instruction :
         frame.function.blocks[frame.order.blockAt(position)].instructions)
      loop.summary |= context.program.summary(frame.function, instruction);
  // A run that only follows values needs no second turn at each stream or slot.
  if (context.observer.followsValues())
    loop.summary &= ~(IsTracked | CallsPointer);
  loop.start = context.steps;
  Loop *outer = std::exchange(frame.loop, &loop);
  if (++loopDepth == 1 && !context.detachedSince)
    ringSize = UsualRing;
  const uint64_t remaining = frame.stepLimit - std::min(frame.stepLimit, context.steps);
  const uint64_t stepLimit = context.steps + (loop.summary & (IsTracked | CallsPointer)
                                                  ? std::max(LeastLoopBudget, remaining / 6)
                                                  : LeastLoopBudget);

  States &waiting = frame.inbox[head];
  merge(context, waiting);
  llvm::SmallVector<State, 2> history; // The head's state in the last two iterations.
  do {
    if (history.size() == 2)
      history.erase(history.begin());
    if (const auto *typical = llvm::find_if(waiting, [](const State &s) { return !s.hasFailed; });
        !waiting.empty()) {
      const State &chosen = typical == waiting.end() ? waiting.front() : *typical;
      history.push_back({.registers = chosen.registers, .memory = chosen.memory});
    }
    runIteration(frame, loop);
    ++loop.iteration;
  } while (!waiting.empty() && !frame.isAborted && loop.iteration < iterationLimit(loop) &&
           (!loop.hasUnknownBreak || loop.iteration < MostIterationsWithBreak) &&
           (context.steps < stepLimit || loop.iteration < 2));
  if (!waiting.empty() && !frame.isAborted && !history.empty())
    summarize(frame, loop, history);
  waiting.clear();
  for (auto &[target, state] : loop.skipping) {
    context.tell(&Domain::skipLoop, state, loop.start);
    send(frame, target, std::move(state));
    // It forked first, and merges undo forks in order.
    States &arrived = frame.inbox[frame.order.positionOf(target)];
    std::rotate(arrived.begin(), std::prev(arrived.end()), arrived.end());
  }
  --loopDepth;
  frame.loop = outer;
}

} // namespace streamtidy::engine
