// Addresses are tagged as the program computes them, so untyped heap blocks need no layout.

#include "engine/Fields.h"

namespace streamtidy::engine {
namespace {

constexpr uint8_t DeepestKey = 3;

bool isLibraryDetail(const ir::Field &field) {
  const llvm::StringRef record = field.recordName;
  return field.isBase || record.starts_with("std::") || record.starts_with("__gnu_cxx::");
}

Blocking agree(Blocking a, Blocking b) {
  if (a == b)
    return a;
  const auto mayBlock = [](Blocking x) { return x != Blocking::Either && x != Blocking::No; };
  return mayBlock(a) || mayBlock(b) ? Blocking::Unclear : Blocking::Either;
}

} // namespace

void FieldFacts::noteStore(FieldKey key, FieldFact stored) {
  FieldFact &fact = facts.try_emplace(key, stored).first->second;
  fact.blocking = agree(fact.blocking, stored.blocking);
  if (fact.space != stored.space)
    fact.space = Space::Unknown;
  if (fact.streamDistance != stored.streamDistance)
    fact.streamDistance = 0;
}

FieldFact FieldFacts::lookup(FieldKey key) const {
  const auto fact = facts.find(key);
  if (fact != facts.end())
    return fact->second;
  return {.blocking = key.isGlobal ? Blocking::Unclear : Blocking::Either};
}

void Fields::noteField(Value address, ir::FieldId id) {
  const ir::Field &field = program.module.fields[id];
  if (isLibraryDetail(field))
    return;
  const auto [entry, isNew] = fieldsAt.try_emplace(address.id, id);
  if (!isNew && entry->second == id)
    return;
  entry->second = id;
  const ir::Type &type = program.type(field.type);
  if (!type.isAggregate())
    return;
  const int64_t offset = values.constantPart(address);
  auto &extents = aggregatesIn[values.base(address).id];
  if (llvm::none_of(extents, [&](const Extent &e) { return e.field == id && e.offset == offset; }))
    extents.push_back({offset, offset + static_cast<int64_t>(type.size), id});
}

const Fields::Extent *Fields::enclosing(Value address) const {
  const auto extents = aggregatesIn.find(values.base(address).id);
  if (extents == aggregatesIn.end())
    return nullptr;
  const int64_t offset = values.constantPart(address);
  const Extent *smallest = nullptr;
  for (const Extent &extent : extents->second)
    if (extent.offset <= offset && offset < extent.end &&
        (!smallest || extent.end - extent.offset <= smallest->end - smallest->offset))
      smallest = &extent;
  return smallest;
}

std::optional<Value> Fields::homeOf(Value base) const {
  if (values.kind(base) == Kind::Initial)
    return values[base].operand(0);
  return values.traits(base).home;
}

std::optional<FieldKey> Fields::keyOf(Value address) const {
  for (uint8_t depth = 0; depth < DeepestKey; ++depth) {
    if (const auto exact = fieldsAt.find(address.id); exact != fieldsAt.end())
      return FieldKey{exact->second, false, depth};
    if (const Extent *extent = enclosing(address))
      return FieldKey{extent->field, false, depth};
    const Value base = values.base(address);
    if (const auto global = globals.find(base.id); global != globals.end())
      return FieldKey{global->second, true, depth};
    const std::optional<Value> home = homeOf(base);
    if (!home)
      break;
    address = *home;
  }
  return std::nullopt;
}

void Fields::noteStore(Value address, Value value) {
  if (values.kind(value) == Kind::Select) {
    noteStore(address, values[value].operand(1));
    noteStore(address, values[value].operand(2));
    return;
  }
  const Value base = values.base(value);
  const Traits &traits = values.traits(base);
  const bool isObject = values.kind(base) == Kind::Object;
  if (!isObject && !traits.isPointer)
    return;
  const std::optional<FieldKey> key = keyOf(address);
  if (!key)
    return;
  if (isObject && traits.space != Space::Stack)
    values.editTraits(base).home = address;
  // A value that only moves between objects, as in a swap, says nothing new.
  if (values.kind(base) == Kind::Initial && keyOf(values[base].operand(0)) == key)
    return;
  facts.noteStore(*key, {traits.blocking, isPageable(traits.space) ? Space::Static : traits.space});
}

void Fields::notePinned(Value pointer) {
  if (const std::optional<Value> home = homeOf(values.base(pointer)))
    if (const std::optional<FieldKey> key = keyOf(*home))
      facts.noteStore(*key, {.space = Space::Pinned});
}

FieldFact Fields::consult(Value address) {
  const std::optional<FieldKey> key = keyOf(address);
  if (!key)
    return {};
  FieldFact fact = answers.try_emplace(*key, facts.lookup(*key)).first->second;
  // The function that creates the stream may be the one that did not parse.
  if (fact.blocking == Blocking::Either && program.hasBrokenFunctions)
    fact.blocking = Blocking::Unclear;
  return fact;
}

void Fields::noteStreamOfHandle(Value handle, std::optional<Value> stream) {
  std::optional<FieldKey> key = keyOf(handle);
  if (!key)
    return;
  key->isHandlesStream = true;
  // The elements of an array share a key, so only plain fields can be told apart.
  const bool arePlain = stream && fieldsAt.contains(handle.id) && fieldsAt.contains(stream->id) &&
                        !program.type(program.module.fields[key->id].type).isAggregate();
  const auto distance = arePlain ? values.asConstant(values.subtract(*stream, handle)) : 0;
  facts.noteStore(*key, {.streamDistance = distance.value_or(0),
                         .streamField = arePlain ? fieldsAt.lookup(stream->id) : ir::None});
}

std::optional<Value> Fields::streamFieldOfHandle(Value handle) {
  std::optional<FieldKey> key = keyOf(handle);
  if (!key)
    return std::nullopt;
  key->isHandlesStream = true;
  const FieldFact fact = answers.try_emplace(*key, facts.lookup(*key)).first->second;
  if (fact.streamDistance == 0)
    return std::nullopt;
  const Value stream = values.add(handle, fact.streamDistance);
  noteField(stream, fact.streamField);
  return stream;
}

std::optional<int64_t> Fields::bytesLeftInField(Value address) const {
  if (const auto exact = fieldsAt.find(address.id); exact != fieldsAt.end())
    if (const uint64_t size = program.type(program.module.fields[exact->second].type).size)
      return size;
  if (const Extent *extent = enclosing(address))
    return extent->end - values.constantPart(address);
  return std::nullopt;
}

bool Fields::mayBeSameElement(Value a, Value b) const {
  const Value distance = values.subtract(a, b);
  if (values.isZero(distance) == Value{})
    return false;
  // `i % n` and `(i + 1) % n` are neighbours in a ring.
  const auto terms = values.terms(distance);
  if (terms.size() == 2 && values.constantPart(distance) == 0 &&
      terms[0].coefficient == -terms[1].coefficient) {
    const Node &x = values[terms[0].value];
    const Node &y = values[terms[1].value];
    if (x.kind == Kind::Remainder && y.kind == Kind::Remainder && x.operand(1) == y.operand(1) &&
        values.asConstant(values.subtract(x.operand(0), y.operand(0))))
      return false;
  }
  return keyOf(a) == keyOf(b);
}

std::string Fields::nameOf(Value value) const {
  const Value base = values.base(value);
  if (!values.traits(base).name.empty() || values.kind(base) != Kind::Initial)
    return values.traits(base).name;
  const Value address = values[base].operand(0);
  const std::optional<FieldKey> key = keyOf(address);
  if (!key)
    return values.traits(values.base(address)).name;
  if (key->isGlobal)
    return program.module.globals[key->id].name;
  const std::string &field = program.module.fields[key->id].name;
  const std::string &owner = values.traits(values.base(address)).name;
  return owner.empty() || owner == "this" ? field : owner + "." + field;
}

} // namespace streamtidy::engine
