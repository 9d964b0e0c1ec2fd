// Symbolic values: integer polynomials over atoms, interned so that equal terms have equal ids.
//
// A pointer is a sum of one base atom and an offset. An unknown value that was read from memory is
// named by its address, so equal access paths give one value.

#pragma once

#include "symex/Site.h"
#include "symex/Table.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <deque>
#include <unordered_map>

namespace streamtidy::engine {

/// The default is the constant 0. Ids grow with time, so they also tell which atom is older.
struct Value {
  uint32_t id = 0;
  auto operator<=>(const Value &) const = default;
};

struct Term {
  Value value;
  int64_t coefficient = 1;
  bool operator==(const Term &) const = default;
};

struct Interval {
  static constexpr int64_t Lowest = INT64_MIN;
  static constexpr int64_t Highest = INT64_MAX;

  int64_t low = Lowest;
  int64_t high = Highest;

  bool isEmpty() const { return low > high; }
  bool isPoint() const { return low == high; }
  bool contains(int64_t number) const { return low <= number && number <= high; }
  Interval meet(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  Interval hull(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const Interval &) const = default;
};

/// Where an object lives. The language has the first kinds, and models name the others.
enum class Space : uint8_t { Unknown, Stack, Heap, Static, Device, Pool, Pinned, Managed };

inline bool isPageable(Space space) {
  return space == Space::Stack || space == Space::Heap || space == Space::Static;
}

/// What is known of an atom on every path.
struct Traits {
  std::string name;
  Interval bounds;
  Space space = Space::Unknown;
  bool isTyped = false;
  bool isPointer = false;
  bool isHandle = false; ///< It points to an incomplete type.
  bool isParameter = false;
  bool hasEscaped = false;
  bool hasExclusions = false; ///< Some path knows a number that it is not.
  bool isGlobal = false;
  /// Two calls were guessed to give it, so two uses of it need not be one address.
  bool isGuessedTwice = false;
  std::optional<Value> size;
  std::optional<Value> status; ///< The pointer is null exactly when this is not zero.
  std::optional<Value> home;   ///< Where a pointer is kept; the pointer that tells a status.
  Site origin;                 ///< The call that produced it.
  llvm::SmallVector<Value, 0> candidates; ///< The array elements that it may be one of.
};

enum class Kind : uint8_t {
  Constant,
  Sum,      ///< `number` plus the terms.
  Symbol,   ///< An unknown value.
  Status,   ///< The result of a call that can fail: zero on success. `number` is a StatusKind.
  Choice,   ///< 1 or 0: which of two merged paths this one is. `number` indexes the choices.
  Object,   ///< The address of a variable or an allocation, or a created handle.
  Function, ///< `number` is its id; likewise for the next two.
  String,
  VTable,
  Initial, ///< What unknown memory holds at the operand.
  Hidden,  ///< The address of a variable inside a library; the operand, if any, is its key.
  Apply,   ///< An uninterpreted function of the operands, named by `number`.
  Select,  ///< choice ? a : b.
  // The operators of arithmetic come last.
  Product,
  Divide,
  Remainder,
  BitAnd,
  BitOr,
  BitXor,
  IsZero,
  NonNegative,
};

/// Properties that a value inherits from its atoms.
enum Flag : uint8_t {
  /// Stands for a value that the engine had and gave up, so no finding may rest on its identity.
  Vague = 1,
  /// A vague value that also lost its ties to other values, so branches on it prove nothing.
  Blurred = 2,
  /// Takes every value from 0 up: a thread's index, or the count of a loop's iterations.
  Sweeping = 4,
  /// May equal an earlier value, which `Repeats` knows.
  Repeated = 8,
};

struct Node {
  Kind kind = Kind::Constant;
  uint8_t flags = 0;
  uint8_t choiceCount = 0; ///< How many Selects it holds, saturating.
  uint32_t traits = 0;
  int64_t number = 0;
  llvm::ArrayRef<Term> terms;

  Value operand(size_t index) const { return terms[index].value; }
};

/// value = scale * form + constant, where equal ratios of terms give one `form`.
struct Affine {
  Value form;
  int64_t scale = 0;
  int64_t constant = 0;
};

/// address = base + variable + constant. Without a recognisable base, `base` is 0.
struct Address {
  Value base;
  Value variable;
  int64_t constant = 0;
};

class Values {
public:
  Values();

  /// Context::concede, for values and for the constraints and fields that are built on them.
  std::function<void(llvm::StringLiteral)> concede = [](llvm::StringLiteral) {};

  const Node &operator[](Value value) const { return nodes[value.id]; }
  Kind kind(Value value) const { return nodes[value.id].kind; }
  bool is(Value value, Flag flag) const { return nodes[value.id].flags & flag; }
  const Traits &traits(Value value) const { return allTraits[nodes[value.id].traits]; }
  Traits &editTraits(Value value);
  /// Every atom made from now on compares greater than or equal to this.
  Value watermark() const { return {static_cast<uint32_t>(nodes.size())}; }

  Value constant(int64_t number);
  std::optional<int64_t> asConstant(Value value) const {
    return kind(value) == Kind::Constant ? std::optional(nodes[value.id].number) : std::nullopt;
  }
  Value fresh(Kind kind = Kind::Symbol, uint8_t flags = 0, int64_t number = 0);
  Value blurred() { return fresh(Kind::Symbol, Vague | Blurred); }
  Value object(Space space, std::string name = "");
  Value atom(Kind kind, int64_t number, llvm::ArrayRef<Value> operands = {}, uint8_t flags = 0);
  Value named(Kind kind, llvm::StringRef name, llvm::ArrayRef<Value> operands = {});
  /// The start of an endless run of zero bytes.
  Value zeroPage() const { return zeroes; }

  Value add(Value a, Value b) { return addScaled(a, b, 1); }
  Value add(Value a, int64_t number) { return number ? add(a, constant(number)) : a; }
  Value subtract(Value a, Value b) { return addScaled(a, b, -1); }
  Value scale(Value a, int64_t factor) { return addScaled({}, a, factor); }
  Value multiply(Value a, Value b);
  Value divide(Value a, Value b);
  Value remainder(Value a, Value b);
  Value bitAnd(Value a, Value b);
  Value bitOr(Value a, Value b);
  Value bitXor(Value a, Value b);
  Value shift(Value a, Value count, bool isLeft);
  Value isZero(Value a);
  Value isNonZero(Value a) { return subtract(constant(1), isZero(a)); }
  Value isNonNegative(Value a);
  Value select(Value choice, Value a, Value b);

  llvm::SmallVector<Term, 4> terms(Value value) const;
  int64_t constantPart(Value value) const {
    return kind(value) <= Kind::Sum ? nodes[value.id].number : 0;
  }
  Affine affine(Value value);
  Value base(Value address) const {
    return kind(address) > Kind::Sum ? address : baseAmong(nodes[address.id].terms);
  }
  Address split(Value address);
  bool isBoolean(Value value) const;

  /// Rebuilds the value with each atom replaced by what `replace` gives for it, or else by that
  /// atom with rewritten operands. Subtrees for which `enter` is false stay as they are.
  Value rewrite(Value value, llvm::function_ref<bool(const Node &)> enter,
                llvm::function_ref<std::optional<Value>(Value)> replace);
  /// The newest atom inside the value that satisfies the predicate, among the few nearest.
  std::optional<Value> findAtom(Value value, llvm::function_ref<bool(Value)> predicate) const;

private:
  /// A place in the open-addressed table of interned nodes; free while its value is 0.
  struct Slot {
    uint32_t hash = 0;
    Value value;
  };

  /// Copies the node's terms if it is new.
  Value intern(Node node);
  void growInterned();
  Value baseAmong(llvm::ArrayRef<Term> terms) const;
  Value sum(int64_t number, llvm::ArrayRef<Term> terms);
  Value addScaled(Value a, Value b, int64_t factor);
  Value multiplyAtoms(Value a, Value b);
  Value rebuild(const Node &node, llvm::ArrayRef<Value> operands);
  bool isCertainlyNonZero(Value value) const;

  Table<Node> nodes;
  Table<Traits> allTraits;
  llvm::BumpPtrAllocator allTerms;
  std::vector<Slot> interned = std::vector<Slot>(256);
  size_t internedCount = 0;
  std::array<Value, 1024> smallConstants; ///< 0 for those not made yet.
  std::unordered_map<int64_t, Value> constants;
  llvm::DenseMap<uint32_t, Affine> affines;
  Value zeroes;
};

/// The value with the sweeping symbols from `since` on at zero, where they start.
Value atOrigin(Values &values, Value value, Value since);

/// Division that rounds towards negative or positive infinity; `divisor` is not zero.
int64_t floorDivide(int64_t dividend, int64_t divisor);
int64_t ceilDivide(int64_t dividend, int64_t divisor);

} // namespace streamtidy::engine
