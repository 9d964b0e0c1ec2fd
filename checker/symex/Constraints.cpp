// Interval arithmetic over symbolic values, and the narrowing that a branch causes.

#include "symex/Constraints.h"

namespace streamtidy::engine {
namespace {

constexpr unsigned DeepestRange = 5;
constexpr size_t MostFacts = 400;
/// No object lies in the first page, where the special handles are.
constexpr int64_t LowestAddress = 4096;

bool isInfinite(int64_t bound) { return bound == Interval::Lowest || bound == Interval::Highest; }

int64_t saturate(__int128 number) {
  return static_cast<int64_t>(std::clamp<__int128>(number, Interval::Lowest, Interval::Highest));
}

int64_t multiplyBounds(int64_t a, int64_t b) {
  if (a != 0 && b != 0 && (isInfinite(a) || isInfinite(b)))
    return (a < 0) == (b < 0) ? Interval::Highest : Interval::Lowest;
  return saturate(static_cast<__int128>(a) * b);
}

Interval multiply(Interval a, Interval b) {
  if (b == Interval{1, 1} && !a.isEmpty())
    return a;
  const auto [low, high] =
      std::minmax({multiplyBounds(a.low, b.low), multiplyBounds(a.low, b.high),
                   multiplyBounds(a.high, b.low), multiplyBounds(a.high, b.high)});
  return {low, high};
}

Interval add(Interval a, Interval b) {
  const auto bound = [](int64_t x, int64_t y, int64_t infinity) {
    return x == infinity || y == infinity ? infinity : saturate(static_cast<__int128>(x) + y);
  };
  return {bound(a.low, b.low, Interval::Lowest), bound(a.high, b.high, Interval::Highest)};
}

Interval point(int64_t number) { return {number, number}; }

Interval ofTruth(std::optional<bool> truth) { return truth ? point(*truth) : Interval{0, 1}; }

/// The values of `form` for which `scale * form + constant` is allowed.
Interval solve(const Affine &affine, Interval allowed) {
  allowed = add(allowed, multiply(point(affine.constant), point(-1)));
  if (affine.scale < 0)
    allowed = multiply(allowed, point(-1));
  const int64_t scale = multiplyBounds(affine.scale, affine.scale < 0 ? -1 : 1);
  return {isInfinite(allowed.low) ? allowed.low : ceilDivide(allowed.low, scale),
          isInfinite(allowed.high) ? allowed.high : floorDivide(allowed.high, scale)};
}

/// The numbers whose quotient by a positive divisor, rounded towards zero, lies in the interval.
Interval dividendsOf(Interval quotients, int64_t divisor) {
  return add(multiply(quotients, point(divisor)),
             {quotients.low <= 0 ? 1 - divisor : 0, quotients.high >= 0 ? divisor - 1 : 0});
}

struct MaskedValue {
  Value value;
  uint64_t mask;
};

/// `x & 3` is kept as `x % 4`.
std::optional<MaskedValue> asMasked(const Values &values, const Node &node) {
  if (node.kind != Kind::BitAnd && node.kind != Kind::Remainder)
    return std::nullopt;
  const std::optional<int64_t> number = values.asConstant(node.operand(1));
  if (!number || (node.kind == Kind::Remainder && !llvm::isPowerOf2_64(*number)))
    return std::nullopt;
  return MaskedValue{node.operand(0), static_cast<uint64_t>(*number) - (node.kind != Kind::BitAnd)};
}

/// Whether some mask of the value must have a bit set, though all its bits are known to be clear.
bool masksConflict(const Values &values, llvm::ArrayRef<Fact> facts, Value value) {
  uint64_t clear = 0;
  llvm::SmallVector<uint64_t, 4> partlySet;
  for (const Fact &fact : facts) {
    const std::optional<MaskedValue> masked = asMasked(values, values[fact.form]);
    if (!masked || masked->value != value)
      continue;
    if (fact.range == point(0))
      clear |= masked->mask;
    else if (!fact.range.contains(0))
      partlySet.push_back(masked->mask);
  }
  return llvm::any_of(partlySet, [&](uint64_t mask) { return (mask & ~clear) == 0; });
}

} // namespace

bool isPlainSuccess(const Values &values, const Fact &fact) {
  return values.kind(fact.form) == Kind::Status && fact.range == point(0) &&
         !values.traits(fact.form).home;
}

const Interval *Constraints::find(Value form) const {
  if (known.empty() || form > known.back().form)
    return nullptr;
  // Without a branch to mispredict, this is twice as fast as std::lower_bound.
  const Fact *place = known.data();
  for (size_t left = known.size(); left > 1; left -= left / 2)
    place = __builtin_unpredictable(place[left / 2].form.id <= form.id) ? place + left / 2 : place;
  return place->form == form ? &place->range : nullptr;
}

Interval Constraints::rangeAt(Values &values, Value value, unsigned depth) const {
  const Node &node = values[value];
  if (node.kind == Kind::Constant)
    return point(node.number);
  if (node.kind != Kind::Sum)
    return atomRange(values, value, depth);
  Interval total = point(node.number);
  for (const Term &term : node.terms)
    total = add(total, multiply(atomRange(values, term.value, depth), point(term.coefficient)));
  if (node.terms.size() > 1) {
    const Affine affine = values.affine(value);
    if (const Interval *fact = find(affine.form))
      total = total.meet(add(multiply(*fact, point(affine.scale)), point(affine.constant)));
  }
  return total;
}

Interval Constraints::atomRange(Values &values, Value atom, unsigned depth) const {
  Interval bounds = values.traits(atom).bounds;
  if (const Interval *fact = find(atom))
    bounds = bounds.meet(*fact);
  if (bounds.isPoint())
    return bounds;
  return bounds.meet(operatorRange(values, values[atom], depth + 1));
}

Interval Constraints::operatorRange(Values &values, const Node &node, unsigned depth) const {
  const auto operand = [&](size_t index) {
    if (depth > DeepestRange)
      values.concede("a value is nested too deeply for its range to be known");
    return depth > DeepestRange ? Interval{} : rangeAt(values, node.operand(index), depth);
  };
  switch (node.kind) {
  case Kind::Object:
  case Kind::Function:
  case Kind::String:
  case Kind::VTable:
    return {.low = LowestAddress};
  case Kind::Choice:
    return {0, 1};
  case Kind::IsZero: {
    const Interval x = operand(0);
    return x.contains(0) ? Interval{x.isPoint(), 1} : point(0);
  }
  case Kind::NonNegative: {
    const Interval x = operand(0);
    return ofTruth(x.low >= 0   ? std::optional(true)
                   : x.high < 0 ? std::optional(false)
                                : std::nullopt);
  }
  case Kind::Select:
    if (const Interval *side = find(node.operand(0)))
      return operand(side->low ? 1 : 2);
    return operand(1).hull(operand(2));
  case Kind::Product: {
    Interval product = point(1);
    for (size_t index = 0; index < node.terms.size(); ++index)
      product = multiply(product, operand(index));
    return product;
  }
  case Kind::Divide: {
    const Interval x = operand(0);
    const Interval y = operand(1);
    if (y.low <= 0 || (x.low < 0 && !y.isPoint()))
      return {};
    return {isInfinite(x.low) ? x.low : x.low / y.high,
            isInfinite(x.high) ? x.high : x.high / y.low};
  }
  case Kind::Remainder: {
    const Interval x = operand(0);
    const Interval y = operand(1);
    if (x.isPoint() && y.isPoint() && y.low > 0)
      return point(x.low - floorDivide(x.low, y.low) * y.low);
    return {0, y.high > 0 && !isInfinite(y.high) ? y.high - 1 : Interval::Highest};
  }
  case Kind::BitAnd:
  case Kind::BitOr: {
    const Interval x = operand(0);
    const Interval y = operand(1);
    if (x.isPoint() && y.isPoint())
      return point(node.kind == Kind::BitAnd ? x.low & y.low : x.low | y.low);
    if (node.kind == Kind::BitOr)
      return x.low < 0 || y.low < 0 ? Interval{} : Interval{std::max(x.low, y.low), add(x, y).high};
    return y.low >= 0 ? Interval{0, x.low >= 0 ? std::min(x.high, y.high) : y.high} : Interval{};
  }
  case Kind::BitXor: {
    const Interval x = operand(0);
    const Interval y = operand(1);
    if (x.isPoint() && y.isPoint())
      return point(x.low ^ y.low);
    return x.low < 0 || y.low < 0 ? Interval{} : Interval{0, add(x, y).high};
  }
  default:
    return {};
  }
}

bool Constraints::isConsistent(Values &values) const {
  constexpr size_t MostCombined = 12;
  llvm::SmallVector<Fact, MostCombined> differences;
  for (const Fact &fact : llvm::reverse(known)) {
    const Node &node = values[fact.form];
    const bool isSum = node.kind == Kind::Sum;
    if (fact.range.meet(isSum ? range(values, fact.form) : operatorRange(values, node, 1))
            .isEmpty())
      return false;
    if (isSum && node.terms.size() == 2 && differences.size() < MostCombined)
      differences.push_back(fact);
  }
  if (differences.empty())
    return true;
  if (differences.size() == MostCombined)
    values.concede("only the newest comparisons of a path are combined");
  // One step of elimination, so that `i < j` and `j < n` give `i < n`.
  Constraints derived = *this;
  const auto eliminate = [&](const Fact &fact, Term term, Value form, Interval range) {
    const int64_t factor = -term.coefficient;
    const Value rest = values.add(fact.form, values.scale(form, factor));
    return derived.assumeWithin(values, rest, add(fact.range, multiply(range, point(factor))));
  };
  for (const Fact &fact : differences)
    for (const Term &term : values.terms(fact.form)) {
      if (!eliminate(fact, term, term.value, range(values, term.value)))
        return false;
      for (const Fact &other : differences)
        if (other.form != fact.form && values[other.form].terms[0] == Term{term.value} &&
            !eliminate(fact, term, other.form, other.range))
          return false;
    }
  return true;
}

std::optional<bool> Constraints::truth(Values &values, Value value) const {
  const Interval zero = range(values, values.isZero(value));
  return zero.isPoint() ? std::optional(zero.low == 0) : std::nullopt;
}

std::optional<int64_t> Constraints::exactly(Values &values, Value value) const {
  const Interval possible = range(values, value);
  return possible.isPoint() ? std::optional(possible.low) : std::nullopt;
}

bool Constraints::assume(Values &values, Value value, bool isTrue) {
  return assumeWithin(values, values.isZero(value), point(!isTrue));
}

bool Constraints::assumeWithin(Values &values, Value value, Interval allowed) {
  const Affine affine = values.affine(value);
  if (affine.scale == 0)
    return allowed.contains(affine.constant);
  return narrow(values, affine.form, solve(affine, allowed));
}

bool Constraints::isExcluded(Values &values, Value form, int64_t number) const {
  if (isInfinite(number) || !values.traits(form).hasExclusions)
    return false;
  const Interval *fact = find(values.isZero(values.add(form, -number)));
  return fact && fact->high == 0;
}

bool Constraints::narrow(Values &values, Value form, Interval allowed) {
  const Interval before = range(values, form);
  Interval after = before.meet(allowed);
  while (!after.isEmpty() && isExcluded(values, form, after.low))
    ++after.low;
  while (!after.isEmpty() && isExcluded(values, form, after.high))
    --after.high;
  if (after.isEmpty())
    return false;
  if (after == before)
    return true;

  const Node &node = values[form];
  if (node.kind == Kind::NonNegative)
    return assumeWithin(values, node.operand(0),
                        after.low ? Interval{.low = 0} : Interval{.high = -1});
  if (node.kind == Kind::IsZero)
    return after.low ? assumeWithin(values, node.operand(0), point(0))
                     : assumeNonZero(values, node.operand(0));
  const int64_t number =
      node.terms.size() == 2 ? values.asConstant(node.operand(1)).value_or(0) : 0;
  if (node.kind == Kind::Divide && number > 0 && !values.is(form, Sweeping))
    return assumeWithin(values, node.operand(0), dividendsOf(after, number));
  // One bit is either set or clear.
  if (node.kind == Kind::BitAnd && llvm::isPowerOf2_64(number)) {
    if (!after.contains(0) && !after.contains(number))
      return false;
    after = point(after.contains(0) ? 0 : number);
  }
  remember(values, {form, after});
  if (const std::optional<MaskedValue> masked = asMasked(values, node);
      masked && masksConflict(values, known, masked->value))
    return false;
  const bool bothAreZero = node.kind == Kind::BitOr && after == point(0);
  const bool neitherIsZero = node.kind == Kind::BitAnd && !after.contains(0);
  if (bothAreZero || neitherIsZero)
    return assume(values, node.operand(0), neitherIsZero) &&
           assume(values, node.operand(1), neitherIsZero);
  return true;
}

bool Constraints::assumeNonZero(Values &values, Value value) {
  const Interval possible = range(values, value);
  if (possible.low == 0)
    return assumeWithin(values, value, {.low = 1});
  if (possible.high == 0)
    return assumeWithin(values, value, {.high = -1});
  values.editTraits(values.affine(value).form).hasExclusions = true;
  remember(values, {values.atom(Kind::IsZero, 0, {value}), point(0)});
  return true;
}

void Constraints::remember(const Values &values, Fact fact) {
  // Long functions check thousands of calls, and never look at an old status again.
  if (known.size() >= MostFacts && known.size() % (MostFacts / 4) == 0) {
    values.concede("a path has too many facts, and forgets that old calls succeeded");
    const Value recent = known[known.size() - MostFacts / 4].form;
    llvm::erase_if(
        known, [&](const Fact &old) { return old.form < recent && isPlainSuccess(values, old); });
  }
  const auto place =
      llvm::partition_point(known, [&](const Fact &f) { return f.form < fact.form; });
  if (place != known.end() && place->form == fact.form)
    *place = fact;
  else
    known.insert(place, fact);
}

std::array<std::vector<Fact>, 2> Constraints::join(const Constraints &other) {
  std::array<llvm::SmallVector<Fact, 32>, 2> extra;
  auto [mine, theirs] = std::ranges::mismatch(known, other.known);
  auto common = mine;
  while (mine != known.end() || theirs != other.known.end()) {
    if (theirs == other.known.end() || (mine != known.end() && mine->form < theirs->form)) {
      extra[0].push_back(*mine++);
    } else if (mine == known.end() || theirs->form < mine->form) {
      extra[1].push_back(*theirs++);
    } else {
      const Interval hull = mine->range.hull(theirs->range);
      if (mine->range != theirs->range) {
        extra[0].push_back(*mine);
        extra[1].push_back(*theirs);
      }
      // A choice that is no longer decided must have no fact at all.
      if (hull != Interval{} && (hull != Interval{0, 1} || mine->range == theirs->range))
        *common++ = {mine->form, hull};
      ++mine;
      ++theirs;
    }
  }
  known.erase(common, known.end());
  return {{{extra[0].begin(), extra[0].end()}, {extra[1].begin(), extra[1].end()}}};
}

} // namespace streamtidy::engine
