// What follows from taking a branch, and how a merged state is taken apart again.

#include "symex/Paths.h"

#include "symex/Concrete.h"

namespace streamtidy::engine {
namespace {

constexpr size_t MostSplits = 16;
constexpr uint64_t WitnessBudget = 20'000;
constexpr uint64_t SearchBudget = 4000;

Value settleUnder(Values &values, const Constraints &constraints, Value value) {
  if (values[value].choiceCount == 0)
    return value;
  // Most are small trees of selections, for which the general rewrite costs more than it saves.
  constexpr unsigned LargestTree = 16;
  if (const Node &node = values[value];
      node.kind == Kind::Select && node.choiceCount <= LargestTree) {
    if (const Interval *side = constraints.find(node.operand(0)))
      return settleUnder(values, constraints, node.operand(side->low ? 1 : 2));
    const Value a = settleUnder(values, constraints, node.operand(1));
    const Value b = settleUnder(values, constraints, node.operand(2));
    return a == node.operand(1) && b == node.operand(2) ? value
                                                        : values.select(node.operand(0), a, b);
  }
  return values.rewrite(
      value, [](const Node &node) { return node.choiceCount > 0; },
      [&](Value atom) -> std::optional<Value> {
        const Node &node = values[atom];
        const Interval *side =
            node.kind == Kind::Select ? constraints.find(node.operand(0)) : nullptr;
        if (!side)
          return std::nullopt;
        return settleUnder(values, constraints, node.operand(side->low ? 1 : 2));
      });
}

/// Facts about merged values say more once the merge is undone.
bool restateFacts(Values &values, Constraints &constraints) {
  const auto merged = llvm::to_vector(llvm::make_filter_range(
      constraints.facts(), [&](const Fact &fact) { return values[fact.form].choiceCount > 0; }));
  return llvm::all_of(merged, [&](const Fact &fact) {
    const Value settled = settleUnder(values, constraints, fact.form);
    return settled == fact.form || constraints.assumeWithin(values, settled, fact.range);
  });
}

bool takeSide(Context &context, Constraints &constraints, Literal literal) {
  if (const Interval *side = constraints.find(literal.choice))
    return side->low == literal.side;
  const Choice &choice = context.choices[context.values[literal.choice].number];
  context.steps += choice.facts[literal.side].size() / 2 + constraints.facts().size() / 64;
  return constraints.assumeWithin(context.values, literal.choice, {literal.side, literal.side}) &&
         llvm::all_of(choice.facts[literal.side],
                      [&](const Fact &fact) {
                        return constraints.assumeWithin(context.values, fact.form, fact.range);
                      }) &&
         restateFacts(context.values, constraints);
}

llvm::ArrayRef<Value> openedBy(const Context &context, Literal literal) {
  return context.choices[context.values[literal.choice].number].openChoices[literal.side];
}

/// Whether one side of each choice is consistent with the constraints, looking at them one by one.
bool eachHasSide(Context &context, Constraints &constraints, llvm::ArrayRef<Value> choices,
                 uint64_t stepLimit, unsigned depth = 0) {
  constexpr unsigned DeepestChoice = 3;
  for (Value choice : choices) {
    if (context.steps > stepLimit)
      return false;
    llvm::SmallVector<Constraints, 2> possible;
    for (const bool side : {true, false}) {
      ++context.steps;
      Constraints trial = constraints;
      if (takeSide(context, trial, {choice, side}) &&
          (depth == DeepestChoice ||
           eachHasSide(context, trial, openedBy(context, {choice, side}), stepLimit, depth + 1)))
        possible.push_back(std::move(trial));
    }
    if (possible.empty())
      return false;
    if (possible.size() == 1)
      constraints = std::move(possible.front());
  }
  return true;
}

bool testsSweep(const Context &context, Value choice) {
  return llvm::any_of(context.choices[context.values[choice].number].facts, [&](const auto &facts) {
    return llvm::any_of(facts, [&](const Fact &fact) {
      return context.values.is(fact.form, Sweeping) && !context.values.is(fact.form, Vague);
    });
  });
}

void addSweepCases(Context &context, const Constraints &constraints, llvm::ArrayRef<Value> open,
                   Value since, llvm::SmallVectorImpl<Constraints> &cases) {
  constexpr size_t MostCases = 4;
  const auto newest = llvm::find_if(llvm::reverse(open), [&](Value choice) {
    return choice >= since && !constraints.find(choice) && testsSweep(context, choice);
  });
  if (newest == open.rend()) {
    cases.push_back(constraints);
    return;
  }
  for (const bool side : {true, false})
    if (Constraints taken = constraints;
        cases.size() < MostCases && takeSide(context, taken, {*newest, side}))
      addSweepCases(context, taken, openedBy(context, {*newest, side}), since, cases);
}

/// Whether the side tested a value that was given up, such as what a loop read in the iteration
/// that stands for the rest. Two such tests know nothing of each other.
bool testsGuess(const Context &context, Literal literal) {
  const Values &values = context.values;
  // How far a loop's counter got is no guess.
  const auto isGuess = [&](Term term) {
    return values.is(term.value, Blurred) ||
           (values.is(term.value, Vague) && values.kind(term.value) != Kind::Symbol);
  };
  return llvm::any_of(
      context.choices[values[literal.choice].number].facts[literal.side],
      [&](const Fact &fact) { return llvm::any_of(values.terms(fact.form), isGuess); });
}

/// As in `*std::max_element(...) > 1`, where the index of the element was given up.
bool testsVagueElement(const Context &context, Literal literal) {
  const Values &values = context.values;
  return llvm::any_of(context.choices[values[literal.choice].number].facts[literal.side],
                      [&](const Fact &fact) {
                        return values.kind(fact.form) == Kind::Initial &&
                               values.is(fact.form, Vague) && !values.traits(fact.form).isPointer;
                      });
}

/// Whether one side of each choice is consistent with the constraints, all at once.
bool haveSides(Context &context, const Constraints &constraints, std::vector<Value> choices,
               uint64_t stepLimit) {
  if (context.steps > stepLimit)
    return false;
  if (choices.empty())
    return constraints.isConsistent(context.values) && hasSolution(context.values, constraints);
  const Value choice = choices.back();
  choices.pop_back();
  return llvm::any_of(std::array{true, false}, [&](bool side) {
    ++context.steps;
    Constraints taken = constraints;
    const bool hasBetterSide = !constraints.find(choice) && testsGuess(context, {choice, side}) &&
                               !testsGuess(context, {choice, !side});
    if (hasBetterSide || testsVagueElement(context, {choice, side}) ||
        !takeSide(context, taken, {choice, side}))
      return false;
    std::vector<Value> rest = choices;
    llvm::append_range(rest, openedBy(context, {choice, side}));
    return haveSides(context, taken, std::move(rest), stepLimit);
  });
}

std::optional<Value> outermostChoice(const Values &values, Value value) {
  while (values[value].choiceCount > 0) {
    const Node &node = values[value];
    if (node.kind == Kind::Select)
      return node.operand(0);
    value =
        llvm::find_if(node.terms, [&](Term t) { return values[t.value].choiceCount > 0; })->value;
  }
  return std::nullopt;
}

} // namespace

llvm::SmallVector<Constraints, 1> sweepCases(Context &context, const State &state, Value since) {
  llvm::SmallVector<Constraints, 1> cases;
  addSweepCases(context, state.constraints, state.openChoices, since, cases);
  return cases;
}

bool assume(Context &context, State &state, Value condition, bool isTrue) {
  Values &values = context.values;
  if (!state.constraints.assume(values, condition, isTrue))
    return false;
  const std::optional<Value> status =
      values.findAtom(condition, [&](Value atom) { return values.kind(atom) == Kind::Status; });
  context.tell(&Domain::assume, state, condition, status);
  if (!status || static_cast<StatusKind>(values[*status].number) == StatusKind::Query ||
      state.constraints.truth(values, *status) != true)
    return true;
  const bool followsAll = context.observer.followsErrorPaths();
  if (state.hasFailed && !followsAll && !context.has(state, Concern::AnotherFailure))
    return false;
  context.tell(&Domain::fail, state, *status);
  state.hasFailed = true;
  return followsAll || context.has(state, Concern::ErrorPath);
}

bool assumeOriginal(Context &context, State &state, Value condition, bool isTrue) {
  Values &values = context.values;
  if (!values.is(condition, Repeated))
    return true;
  // In `first < second`, the program itself expects two answers.
  const Value original = settle(context, state, context.repeats.original(condition));
  if (values.asConstant(original) || values[original].choiceCount > 0)
    return true;
  if (state.constraints.truth(values, original) != !isTrue)
    return state.constraints.assume(values, original, isTrue);
  context.concede("two calls that may be one condition disagree, so the path shows nothing",
                  context.countTracked(state));
  ++state.disagreements;
  context.tell(&Domain::forget, state);
  return !context.has(state, Concern::ErrorPath);
}

Value settle(Context &context, const State &state, Value value) {
  return settleUnder(context.values, state.constraints, value);
}

void decide(Context &context, State state, Value value, States &decided) {
  States open;
  open.push_back(std::move(state));
  for (size_t splits = 0; !open.empty();) {
    State current = open.pop_back_val();
    const std::optional<Value> choice =
        outermostChoice(context.values, settle(context, current, value));
    if (!choice || ++splits > MostSplits) {
      if (choice)
        context.concede("a merged path is split no further");
      decided.push_back(std::move(current));
      continue;
    }
    context.steps += 4 + current.constraints.facts().size() / 8;
    llvm::erase(current.openChoices, *choice);
    State other = current;
    for (auto [branch, side] : {std::pair(&other, false), std::pair(&current, true)}) {
      if (!takeSide(context, branch->constraints, {*choice, side}))
        continue;
      context.tell(&Domain::split, *branch);
      llvm::append_range(branch->openChoices, openedBy(context, {*choice, side}));
      open.push_back(std::move(*branch));
    }
  }
}

llvm::SmallVector<std::pair<Value, Guard>, 1> variants(Context &context, const State &state,
                                                       Value value) {
  Values &values = context.values;
  llvm::SmallVector<std::pair<Value, Guard>, 1> found;
  llvm::SmallVector<std::pair<Value, Guard>, 1> open{{settle(context, state, value), {}}};
  while (!open.empty() && found.size() < MostSplits) {
    const auto [current, guard] = open.pop_back_val();
    const std::optional<Value> choice = outermostChoice(values, current);
    if (!choice) {
      found.emplace_back(current, guard);
      continue;
    }
    for (const bool side : {true, false}) {
      Constraints only;
      if (only.assume(values, *choice, side))
        open.emplace_back(settleUnder(values, only, current), guard)
            .second.push_back({*choice, side});
    }
  }
  return found;
}

bool restsOnGuess(const Context &context, const Constraints &constraints, Value since) {
  return llvm::any_of(constraints.facts(), [&](const Fact &fact) {
    return fact.form >= since && context.values.is(fact.form, Blurred);
  });
}

std::optional<Constraints> witness(Context &context, const State &state,
                                   llvm::ArrayRef<Literal> guard) {
  context.steps += 1 + guard.size() + state.openChoices.size();
  Constraints constraints = state.constraints;
  std::vector<Value> open = state.openChoices;
  for (Literal literal : llvm::reverse(guard)) {
    if (!takeSide(context, constraints, literal))
      return std::nullopt;
    llvm::append_range(open, openedBy(context, literal));
  }
  if (!guard.empty() && restsOnGuess(context, constraints)) {
    context.concede("a witness rests on a value that was given up", 1);
    return std::nullopt;
  }
  const uint64_t stepLimit = context.steps + WitnessBudget;
  if (!eachHasSide(context, constraints, open, stepLimit)) {
    if (context.steps > stepLimit)
      context.concede("the search for a witness spent its budget", 1);
    context.hasSpentBudget |= context.steps > stepLimit;
    return std::nullopt;
  }
  // The merges that the guard reopens hold the conditions that must not disagree.
  open.erase(open.begin(), open.begin() + state.openChoices.size());
  const uint64_t searchLimit = context.steps + SearchBudget;
  if (!haveSides(context, constraints, std::move(open), searchLimit)) {
    if (context.steps > searchLimit)
      context.concede("the search for a witness spent its budget", 1);
    context.hasSpentBudget |= context.steps > searchLimit;
    return std::nullopt;
  }
  return constraints;
}

bool mayHold(Context &context, const State &state, llvm::ArrayRef<Literal> guard) {
  const auto fits = [&](const Fact &fact) {
    const Interval *known = state.constraints.find(fact.form);
    return !known || !known->meet(fact.range).isEmpty();
  };
  return llvm::all_of(guard, [&](Literal literal) {
    const Choice &choice = context.choices[context.values[literal.choice].number];
    return fits({literal.choice, {literal.side, literal.side}}) &&
           llvm::all_of(choice.facts[literal.side], fits);
  });
}

} // namespace streamtidy::engine
