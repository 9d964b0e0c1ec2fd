// Facts here only grow, and one path's use of a value informs all the others.

#include "python/Objects.h"

#include <llvm/ADT/SmallString.h>

namespace streamtidy::engine::python {
namespace {

/// Texts and names compare as numbers from here on, so that `x == "a"` rules out `x == "b"`.
constexpr int64_t FirstText = int64_t{1} << 40;
constexpr unsigned LongestDerivation = 8;

} // namespace

std::optional<Value> Arguments::find(size_t position, llvm::StringRef keyword) const {
  for (const Argument &argument : list)
    if (argument.keyword.empty() ? position-- == 0 : argument.keyword == keyword)
      return argument.value;
  return std::nullopt;
}

Arguments Arguments::after(Argument first) const {
  Arguments all = *this;
  all.list.insert(all.list.begin(), first);
  return all;
}

Objects::Objects(Context &context) : values(context.values) {
  for (const std::string &string : context.program.module.strings)
    name(string);
  none = name(ir::dynamic::NoneName);
  omitted = name(ir::dynamic::OmittedName);
}

const Object &Objects::of(Value value) const {
  static const Object Nothing;
  return value.id < table.size() && table[value.id] ? *table[value.id] : Nothing;
}

Object &Objects::operator[](Value value) {
  if (value.id >= table.size())
    table.resize(2 * value.id + 1);
  if (!table[value.id])
    table[value.id] = std::make_unique<Object>();
  return *table[value.id];
}

Sort Objects::sortOf(Value value) const {
  switch (values.kind(value)) {
  case Kind::Symbol:
  case Kind::Initial:
  case Kind::Apply:
  case Kind::Object:
    return of(value).sort;
  case Kind::Select:
    return isNumber(value) ? Sort::Number : Sort::Unknown;
  case Kind::Hidden:
  case Kind::Function:
    return Sort::Handle;
  case Kind::String:
    return asText(value) ? Sort::Number : Sort::Handle;
  default:
    return Sort::Number;
  }
}

Value Objects::make(Sort sort, llvm::ArrayRef<Value> parts) {
  // After a merge, the heap keeps what only one side wrote. That is wrong for an attribute.
  const bool hasAttributes = sort == Sort::Instance || sort == Sort::Array || sort == Sort::Handle;
  const Value value = values.object(hasAttributes ? Space::Unknown : Space::Heap);
  Object &object = (*this)[value];
  object.sort = sort;
  object.parts.assign(parts.begin(), parts.end());
  return value;
}

Value Objects::unknown() { return values.fresh(); }

Value Objects::derive(Sort sort, llvm::StringRef how, llvm::ArrayRef<Value> operands) {
  const Value value = values.named(Kind::Apply, how, operands);
  (*this)[value].sort = sort;
  return value;
}

void Objects::addClass(Value value, llvm::StringRef name, bool isBest) {
  auto &classes = (*this)[value].classes;
  if (isBest)
    llvm::erase(classes, name);
  if (!llvm::is_contained(classes, name))
    classes.insert(isBest ? classes.begin() : classes.end(), name);
}

bool Objects::hasClass(Value value, llvm::StringRef name) const {
  return llvm::is_contained(of(value).classes, name);
}

void Objects::noteName(Value value, llvm::StringRef text) {
  const Kind kind = values.kind(value);
  if (!text.empty() && kind >= Kind::Symbol && kind <= Kind::Apply &&
      values.traits(value).name.empty())
    values.editTraits(value).name = text;
}

Value Objects::name(const llvm::Twine &dotted) {
  llvm::SmallString<64> buffer;
  const auto [entry, isNew] = stringIds.try_emplace(dotted.toStringRef(buffer), strings.size());
  if (isNew)
    strings.emplace_back(entry->first());
  return values.atom(Kind::String, entry->second);
}

std::optional<llvm::StringRef> Objects::asName(Value value) const {
  if (values.kind(value) != Kind::String || asText(value))
    return std::nullopt;
  return strings[values[value].number];
}

std::optional<llvm::StringRef> Objects::asText(Value value) const {
  if (values.kind(value) != Kind::String || !strings[values[value].number].starts_with('\''))
    return std::nullopt;
  return llvm::StringRef(strings[values[value].number]).drop_front();
}

Value Objects::map(Value value, llvm::function_ref<Value(Value)> function) {
  const Node &node = values[value];
  if (node.kind != Kind::Select)
    return function(value);
  const Value first = map(node.operand(1), function);
  return values.select(node.operand(0), first, map(node.operand(2), function));
}

llvm::SmallVector<Value, 2> Objects::leaves(Value value) const {
  const Node &node = values[value];
  if (node.kind != Kind::Select)
    return {value};
  llvm::SmallVector<Value, 2> all = leaves(node.operand(1));
  all.append(leaves(node.operand(2)));
  return all;
}

Value Objects::plain(Value value) {
  return map(value, [&](Value leaf) {
    if (values.kind(leaf) == Kind::String)
      return leaf == none ? Value{} : values.constant(FirstText + values[leaf].number);
    // A branch on what the engine gave up would keep every later finding back.
    if (values.is(leaf, Vague) && !of(leaf).twin)
      (*this)[leaf].twin = values.fresh();
    return of(leaf).twin.value_or(leaf);
  });
}

Value Objects::isNone(Value value) {
  return map(value, [&](Value leaf) {
    const Object &object = of(leaf);
    // An attribute such as `.data` gives a view, and may be None if it is not a tensor's.
    const bool mayBe = (sortOf(leaf) == Sort::Unknown && !hasClass(leaf, "<device>")) ||
                       (object.isTentative && object.viewOf);
    return mayBe ? values.isZero(plain(leaf)) : values.constant(leaf == none);
  });
}

bool Objects::isNumber(Value value) const {
  return llvm::all_of(leaves(value), [&](Value leaf) { return sortOf(leaf) == Sort::Number; });
}

bool Objects::isArray(Value value, unsigned depth) const {
  const Object &object = of(value);
  if (object.isUsedAsArray || (object.sort == Sort::Array && !object.isTentative))
    return true;
  return object.isTentative && depth < LongestDerivation &&
         llvm::any_of(object.sources, [&](Value source) { return isArray(source, depth + 1); });
}

bool Objects::mayBeArray(Value value) const {
  const Sort sort = sortOf(value);
  return sort == Sort::Array ||
         (sort == Sort::Unknown && values.kind(value) != Kind::Select && !of(value).isInteger &&
          (of(value).classes.empty() || of(value).isUsedAsArray));
}

void Objects::useAsArray(Value value) {
  Object &object = (*this)[value];
  if (!mayBeArray(value) || std::exchange(object.isUsedAsArray, true))
    return;
  if (object.isTentative && object.sources.size() == 1)
    useAsArray(object.sources.front());
}

Value Objects::rootOf(Value view) const {
  while (const std::optional<Value> parent = of(view).viewOf)
    view = *parent;
  return view;
}

std::optional<Value> Objects::ownerOf(Value value) const {
  if (values.kind(value) != Kind::Initial)
    return std::nullopt;
  const Value base = values.base(values[value].operand(0));
  return of(base).sort == Sort::Items ? values[base].operand(0) : base;
}

/// Two calls of `get_config()` give one object, as far as its attributes go.
Value Objects::baseOf(Value object) {
  const std::optional<Value> twin = of(object).twin;
  return twin && values.kind(*twin) == Kind::Apply && of(object).sort == Sort::Unknown ? *twin
                                                                                       : object;
}

Value Objects::attributeAddress(Value object, llvm::StringRef attribute) {
  // The first words are for models.
  constexpr int64_t ReservedWords = 8;
  return values.add(baseOf(object),
                    (ReservedWords + values[text(attribute)].number) * ir::dynamic::WordSize);
}

Value Objects::itemsOf(Value container) { return derive(Sort::Items, "items", baseOf(container)); }

} // namespace streamtidy::engine::python
