// Forking, merging and re-splitting of paths.

#pragma once

#include "symex/Context.h"

namespace streamtidy::engine {

/// Narrows the path to where the condition holds or does not, and acts on what that says about
/// earlier calls: a failure undoes an acquisition, a successful query orders. False if the path
/// does not exist, or is an error path with nothing left to lose.
[[nodiscard]] bool assume(Context &context, State &state, Value condition, bool isTrue);

/// The same for the earlier values that the condition may repeat. A path that disagrees with those
/// gives up what it tracks, and goes on only until it meets one that agrees: after
/// `if (read() != 7 || read() != 1) return;` the rest must still run.
[[nodiscard]] bool assumeOriginal(Context &context, State &state, Value condition, bool isTrue);

/// The value with the choices that this path has decided filled in.
Value settle(Context &context, const State &state, Value value);

/// Splits the state until the value no longer depends on a merge, as far as that is cheap.
void decide(Context &context, State state, Value value, States &decided);

/// The values that this may be, each with the guard under which it is.
llvm::SmallVector<std::pair<Value, Guard>, 1> variants(Context &context, const State &state,
                                                       Value value);

/// The constraints of a real path through this state on which the guard holds, if there is one.
std::optional<Constraints> witness(Context &context, const State &state,
                                   llvm::ArrayRef<Literal> guard);

/// The path's constraints, once for each of up to four cases of the tests on sweeping symbols that
/// it has passed since `since`, such as `i == 0 || i == n`.
llvm::SmallVector<Constraints, 1> sweepCases(Context &context, const State &state, Value since);

/// Remembers a test's latest answers, since the guards of one state share most of their literals.
class LiteralMemo {
public:
  template <class Test> bool holdsForAll(const Guard &guard, Test test) {
    for (const Literal literal : guard) {
      const uint32_t key = (literal.choice.id * 2 + literal.side) * 2;
      uint32_t &known = answers[key * 0x9e3779b1 >> 24];
      if ((known & ~1U) != key)
        known = key | test(literal);
      if (!(known & 1))
        return false;
    }
    return true;
  }

private:
  std::array<uint32_t, 256> answers{};
};

/// Drops the items whose guard the path has decided against. Left in place, they would look shared
/// by all paths once the one that has them has ended.
template <class Item> void dropContradicted(const State &state, std::vector<Item> &items) {
  if (items.empty())
    return;
  LiteralMemo memo;
  llvm::erase_if(items, [&](const Item &item) {
    return !memo.holdsForAll(item.guard, [&](Literal literal) {
      const Interval *side = state.constraints.find(literal.choice);
      return !side || side->low == literal.side;
    });
  });
}

/// A cheaper test than `witness` that may say yes too often.
bool mayHold(Context &context, const State &state, llvm::ArrayRef<Literal> guard);

/// Whether the path branched on a blurred value that is newer than `since`.
bool restsOnGuess(const Context &context, const Constraints &constraints, Value since = {});

/// A path has a fact about this once it has skipped a loop such as `for (...) offset += n;`.
inline Value skippedSum(Values &values) { return values.named(Kind::Hidden, "skipped sum"); }

enum class MergePoint : uint8_t {
  Block,
  Return, ///< A zero result stays apart from any other, since the caller is about to test it.
};

/// Merges the states that agree on failure and unwinding, as far as the domains allow, and
/// bounds their number.
void merge(Context &context, States &states, MergePoint point = MergePoint::Block);

} // namespace streamtidy::engine
