// Interning and algebra of symbolic values.

#include "symex/Values.h"

#include <llvm/Support/xxhash.h>

#include <bit>
#include <numeric>

namespace streamtidy::engine {
namespace {

// Larger polynomials are left as opaque atoms, which keeps every operation cheap.
constexpr size_t MostTerms = 24;
constexpr size_t MostFactors = 6;

int64_t wrappingAdd(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

int64_t wrappingMultiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

uint64_t mix(uint64_t hash, uint64_t part) {
  return std::rotl((hash ^ part) * 0x9e3779b97f4a7c15, 29) + 1;
}

bool isAddress(Kind kind) {
  return kind == Kind::Object || kind == Kind::Function || kind == Kind::String ||
         kind == Kind::VTable || kind == Kind::Hidden;
}

} // namespace

int64_t floorDivide(int64_t dividend, int64_t divisor) {
  if (divisor == -1)
    return wrappingMultiply(dividend, -1);
  return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

int64_t ceilDivide(int64_t dividend, int64_t divisor) {
  return floorDivide(dividend, divisor) + (divisor != -1 && dividend % divisor != 0);
}

Values::Values() {
  allTraits.add({});
  nodes.add({});
  zeroes = object(Space::Static);
}

Traits &Values::editTraits(Value value) {
  Node &node = nodes[value.id];
  if (node.traits == 0) {
    node.traits = allTraits.size();
    allTraits.add({});
  }
  return allTraits[node.traits];
}

Value Values::intern(Node node) {
  uint64_t mixed = mix(static_cast<uint64_t>(node.kind), node.number);
  for (const Term &term : node.terms)
    mixed = mix(mix(mixed, term.value.id), term.coefficient);
  const auto hash = static_cast<uint32_t>(mixed);
  const size_t mask = interned.size() - 1;
  size_t index = hash & mask;
  for (; interned[index].value != Value{}; index = (index + 1) & mask) {
    const Slot slot = interned[index];
    if (slot.hash == hash && kind(slot.value) == node.kind &&
        nodes[slot.value.id].number == node.number && nodes[slot.value.id].terms == node.terms)
      return slot.value;
  }

  unsigned choices = node.kind == Kind::Select;
  for (const Term &term : node.terms) {
    node.flags |= nodes[term.value.id].flags;
    choices += nodes[term.value.id].choiceCount;
  }
  // The operands of these only name them, and are never rewritten.
  if (node.kind == Kind::Initial || node.kind == Kind::Hidden) {
    choices = 0;
    node.flags &= ~Sweeping;
  }
  node.choiceCount = std::min(choices, 255U);
  node.terms = node.terms.copy(allTerms);
  const Value value = watermark();
  nodes.add(node);
  interned[index] = {hash, value};
  if (++internedCount > mask / 2)
    growInterned();
  return value;
}

void Values::growInterned() {
  const std::vector<Slot> old = std::exchange(interned, std::vector<Slot>(interned.size() * 2));
  const size_t mask = interned.size() - 1;
  for (const Slot slot : old) {
    if (slot.value == Value{})
      continue;
    size_t index = slot.hash & mask;
    while (interned[index].value != Value{})
      index = (index + 1) & mask;
    interned[index] = slot;
  }
}

Value Values::constant(int64_t number) {
  const uint64_t slot = static_cast<uint64_t>(number) + smallConstants.size() / 8;
  Value &known = slot < smallConstants.size() ? smallConstants[slot] : constants[number];
  if (known == Value{} && number != 0)
    known = fresh(Kind::Constant, 0, number);
  return known;
}

Value Values::fresh(Kind kind, uint8_t flags, int64_t number) {
  const Value value = watermark();
  nodes.add({.kind = kind, .flags = flags, .number = number});
  return value;
}

Value Values::object(Space space, std::string name) {
  const Value value = fresh(Kind::Object);
  Traits &traits = editTraits(value);
  traits.space = space;
  traits.name = std::move(name);
  return value;
}

Value Values::atom(Kind kind, int64_t number, llvm::ArrayRef<Value> operands, uint8_t flags) {
  llvm::SmallVector<Term, 8> terms;
  for (Value operand : operands)
    terms.push_back({operand});
  return intern({.kind = kind, .flags = flags, .number = number, .terms = terms});
}

Value Values::named(Kind kind, llvm::StringRef name, llvm::ArrayRef<Value> operands) {
  return atom(kind, static_cast<int64_t>(llvm::xxh3_64bits(name)), operands);
}

llvm::SmallVector<Term, 4> Values::terms(Value value) const {
  const Node &node = nodes[value.id];
  if (node.kind == Kind::Sum || node.kind == Kind::Constant)
    return {node.terms.begin(), node.terms.end()};
  return {{value}};
}

Value Values::sum(int64_t number, llvm::ArrayRef<Term> terms) {
  if (terms.empty())
    return constant(number);
  if (number == 0 && terms.size() == 1 && terms[0].coefficient == 1)
    return terms[0].value;
  return intern({.kind = Kind::Sum, .number = number, .terms = terms});
}

Value Values::addScaled(Value a, Value b, int64_t factor) {
  if (b == Value{} || factor == 0)
    return a;
  // Most sums are addresses of fields.
  if (const std::optional<int64_t> number = asConstant(b)) {
    const Term only{a};
    return sum(wrappingAdd(constantPart(a), wrappingMultiply(*number, factor)),
               kind(a) <= Kind::Sum ? nodes[a.id].terms : llvm::ArrayRef(only));
  }
  llvm::SmallVector<Term, 4> merged = terms(a);
  for (Term term : terms(b)) {
    term.coefficient = wrappingMultiply(term.coefficient, factor);
    auto *place = llvm::partition_point(merged, [&](Term t) { return t.value < term.value; });
    if (place == merged.end() || place->value != term.value)
      merged.insert(place, term);
    else
      place->coefficient = wrappingAdd(place->coefficient, term.coefficient);
  }
  llvm::erase_if(merged, [](Term term) { return term.coefficient == 0; });
  if (merged.size() > MostTerms) {
    concede("a sum has too many terms, and is given up");
    return atom(Kind::Apply, factor, {a, b}, Vague);
  }
  return sum(wrappingAdd(constantPart(a), wrappingMultiply(constantPart(b), factor)), merged);
}

Value Values::multiplyAtoms(Value a, Value b) {
  llvm::SmallVector<Value, 4> factors;
  for (Value side : {a, b}) {
    if (kind(side) != Kind::Product)
      factors.push_back(side);
    else
      for (const Term &term : nodes[side.id].terms)
        factors.push_back(term.value);
  }
  if (factors.size() > MostFactors) {
    concede("a product has too many factors, and is kept opaque");
    return named(Kind::Apply, "*", {a, b});
  }
  llvm::sort(factors);
  return atom(Kind::Product, 0, factors);
}

Value Values::multiply(Value a, Value b) {
  if (std::optional<int64_t> factor = asConstant(a))
    return scale(b, *factor);
  if (std::optional<int64_t> factor = asConstant(b))
    return scale(a, *factor);
  const auto left = terms(a);
  const auto right = terms(b);
  if (left.size() * right.size() > MostTerms / 2) {
    concede("a product has too many terms, and is kept opaque");
    return named(Kind::Apply, "*", {std::min(a, b), std::max(a, b)});
  }
  Value product = scale(b, constantPart(a));
  for (const Term &x : left) {
    product = addScaled(product, x.value, wrappingMultiply(x.coefficient, constantPart(b)));
    for (const Term &y : right)
      product = addScaled(product, multiplyAtoms(x.value, y.value),
                          wrappingMultiply(x.coefficient, y.coefficient));
  }
  return product;
}

Value Values::divide(Value a, Value b) {
  const std::optional<int64_t> divisor = asConstant(b);
  if (a == Value{} || divisor == 1)
    return a;
  if (divisor == -1)
    return scale(a, -1);
  if (!divisor || *divisor == 0)
    return atom(Kind::Divide, 0, {a, b});
  auto quotient = terms(a);
  const bool isExact = constantPart(a) % *divisor == 0 && llvm::all_of(quotient, [&](Term term) {
                         return term.coefficient % *divisor == 0;
                       });
  if (!isExact && !quotient.empty())
    return atom(Kind::Divide, 0, {a, b});
  for (Term &term : quotient)
    term.coefficient /= *divisor;
  return sum(constantPart(a) / *divisor, quotient);
}

Value Values::remainder(Value a, Value b) {
  const std::optional<int64_t> divisor = asConstant(b);
  if (a == Value{} || a == b)
    return {};
  if (!divisor || *divisor <= 0) {
    // (i + n) % n is i % n.
    const Value rest = subtract(a, b);
    return terms(rest).size() < terms(a).size() && constantPart(rest) >= 0
               ? remainder(rest, b)
               : atom(Kind::Remainder, 0, {a, b});
  }
  // Dividends are taken to be natural numbers, so that `(i + 4) % 4` and `i % 4` name one slot.
  auto rest = terms(a);
  llvm::erase_if(rest, [&](Term term) { return term.coefficient % *divisor == 0; });
  const int64_t offset =
      constantPart(a) % *divisor + (constantPart(a) % *divisor < 0 ? *divisor : 0);
  if (rest.empty())
    return constant(offset);
  if (rest.size() == 1 && rest[0].coefficient == 1 && kind(rest[0].value) == Kind::Remainder &&
      nodes[rest[0].value.id].operand(1) == b)
    return remainder(add(nodes[rest[0].value.id].operand(0), offset), b);
  if (*divisor == 2 && offset != 0)
    return subtract(constant(1), remainder(sum(0, rest), b));
  return atom(Kind::Remainder, 0, {sum(offset, rest), b});
}

Value Values::bitAnd(Value a, Value b) {
  if (asConstant(a))
    std::swap(a, b);
  if (a == b)
    return a;
  if (const std::optional<int64_t> mask = asConstant(b)) {
    if (const std::optional<int64_t> other = asConstant(a))
      return constant(*mask & *other);
    if (*mask == -1)
      return a;
    if (isBoolean(a))
      return *mask & 1 ? a : Value{};
    if (*mask >= 0 && *mask < 1024 && llvm::isPowerOf2_64(*mask + 1))
      return remainder(a, constant(*mask + 1));
  }
  return atom(Kind::BitAnd, 0, {a, b});
}

Value Values::bitOr(Value a, Value b) {
  if (asConstant(a))
    std::swap(a, b);
  if (asConstant(a))
    return constant(*asConstant(a) | *asConstant(b));
  return b == Value{} || a == b ? a : atom(Kind::BitOr, 0, {a, b});
}

Value Values::bitXor(Value a, Value b) {
  if (asConstant(a))
    std::swap(a, b);
  if (asConstant(a))
    return constant(*asConstant(a) ^ *asConstant(b));
  if (b == Value{})
    return a;
  if (a == b)
    return {};
  if (asConstant(b) == -1)
    return subtract(b, a);
  // `i ^ 1` switches between two neighbouring slots.
  if (asConstant(b) == 1)
    return subtract(add(a, 1), scale(bitAnd(a, b), 2));
  if (isBoolean(a) && isBoolean(b))
    return isNonZero(subtract(a, b));
  if (const Node &inner = nodes[a.id]; inner.kind == Kind::BitXor && inner.operand(1) == b)
    return inner.operand(0);
  return atom(Kind::BitXor, 0, {a, b});
}

Value Values::shift(Value a, Value count, bool isLeft) {
  const std::optional<int64_t> bits = asConstant(count);
  if (!bits || *bits < 0 || *bits > 62)
    return named(Kind::Apply, isLeft ? "<<" : ">>", {a, count});
  if (isLeft)
    return scale(a, int64_t{1} << *bits);
  const std::optional<int64_t> number = asConstant(a);
  return number ? constant(*number >> *bits) : divide(a, constant(int64_t{1} << *bits));
}

bool Values::isBoolean(Value value) const {
  const Node &node = nodes[value.id];
  switch (node.kind) {
  case Kind::IsZero:
  case Kind::NonNegative:
  case Kind::Choice:
    return true;
  case Kind::Sum:
    return node.number == 1 && node.terms.size() == 1 && node.terms[0].coefficient == -1 &&
           isBoolean(node.operand(0));
  default:
    return traits(value).bounds == Interval{0, 1};
  }
}

/// An object differs from null, from other objects, and from whatever existed before it did.
bool Values::isCertainlyNonZero(Value value) const {
  if (is(value, Vague) || nodes[value.id].choiceCount > 0)
    return false;
  const auto parts = terms(value);
  for (const Term &term : parts) {
    if (!isAddress(kind(term.value)))
      continue;
    const bool mayBeKnownOutside =
        kind(term.value) != Kind::Object || traits(term.value).space == Space::Static;
    return llvm::none_of(parts, [&](Term other) {
      return !isAddress(kind(other.value)) && traits(other.value).isPointer &&
             (mayBeKnownOutside || !traits(other.value).candidates.empty());
    });
  }
  return false;
}

Value Values::isZero(Value a) {
  if (const std::optional<int64_t> number = asConstant(a))
    return constant(*number == 0);
  if (const std::optional<Value> status = traits(a).status)
    return isNonZero(*status);
  if (const Node &node = nodes[a.id]; node.kind == Kind::BitXor)
    return isZero(subtract(node.operand(0), node.operand(1)));
  const auto [form, factor, offset] = affine(a);
  if (isCertainlyNonZero(a) || floorDivide(offset, factor) != ceilDivide(offset, factor))
    return {};
  const int64_t shift = floorDivide(offset, factor);
  if (isBoolean(form))
    return shift == 0 ? subtract(constant(1), form) : shift == -1 ? form : Value{};
  return atom(Kind::IsZero, 0, {add(form, shift)});
}

Value Values::isNonNegative(Value a) {
  if (const std::optional<int64_t> number = asConstant(a))
    return constant(*number >= 0);
  const auto [form, factor, offset] = affine(a);
  if (factor > 0)
    return atom(Kind::NonNegative, 0, {add(form, floorDivide(offset, factor))});
  const Value opposite = add(form, wrappingAdd(ceilDivide(offset, factor), -1));
  return subtract(constant(1), atom(Kind::NonNegative, 0, {opposite}));
}

Value Values::select(Value choice, Value a, Value b) {
  if (a == b)
    return a;
  if (const std::optional<int64_t> side = asConstant(choice))
    return *side ? a : b;
  return atom(Kind::Select, 0, {choice, a, b});
}

Affine Values::affine(Value value) {
  if (kind(value) == Kind::Constant)
    return {{}, 0, constantPart(value)};
  if (kind(value) != Kind::Sum)
    return {value, 1, 0};
  if (auto known = affines.find(value.id); known != affines.end())
    return known->second;
  auto parts = terms(value);
  int64_t factor = 0;
  for (const Term &term : parts)
    factor = term.coefficient == INT64_MIN ? 1 : std::gcd(factor, term.coefficient);
  if (parts[0].coefficient < 0)
    factor = -factor;
  for (Term &term : parts)
    term.coefficient = floorDivide(term.coefficient, factor);
  const Affine result{sum(0, parts), factor, constantPart(value)};
  affines[value.id] = result;
  return result;
}

Value Values::baseAmong(llvm::ArrayRef<Term> terms) const {
  Value best;
  int bestRank = 0;
  for (const Term &term : terms) {
    const Kind k = kind(term.value);
    const bool isOpaque =
        k == Kind::Symbol || k == Kind::Initial || k == Kind::Apply || k == Kind::Select;
    const int rank = isAddress(k) ? 3 : traits(term.value).isPointer ? 2 : isOpaque;
    if (term.coefficient == 1 && rank > bestRank) {
      best = term.value;
      bestRank = rank;
    }
  }
  return best;
}

Address Values::split(Value address) {
  Address parts{.base = base(address), .constant = constantPart(address)};
  if (kind(address) == Kind::Sum && (parts.base == Value{} || nodes[address.id].terms.size() > 1)) {
    auto rest = terms(address);
    llvm::erase_if(rest, [&](Term term) { return term.value == parts.base; });
    parts.variable = sum(0, rest);
  }
  return parts;
}

Value Values::rebuild(const Node &node, llvm::ArrayRef<Value> operands) {
  switch (node.kind) {
  case Kind::Sum: {
    Value total = constant(node.number);
    for (auto [term, operand] : llvm::zip(node.terms, operands))
      total = addScaled(total, operand, term.coefficient);
    return total;
  }
  case Kind::Product:
    return std::accumulate(operands.begin(), operands.end(), constant(1),
                           [&](Value a, Value b) { return multiply(a, b); });
  case Kind::Divide:
    return divide(operands[0], operands[1]);
  case Kind::Remainder:
    return remainder(operands[0], operands[1]);
  case Kind::BitAnd:
    return bitAnd(operands[0], operands[1]);
  case Kind::BitOr:
    return bitOr(operands[0], operands[1]);
  case Kind::BitXor:
    return bitXor(operands[0], operands[1]);
  case Kind::IsZero:
    return isZero(operands[0]);
  case Kind::NonNegative:
    return isNonNegative(operands[0]);
  case Kind::Select:
    return select(operands[0], operands[1], operands[2]);
  default:
    return atom(node.kind, node.number, operands, node.flags & ~(Sweeping | Repeated));
  }
}

Value Values::rewrite(Value value, llvm::function_ref<bool(const Node &)> enter,
                      llvm::function_ref<std::optional<Value>(Value)> replace) {
  constexpr unsigned DeepestRewrite = 40;
  llvm::SmallDenseMap<uint32_t, Value, 8> done;
  const auto visit = [&](auto &self, Value current, unsigned depth) -> Value {
    const Node &node = nodes[current.id];
    if (!enter(node))
      return current;
    if (depth > DeepestRewrite) {
      concede("a value is nested too deeply, and is given up");
      return blurred();
    }
    if (auto known = done.find(current.id); known != done.end())
      return known->second;
    Value result = current;
    if (const std::optional<Value> replacement = replace(current)) {
      result = *replacement;
    } else if (node.kind != Kind::Initial && node.kind != Kind::Hidden) {
      llvm::SmallVector<Value, 4> operands;
      bool hasChanged = false;
      for (const Term &term : node.terms) {
        operands.push_back(self(self, term.value, depth + 1));
        hasChanged |= operands.back() != term.value;
      }
      if (hasChanged)
        result = rebuild(node, operands);
    }
    return done[current.id] = result;
  };
  return visit(visit, value, 0);
}

std::optional<Value> Values::findAtom(Value value,
                                      llvm::function_ref<bool(Value)> predicate) const {
  constexpr size_t MostVisited = 48;
  std::optional<Value> newest;
  llvm::SmallVector<Value, 16> queue{value};
  for (size_t next = 0; next < queue.size() && next < MostVisited; ++next) {
    const Value current = queue[next];
    if (predicate(current))
      newest = std::max(newest.value_or(current), current);
    else
      for (const Term &term : nodes[current.id].terms)
        queue.push_back(term.value);
  }
  if (queue.size() > MostVisited)
    concede("a value is too large to search in full");
  return newest;
}

Value atOrigin(Values &values, Value value, Value since) {
  return values.rewrite(
      value, [](const Node &node) { return node.flags & Sweeping; },
      [&](Value atom) {
        return values.kind(atom) == Kind::Symbol && atom >= since ? std::optional(Value{})
                                                                  : std::nullopt;
      });
}

} // namespace streamtidy::engine
