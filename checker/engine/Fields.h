// Which field or global an address belongs to, and what every visible store to it agrees on.
//
// This is how a method that is checked alone remembers that its constructor made a blocking stream
// or pinned memory.

#pragma once

#include "engine/Program.h"
#include "engine/Values.h"

#include <map>

namespace streamtidy::engine {

struct FieldKey {
  uint32_t id = ir::None;
  bool isGlobal = false;
  uint8_t depth = 0; ///< How many pointers lie between it and the address, as in a vector.
  bool isHandlesStream = false; ///< Not the field, but the stream of the library handle in it.
  auto operator<=>(const FieldKey &) const = default;
};

struct FieldFact {
  Blocking blocking = Blocking::Either;
  Space space = Space::Unknown;
  int64_t streamDistance = 0; ///< From a handle's field to the one with its stream; 0 for none.
  ir::FieldId streamField = ir::None;
  bool operator==(const FieldFact &) const = default;
};

/// Shared by the entry points of a module.
class FieldFacts {
public:
  void noteStore(FieldKey key, FieldFact stored);
  FieldFact lookup(FieldKey key) const;

private:
  std::map<FieldKey, FieldFact> facts;
};

class Fields {
public:
  Fields(const Program &program, Values &values, FieldFacts &facts)
      : program(program), values(values), facts(facts) {}

  void noteField(Value address, ir::FieldId field);
  void noteGlobal(Value address, ir::GlobalId global) { globals[address.id] = global; }
  void noteStore(Value address, Value value);
  void notePinned(Value pointer);

  std::optional<FieldKey> keyOf(Value address) const;
  /// What is known of a pointer that is read from unknown memory at the address.
  FieldFact consult(Value address);
  /// The library handle in the field at `handle` was given a stream, which the same object may
  /// hold.
  void noteStreamOfHandle(Value handle, std::optional<Value> stream);
  /// The field whose stream that handle was given, if every visible call agrees on one.
  std::optional<Value> streamFieldOfHandle(Value handle);
  /// The bytes from the address to the end of its field.
  std::optional<int64_t> bytesLeftInField(Value address) const;
  /// Whether the two may be the same element of one array.
  bool mayBeSameElement(Value a, Value b) const;
  /// The user's name for a value; empty if it has none.
  std::string nameOf(Value value) const;

  /// What this entry point was told. If a fact has changed since, it must run again.
  const std::map<FieldKey, FieldFact> &consulted() const { return answers; }

private:
  struct Extent {
    int64_t offset;
    int64_t end;
    ir::FieldId field;
  };

  const Extent *enclosing(Value address) const;
  std::optional<Value> homeOf(Value base) const;

  const Program &program;
  Values &values;
  FieldFacts &facts;
  llvm::DenseMap<uint32_t, ir::FieldId> fieldsAt;
  llvm::DenseMap<uint32_t, llvm::SmallVector<Extent, 2>> aggregatesIn;
  llvm::DenseMap<uint32_t, ir::GlobalId> globals;
  std::map<FieldKey, FieldFact> answers;
};

} // namespace streamtidy::engine
