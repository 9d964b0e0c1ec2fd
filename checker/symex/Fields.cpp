// Addresses are tagged as the program computes them, so untyped heap blocks need no layout.

#include "symex/Fields.h"

#include <llvm/Support/xxhash.h>

namespace streamtidy::engine {
namespace {

constexpr uint8_t DeepestKey = 3;
constexpr size_t MostPlaces = 24;

bool isLibraryDetail(const ir::Field &field) {
  const llvm::StringRef record = field.recordName;
  return field.isBase || record.starts_with("std::") || record.starts_with("__gnu_cxx::");
}

constexpr Aspect SpaceAspect{keepIfEqual};
/// The same, with pageable memory counted as unknown.
constexpr Aspect SpecialSpaceAspect{keepIfEqual};

} // namespace

void FieldFacts::note(Question question, int64_t stored) {
  int64_t &fact = facts.try_emplace(question, stored).first->second;
  fact = question.second->join(fact, stored);
}

int64_t FieldFacts::lookup(Question question) const {
  if (const auto fact = facts.find(question); fact != facts.end())
    return fact->second;
  return question.first.isGlobal ? question.second->ofUnsetGlobal : question.second->ofUnsetField;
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
      return std::nullopt;
    address = *home;
  }
  values.concede("memory lies behind too many pointers to be tied to a field");
  return std::nullopt;
}

std::optional<FieldKey> Fields::noteStore(Value address, Value value) {
  const Value base = values.base(value);
  const Traits &traits = values.traits(base);
  const bool isObject = values.kind(base) == Kind::Object;
  const std::optional<FieldKey> key = isObject || traits.isPointer ? keyOf(address) : std::nullopt;
  if (!key)
    return std::nullopt;
  if (isObject && traits.space != Space::Stack)
    values.editTraits(base).home = address;
  const bool isHandleField =
      fieldAt(address) != ir::None && program.isHandle(program.module.fields[key->id].type);
  if (traits.isHandle || isHandleField || (isObject && traits.space == Space::Unknown))
    if (auto &places = placesOfHandles[base]; !llvm::is_contained(places, address)) {
      if (places.size() < MostPlaces)
        places.push_back(address);
      else
        values.concede("a handle is stored in too many members, and the later ones are left out");
    }
  // A value that only moves between objects, as in a swap, says nothing new.
  if (values.kind(base) == Kind::Initial && keyOf(values[base].operand(0)) == key)
    return std::nullopt;
  noteSpace(*key, isPageable(traits.space) ? Space::Static : traits.space);
  return key;
}

void Fields::noteSpace(Value pointer, Space space) {
  if (const std::optional<Value> home = homeOf(values.base(pointer)))
    if (const std::optional<FieldKey> key = keyOf(*home))
      noteSpace(*key, space);
}

void Fields::noteSpace(FieldKey key, Space space) {
  note(key, SpaceAspect, static_cast<int64_t>(space));
  note(key, SpecialSpaceAspect, static_cast<int64_t>(isPageable(space) ? Space::Unknown : space));
}

int64_t Fields::consult(FieldKey key, const Aspect &aspect) {
  const auto [answer, isNew] = answers.try_emplace({key, &aspect}, facts.lookup({key, &aspect}));
  if (isNew && answer->second != (key.isGlobal ? aspect.ofUnsetGlobal : aspect.ofUnsetField))
    values.concede("a field is taken to keep what every visible store agrees on");
  return answer->second;
}

Space Fields::spaceIn(Value address, Value pointer) {
  const std::optional<FieldKey> key = keyOf(address);
  const Space space = key ? static_cast<Space>(consult(*key, SpaceAspect)) : Space::Unknown;
  if (key && space == Space::Unknown)
    unknownPointers[pointer.id] = *key;
  return space;
}

Space Fields::spaceOf(Value base) {
  if (const auto unknown = unknownPointers.find(base.id); unknown != unknownPointers.end())
    askedFor.insert(unknown->second);
  return values.traits(base).space;
}

/// Most fields point to the program's own records, and a run is not repeated to learn only that.
FieldFacts::Answers Fields::consulted() const {
  FieldFacts::Answers decisive;
  for (auto [question, answer] : answers) {
    const auto [key, aspect] = question;
    const bool isIdle = aspect == &SpaceAspect && answer == 0 && !askedFor.contains(key);
    decisive[{key, isIdle ? &SpecialSpaceAspect : aspect}] = answer;
  }
  return decisive;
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

std::optional<FieldKey> Fields::keyOfPair(Value a, Value b) const {
  // Each path goes from the place up through the pointers that lead to it.
  const auto pathTo = [&](Value place) {
    llvm::SmallVector<Value, 4> path{place};
    while (path.size() <= DeepestKey)
      if (const std::optional<Value> home = homeOf(values.base(path.back())))
        path.push_back(*home);
      else
        break;
    return path;
  };
  std::array paths{pathTo(a), pathTo(b)};
  for (auto [index, step] : llvm::enumerate(paths[0])) {
    auto *shared = llvm::find_if(
        paths[1], [&](Value other) { return values.base(other) == values.base(step); });
    if (shared != paths[1].end()) {
      paths[1].erase(shared + 1, paths[1].end());
      paths[0].truncate(index + 1);
      break;
    }
  }
  llvm::SmallVector<int64_t, 8> parts;
  for (const bool side : {false, true}) {
    const Value top = paths[side].back();
    const Value otherTop = paths[!side].back();
    const int64_t offset = values.constantPart(top);
    const Extent *widest = nullptr;
    if (const auto extents = aggregatesIn.find(values.base(top).id); extents != aggregatesIn.end())
      for (const Extent &extent : extents->second) {
        const auto holds = [&](Value place) {
          return values.base(place) == values.base(top) &&
                 extent.offset <= values.constantPart(place) &&
                 values.constantPart(place) < extent.end;
        };
        // Of two with one size, the outer member is met first.
        if (holds(top) && !holds(otherTop) &&
            (!widest || extent.end - extent.offset > widest->end - widest->offset))
          widest = &extent;
      }
    const std::optional<FieldKey> key = keyOf(top);
    if (!key)
      return std::nullopt;
    const Extent *around = widest || fieldAt(top) != ir::None ? widest : enclosing(top);
    parts.append(
        {around ? around->field : key->id, around ? offset - around->offset : key->isGlobal});
    // By its member, a place is the same in each element of an array.
    for (const Value step : llvm::drop_end(paths[side]))
      parts.push_back(keyOf(step).value_or(FieldKey{}).id);
  }
  const llvm::StringRef bytes(reinterpret_cast<const char *>(parts.data()), parts.size_in_bytes());
  return FieldKey{static_cast<uint32_t>(llvm::xxh3_64bits(bytes))};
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
