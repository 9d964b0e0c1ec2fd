// Reads resolve to a written cell, to one of an array's elements, or to a named unknown.

#include "symex/Storage.h"

#include "symex/Integers.h"

namespace streamtidy::engine {
namespace {

constexpr int64_t WordSize = 8;
constexpr size_t MostCandidates = 64;

const Cell *cellAt(const Cells &cells, Value variable, int64_t offset) {
  const auto cell = llvm::partition_point(cells, [&](const Cell &c) {
    return c.variable != variable ? c.variable < variable : c.end() <= offset;
  });
  return cell != cells.end() && cell->variable == variable && cell->offset <= offset ? &*cell
                                                                                     : nullptr;
}

void inheritFromCandidates(Context &context, Value element, llvm::ArrayRef<Value> candidates) {
  Values &values = context.values;
  Traits &traits = values.editTraits(element);
  for (Value candidate : candidates) {
    if (candidate == Value{} || llvm::is_contained(traits.candidates, candidate))
      continue;
    const Space known = context.fields.spaceOf(values.base(candidate));
    const Space space = isPageable(known) ? Space::Static : known;
    const bool isFirst = traits.candidates.empty();
    traits.space = isFirst || traits.space == space ? space : Space::Unknown;
    context.tell(&Domain::addCandidate, element, candidate, isFirst);
    traits.candidates.push_back(candidate);
  }
}

/// Names `array[i]->member` for every i: by the array, the member and its offset. The array is 0
/// where it is not known, as in a linked list.
std::tuple<Value, uint32_t, int64_t> memberOfElement(const Context &context, Value address) {
  const Values &values = context.values;
  const Node &element = values[values.base(address)];
  return {element.kind == Kind::Initial ? values.base(element.operand(0)) : Value{},
          context.fields.fieldAt(address), values.constantPart(address)};
}

/// After `for (Job *job : jobs) job->stream = s;` the later jobs no longer hold what they did.
bool maySummaryHaveStored(const Context &context, Value address) {
  if (context.summarizedStores.empty() ||
      context.values.kind(context.values.base(address)) != Kind::Initial)
    return false;
  const auto [array, member, offset] = memberOfElement(context, address);
  return context.summarizedStores.contains({array, member, offset}) ||
         (member != ir::None && context.summarizedStores.contains({{}, member, offset}));
}

} // namespace

void applyType(Context &context, Value value, ir::TypeId id) {
  const Program &program = context.program;
  const ir::Type &type = program.type(id);
  Traits &traits = context.values.editTraits(value);
  traits.isTyped = true;
  traits.isPointer = id == ir::None || program.isAddress(id) || type.isAggregate();
  traits.isHandle = program.isHandle(id);
  if (type.kind == ir::Type::Kind::Bool)
    traits.bounds = {0, 1};
  else if (type.isReference || type.isAggregate())
    traits.bounds.low = 1;
  else if (traits.isPointer || type.isUnsigned)
    traits.bounds.low = 0;
  if (type.kind == ir::Type::Kind::Integer && type.size < 4)
    traits.bounds = limitsOf(type);
}

Value unknownOfType(Context &context, ir::TypeId type, Site origin) {
  const Value value = context.values.fresh();
  applyType(context, value, type);
  context.values.editTraits(value).origin = origin;
  return value;
}

bool accessMemory(Context &context, State &state, const MemoryAccess &access) {
  bool isTracked = true;
  for (const auto &domain : context.domains)
    isTracked &= domain->access(state, access);
  return isTracked;
}

void endLifetime(Context &context, State &state, Site site, Value pointer, llvm::StringRef text) {
  if (context.values.base(pointer) == Value{})
    return;
  context.tell(&Domain::endLifetime, state, site, pointer, text);
  Storage(context, state).discard(pointer);
}

int64_t Storage::sizeOf(ir::TypeId type) const {
  const uint64_t size = context.program.type(type).size;
  return size ? static_cast<int64_t>(size) : WordSize;
}

const Cells *Storage::cellsOf(Value base) const {
  const Cells *cells = state.memory.find(base);
  return cells ? cells : context.constants.find(base);
}

/// An index that the path has pinned to a number names that element, unless it was used before.
Address Storage::locate(Value address) {
  Address at = values.split(address);
  const Cells *cells = cellsOf(at.base);
  if (!cells || cells->empty() || (at.variable == Value{} && cells->back().variable == Value{}))
    return at;
  if (const Cell *cell = cellAt(*cells, at.variable, at.constant);
      cell && (!cell->isMirror || at.variable != Value{}))
    return at;
  if (at.variable == Value{}) {
    for (const Cell &cell : *cells)
      if (cell.variable != Value{} && !cell.isMirror &&
          state.constraints.exactly(values, cell.variable) == at.constant - cell.offset)
        return {at.base, cell.variable, cell.offset};
    return at;
  }
  if (const std::optional<int64_t> offset = state.constraints.exactly(values, at.variable))
    if (cellAt(*cells, {}, at.constant + *offset))
      return {at.base, {}, at.constant + *offset};
  return at;
}

Value Storage::typed(Value value, Value address, ir::TypeId type) {
  const Node &node = values[value];
  if (node.kind == Kind::Select) {
    typed(node.operand(1), address, type);
    typed(node.operand(2), address, type);
  }
  if (node.kind != Kind::Initial || values.traits(value).isTyped)
    return value;
  applyType(context, value, type);
  if (values.traits(value).isPointer) {
    // A copy of a record is tagged where it is read, not where it came from.
    const Value source = node.operand(0);
    const Value field = context.fields.keyOf(source) ? source : address;
    values.editTraits(value).space = context.fields.spaceIn(field, value);
    if (context.program.pointee(type).size == 0 || context.program.isStream(type))
      context.tell(&Domain::loadFromField, field, value);
  }
  return value;
}

Value Storage::load(Value address, ir::TypeId type) {
  const Address at = locate(address);
  const Cells *cells = cellsOf(at.base);
  if (maySummaryHaveStored(context, address) &&
      !(cells && cellAt(*cells, at.variable, at.constant)))
    return typed(values.atom(Kind::Initial, -2, {address}, Vague | Blurred), address, type);
  if (!cells || cells->empty())
    return typed(initialValue(values, address), address, type);
  const Cell *cell = cellAt(*cells, at.variable, at.constant);
  if (cell && !cell->isMirror) {
    if (cell->offset == at.constant && (cell->size >= sizeOf(type) || type == ir::None))
      return typed(cell->value, address, type);
    return values.atom(Kind::Apply, at.constant - cell->offset, {cell->value}, Vague | Blurred);
  }
  const Value value = loadElement(*cells, address, at, type);
  // Remembered, so that it survives a havoc of the record around it.
  if (values.traits(value).isHandle && values.kind(at.base) == Kind::Object &&
      at.variable == Value{} && state.memory.find(at.base))
    state.memory.write(values, at.base, {{}, at.constant, sizeOf(type), value});
  return value;
}

/// No scalar was stored at exactly this address, but one may have been under another index.
Value Storage::loadElement(const Cells &cells, Value address, const Address &at, ir::TypeId type) {
  llvm::SmallVector<Value, 8> candidates;
  bool isVague = false;
  if (at.variable != Value{} || cells.back().variable != Value{}) {
    for (const Cell &cell : llvm::reverse(cells)) {
      if (cell.variable == at.variable || cell.isMirror || cell.size != sizeOf(type))
        continue;
      const Value other = values.add(values.add(at.base, cell.variable), cell.offset);
      if (!context.fields.mayBeSameElement(address, other) ||
          state.constraints.truth(values, values.subtract(address, other)) == true)
        continue;
      candidates.push_back(cell.value);
      isVague |= values.is(cell.variable, Vague);
      if (candidates.size() == MostCandidates) {
        context.concede("an element may be too many others");
        break;
      }
    }
  }
  const Cell *run = cellAt(cells, at.variable, at.constant);
  if (!run && at.variable != Value{})
    run = cellAt(cells, {}, at.constant);
  Value source = address;
  if (run && run->isMirror)
    source = values.add(values.add(run->value, values.subtract(at.variable, run->variable)),
                        at.constant - run->offset);
  if (candidates.empty())
    return typed(initialValue(values, source), address, type);

  const bool isInTable = values.base(source) == values.zeroPage();
  if (isInTable)
    source = address;
  const bool isPointer = type == ir::None || context.program.isAddress(type);
  if (!isPointer && (isVague || values.kind(at.base) == Kind::Object))
    return typed(values.atom(Kind::Initial, 1 + candidates.front().id, {source}, Vague | Blurred),
                 address, type);
  const auto make = [&](uint8_t flags) {
    return values.atom(Kind::Initial, isVague ? -1 : 0, {source}, flags | (isVague ? Vague : 0));
  };
  // A table that is built again, as in `std::set{1, 2}.count(i)`, gives the same answer.
  llvm::SmallVector<Value, 8> question = candidates;
  question.push_back(values.subtract(address, at.base));
  const Value element = typed(
      isInTable ? context.repeats.answer(values.named(Kind::Hidden, "element", question), make)
                : make(0),
      address, type);
  inheritFromCandidates(context, element, candidates);
  return element;
}

void Storage::noteStore(Value address, Value value) {
  if (values.kind(value) == Kind::Select) {
    noteStore(address, values[value].operand(1));
    noteStore(address, values[value].operand(2));
  } else if (const std::optional<FieldKey> key = context.fields.noteStore(address, value)) {
    context.tell(&Domain::storeToField, *key, values.base(value));
  }
}

void Storage::store(Value address, Value value, ir::TypeId type) {
  const Address at = locate(address);
  if (at.base == Value{})
    return;
  state.memory.write(values, at.base, {at.variable, at.constant, sizeOf(type), value});
  if (context.summaryDepth > 0 && values.is(at.base, Vague) && !context.detachedSince)
    context.summarizedStores.insert(memberOfElement(context, address));
  if (sizeOf(type) == WordSize && !context.detachedSince)
    noteStore(address, value);
}

int64_t Storage::lengthOf(Value bytes, Value address) const {
  const std::optional<int64_t> length = values.asConstant(bytes);
  if (length && *length >= 0)
    return std::min(*length, Cell::Endless);
  return context.fields.bytesLeftInField(address).value_or(Cell::Endless);
}

void Storage::mirror(const Address &at, int64_t bytes, Value source) {
  if (at.base != Value{} && bytes > 0)
    state.memory.write(values, at.base, {at.variable, at.constant, bytes, source, true});
}

void Storage::copy(Value to, Value from, Value bytes) {
  const Address target = locate(to);
  const Address source = locate(from);
  const int64_t length = lengthOf(bytes, to);
  if (to == from || target.base == Value{})
    return;
  Cells copied;
  if (const Cells *cells = cellsOf(source.base))
    copied = slice(values, *cells, source.variable, source.constant, source.constant + length);
  // An element at an unknown index is one of those that were stored, word by word.
  constexpr int64_t LargestElement = 128;
  if (copied.empty() && source.variable != Value{} && cellsOf(source.base) &&
      length <= LargestElement)
    for (int64_t offset = 0; offset + WordSize <= length; offset += WordSize)
      if (const Value word = load(values.add(from, offset));
          !values.traits(word).candidates.empty())
        copied.push_back({source.variable, source.constant + offset, WordSize, word});
  mirror(target, length, from);
  for (Cell cell : copied) {
    const int64_t offset = cell.offset - source.constant;
    cell.variable = target.variable;
    cell.offset = target.constant + offset;
    state.memory.write(values, target.base, cell);
    if (!cell.isMirror && cell.size == WordSize && !context.detachedSince)
      noteStore(values.add(to, offset), cell.value);
  }
}

void Storage::zero(Value address, Value bytes) {
  mirror(locate(address), lengthOf(bytes, address), values.zeroPage());
}

void Storage::discard(Value address, std::optional<int64_t> bytes) {
  const Address at = locate(address);
  if (!bytes || (address == at.base && values.traits(at.base).size == values.constant(*bytes)))
    state.memory.erase(at.base);
  else
    state.memory.clear(values, at.base, at.variable, at.constant, at.constant + *bytes);
}

void Storage::havoc(Value address, int64_t bytes, Keep keep, Site writer,
                    std::optional<Value> question) {
  const Address at = locate(address);
  if (at.base == Value{} || context.constants.find(at.base))
    return;
  const Cells *cells = state.memory.find(at.base);
  const Cells before =
      cells ? slice(values, *cells, at.variable, at.constant, at.constant + bytes) : Cells{};
  std::optional<Value> earlier;
  for (const Cell &cell : before)
    if (question && keep == Keep::Handles && !earlier && cell.isMirror &&
        values.base(cell.value) != values.zeroPage() && values[cell.value].choiceCount == 0)
      earlier = values.add(cell.value, at.constant - cell.offset);
  const Value source = context.repeats.unknown(question, earlier);
  applyType(context, source, ir::None);
  values.editTraits(source).origin = writer;
  const bool isOurs =
      values.kind(at.base) == Kind::Object && values.traits(at.base).space != Space::Static;
  if (isOurs || keep == Keep::Nothing)
    mirror(at, bytes, source);
  if (keep == Keep::Nothing)
    return;
  for (const Cell &cell : before) {
    const Kind kind = values.kind(values.base(cell.value));
    const bool isKept =
        !cell.isMirror && (kind == Kind::Object || kind == Kind::Function || kind == Kind::VTable ||
                           values.traits(cell.value).isHandle);
    if (isKept || (cell.isMirror && values.base(cell.value) != values.zeroPage() &&
                   !values.traits(values.base(cell.value)).origin.isValid()))
      state.memory.write(values, at.base, cell);
    else if (!isOurs)
      mirror({at.base, at.variable, cell.offset}, cell.size, values.add(source, cell.offset));
  }
  // Unknown memory keeps its names, except for a pointer that was null and may now be set.
  for (const Fact &fact : state.constraints.facts()) {
    if (values.kind(fact.form) != Kind::Initial || fact.range != Interval{0, 0} ||
        !values.traits(fact.form).isPointer)
      continue;
    const Address place = values.split(values[fact.form].operand(0));
    if (place.base == at.base && place.constant >= at.constant &&
        place.constant - at.constant < bytes && load(values[fact.form].operand(0)) == fact.form)
      mirror(place, WordSize, values.add(source, place.constant));
  }
}

int64_t Storage::reachOf(Value pointer, ir::TypeId pointerType) const {
  const ir::Type &given = context.program.type(pointerType);
  const ir::Type &pointee = given.isAggregate() ? given : context.program.pointee(pointerType);
  const std::optional<int64_t> field = context.fields.bytesLeftInField(pointer);
  const auto size = static_cast<int64_t>(pointee.size);
  const bool isWholeObject = values.kind(pointer) == Kind::Object;
  if (pointee.kind == ir::Type::Kind::Void || (isWholeObject && !field))
    return isWholeObject || !field || values.base(pointer) == pointer ? Cell::Endless : *field;
  if (field)
    return std::max(*field, size);
  return pointee.isAggregate() && size ? size : Cell::Endless;
}

llvm::SmallVector<Value, 0> Storage::elementTests(Value address, ir::TypeId type) {
  constexpr size_t MostElements = 8;
  const bool isFunction = context.program.pointee(type).kind == ir::Type::Kind::Function;
  if (values.kind(address) != Kind::Sum || values.is(address, Vague) ||
      (!isFunction && !context.program.isHandle(type)))
    return {};
  const Address at = locate(address);
  const Cells *cells = isFunction ? context.constants.find(at.base) : cellsOf(at.base);
  if (!cells || cellAt(*cells, at.variable, at.constant) ||
      (!isFunction && !context.loopBounds.contains(values.affine(at.variable).form.id)))
    return {};
  llvm::SmallVector<Value, 0> tests;
  for (const Cell &cell : *cells) {
    const Value element = values.add(at.base, cell.offset);
    if (cell.variable == Value{} && !cell.isMirror &&
        context.fields.mayBeSameElement(address, element))
      tests.push_back(values.isZero(values.subtract(address, element)));
  }
  if (tests.size() > MostElements)
    tests.clear();
  return tests;
}

bool Storage::isFlagSet(Value address) {
  return state.memory.find(address) && state.constraints.exactly(values, load(address)) == 1;
}

} // namespace streamtidy::engine
