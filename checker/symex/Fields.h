// Which field or global an address belongs to, and what every visible store to it agrees on.
//
// This is how a method that is checked alone remembers that its constructor chose one kind of
// handle or memory.

#pragma once

#include "analysis/Program.h"
#include "symex/Values.h"

#include <map>
#include <set>

namespace streamtidy::engine {

struct FieldKey {
  uint32_t id = ir::None;
  bool isGlobal = false;
  uint8_t depth = 0; ///< How many pointers lie between it and the address, as in a vector.
  auto operator<=>(const FieldKey &) const = default;
};

/// One property of what fields hold, encoded as a number.
struct Aspect {
  int64_t (*join)(int64_t, int64_t);
  int64_t ofUnsetField = 0;
  int64_t ofUnsetGlobal = 0;
};

/// For an aspect in which 0 means unknown.
inline int64_t keepIfEqual(int64_t a, int64_t b) { return a == b ? a : 0; }

/// Shared by the entry points of a module.
class FieldFacts {
public:
  using Question = std::pair<FieldKey, const Aspect *>;
  using Answers = std::map<Question, int64_t>;

  void note(Question question, int64_t stored);
  int64_t lookup(Question question) const;
  void merge(const FieldFacts &other) {
    for (const auto &[question, stored] : other.facts)
      note(question, stored);
  }

private:
  Answers facts;
};

class Fields {
public:
  Fields(const Program &program, Values &values, FieldFacts &facts)
      : program(program), values(values), facts(facts) {}

  bool learns = true; ///< Off where made-up arguments would spoil what the real callers showed.

  void noteField(Value address, ir::FieldId field);
  void noteGlobal(Value address, ir::GlobalId global) { globals[address.id] = global; }
  /// Returns the key, if the store says something about what the field holds.
  std::optional<FieldKey> noteStore(Value address, Value value);
  /// The memory that the pointer was read from a field for has become another kind.
  void noteSpace(Value pointer, Space space);
  void note(FieldKey key, const Aspect &aspect, int64_t value) {
    if (learns)
      facts.note({key, &aspect}, value);
  }

  std::optional<FieldKey> keyOf(Value address) const;
  /// The member that starts exactly at the address; ir::None if none is known to.
  ir::FieldId fieldAt(Value address) const {
    const auto found = fieldsAt.find(address.id);
    return found == fieldsAt.end() ? ir::None : found->second;
  }
  /// Where the value was read from, or the field in which it was last stored.
  std::optional<Value> homeOf(Value base) const;
  /// What every visible store to the field agrees on.
  int64_t consult(FieldKey key, const Aspect &aspect);
  /// For an unknown pointer that was read from the address.
  Space spaceIn(Value address, Value pointer);
  /// The pointer's space, for a use that tells pageable memory from unknown memory.
  Space spaceOf(Value base);
  /// The bytes from the address to the end of its field.
  std::optional<int64_t> bytesLeftInField(Value address) const;
  /// Whether the two may be the same element of one array.
  bool mayBeSameElement(Value a, Value b) const;
  /// Names the two places by the members that lead to them from the object that holds both, so that
  /// the name is the same for every such object. Absent if they are not members.
  std::optional<FieldKey> keyOfPair(Value a, Value b) const;
  /// The members in which each handle was stored, on any path, in order.
  const std::map<Value, llvm::SmallVector<Value, 2>> &handlePlaces() const {
    return placesOfHandles;
  }
  /// The user's name for a value; empty if it has none.
  std::string nameOf(Value value) const;

  /// What this entry point was told. If a fact has changed since, it must run again.
  FieldFacts::Answers consulted() const;

private:
  struct Extent {
    int64_t offset;
    int64_t end;
    ir::FieldId field;
  };

  const Extent *enclosing(Value address) const;
  void noteSpace(FieldKey key, Space space);

  const Program &program;
  Values &values;
  FieldFacts &facts;
  llvm::DenseMap<uint32_t, ir::FieldId> fieldsAt;
  llvm::DenseMap<uint32_t, llvm::SmallVector<Extent, 2>> aggregatesIn;
  llvm::DenseMap<uint32_t, ir::GlobalId> globals;
  std::map<Value, llvm::SmallVector<Value, 2>> placesOfHandles;
  FieldFacts::Answers answers;
  /// The pointers from fields of unknown space, and the fields of those that `spaceOf` was asked
  /// for.
  llvm::DenseMap<uint32_t, FieldKey> unknownPointers;
  std::set<FieldKey> askedFor;
};

} // namespace streamtidy::engine
