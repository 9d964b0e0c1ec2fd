// Merges two paths into one state from which either can be recovered.

#include "symex/Join.h"
#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

constexpr size_t MostStates = 12;
constexpr size_t MostOpenChoices = 24;
/// A value that would depend on more merges than this is blurred.
constexpr unsigned MostChoicesInValue = 10;

class Merger : Join {
public:
  Merger(Context &context, State &mine, State &theirs) : Join(context, mine, theirs) {}

  void run() {
    size = mine.memory.objects().size() + mine.registers.size() + mine.constraints.facts().size() +
           mine.openChoices.size() * theirs.openChoices.size() / 8;
    mergeRegisters();
    mine.memory.join(values, theirs.memory, [&](Value a, Value b) { return pick(a, b); });
    mine.returned = pick(mine.returned, theirs.returned);
    mine.exception.address = pick(mine.exception.address, theirs.exception.address);
    context.tell(&Domain::merge, static_cast<Join &>(*this), mine, theirs);
    context.steps += 8 + size / 8;
    mergeKnowledge();
  }

private:
  Value pick(Value a, Value b) {
    if (a == b)
      return a;
    a = settle(context, mine, a);
    b = settle(context, theirs, b);
    if (a == b)
      return a;
    const bool isPointer = llvm::any_of(std::array{a, b}, [&](Value side) {
      const Value base = values.base(side);
      return values.kind(base) == Kind::Object || values.traits(base).isPointer;
    });
    const Value picked = values[a].choiceCount + values[b].choiceCount < MostChoicesInValue
                             ? values.select(choice(), a, b)
                             : blur(a, b);
    if (isPointer)
      values.editTraits(picked).isPointer = true;
    return picked;
  }

  Value blur(Value a, Value b) {
    context.concede("a value depends on too many merges, and is given up");
    const Value blurred = values.blurred();
    Traits &traits = values.editTraits(blurred);
    traits.bounds = mine.constraints.range(values, a).hull(theirs.constraints.range(values, b));
    traits.candidates = {a, b};
    return blurred;
  }

  void mergeRegisters() {
    if (mine.registers == theirs.registers)
      return;
    decltype(State::registers) merged;
    merged.reserve(mine.registers.size() + theirs.registers.size());
    auto other = theirs.registers.begin();
    for (auto [reg, value] : mine.registers) {
      while (other != theirs.registers.end() && other->first < reg)
        merged.push_back(*other++);
      const bool isInBoth = other != theirs.registers.end() && other->first == reg;
      merged.emplace_back(reg, isInBoth ? pick(value, (other++)->second) : value);
    }
    merged.insert(merged.end(), other, theirs.registers.end());
    mine.registers = std::move(merged);
  }

  /// `x < 3` on one side and `x >= 3` on the other leave no case out.
  static bool coverAllCases(const std::vector<Fact> &a, const std::vector<Fact> &b,
                            const Values &values) {
    const auto isInformative = [&](const Fact &fact) {
      return values.kind(fact.form) != Kind::Status && values.kind(fact.form) != Kind::Hidden &&
             !values.is(fact.form, Repeated);
    };
    const auto left = llvm::to_vector(llvm::make_filter_range(a, isInformative));
    const auto right = llvm::to_vector(llvm::make_filter_range(b, isInformative));
    if (left.size() != 1 || right.size() != 1)
      return left.empty() || right.empty();
    if (left[0].form != right[0].form)
      return values.kind(left[0].form) == Kind::IsZero ||
             values.kind(right[0].form) == Kind::IsZero;
    // As in `x == 0 || x == 1`, of which the join keeps no fact.
    if (left[0].range.hull(right[0].range) == Interval{0, 1})
      return values.isBoolean(left[0].form);
    const Interval gap = left[0].range.meet(right[0].range);
    return gap.low <= gap.high || gap.low - 1 == gap.high;
  }

  /// That a call succeeded long before the merge is never asked again.
  void dropOldStatuses(std::vector<Fact> &facts) const {
    constexpr size_t MostStatuses = 4;
    const auto isSuccess = [&](const Fact &fact) { return isPlainSuccess(values, fact); };
    size_t left = llvm::count_if(facts, isSuccess);
    llvm::erase_if(facts,
                   [&](const Fact &fact) { return isSuccess(fact) && left-- > MostStatuses; });
  }

  void mergeKnowledge() {
    auto [myFacts, theirFacts] = mine.constraints.join(theirs.constraints);
    dropOldStatuses(myFacts);
    dropOldStatuses(theirFacts);
    std::array<std::vector<Value>, 2> onlyOpen;
    llvm::copy_if(theirs.openChoices, std::back_inserter(onlyOpen[0]),
                  [&](Value open) { return !llvm::is_contained(mine.openChoices, open); });
    llvm::erase_if(mine.openChoices, [&](Value open) {
      const bool isOnlyMine = !llvm::is_contained(theirs.openChoices, open);
      if (isOnlyMine)
        onlyOpen[1].push_back(open);
      return isOnlyMine;
    });
    if (!coverAllCases(myFacts, theirFacts, values)) {
      if (mine.openChoices.size() >= MostOpenChoices) {
        context.concede("the conditions of an old merge are forgotten");
        mine.openChoices.erase(mine.openChoices.begin());
      }
      mine.openChoices.push_back(choice());
    }
    if (madeChoice)
      context.choices[values[*madeChoice].number] = {{std::move(theirFacts), std::move(myFacts)},
                                                     std::move(onlyOpen)};
  }
};

/// While work is pending, a finding may have to name the call that threw.
bool unwindAlike(const Context &context, const State &a, const State &b) {
  return a.exception.type == b.exception.type &&
         (a.exception.through == b.exception.through ||
          (!context.has(a, Concern::Work) && !context.has(b, Concern::Work)));
}

bool canMerge(Context &context, const State &a, const State &b, MergePoint point) {
  const auto outcome = [&](const State &state) {
    return state.constraints.truth(context.values, state.returned);
  };
  return a.hasFailed == b.hasFailed && a.isUnwinding == b.isUnwinding &&
         (!a.isUnwinding || unwindAlike(context, a, b)) && a.mark == b.mark &&
         llvm::all_of(context.domains,
                      [&](const auto &domain) { return domain->canMerge(a, b); }) &&
         (point == MergePoint::Block || a.isUnwinding || outcome(a) == outcome(b));
}

} // namespace

void merge(Context &context, States &states, MergePoint point) {
  if (states.size() < 2)
    return;
  // The last states to arrive forked last, so merging from the back undoes forks in order.
  States merged;
  for (State &state : llvm::reverse(states)) {
    if (point == MergePoint::Block)
      state.returned = {};
    auto *partner = llvm::find_if(
        merged, [&](const State &kept) { return canMerge(context, kept, state, point); });
    if (partner == merged.end()) {
      merged.push_back(std::move(state));
      continue;
    }
    if (state.disagreements > partner->disagreements)
      continue;
    if (state.disagreements == partner->disagreements)
      Merger(context, state, *partner).run();
    *partner = std::move(state);
  }
  std::ranges::reverse(merged);
  if (merged.size() > MostStates) {
    std::ranges::stable_partition(merged, [](const State &state) { return !state.hasFailed; });
    // Error paths that only differ in how they got here have little more to show.
    context.hasSpentBudget |= !merged[MostStates].hasFailed;
    context.concede("paths that cannot merge are dropped",
                    context.countTracked(merged[MostStates]));
    merged.truncate(MostStates);
  }
  states = std::move(merged);
}

} // namespace streamtidy::engine
