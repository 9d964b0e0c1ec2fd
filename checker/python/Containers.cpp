// Lists and dictionaries. One that was made in view has exact items until something unknown is
// added. An unknown one names its items by their keys.

#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::engine::python {

using namespace ir::dynamic;

namespace {

constexpr size_t MostItems = 128;
/// An unknown index picks each item of a list up to this long in turn.
constexpr size_t MostChoices = 4;

} // namespace

std::optional<llvm::SmallVector<Value, 4>> Runtime::itemsIn(State &state, Value container) {
  const Sort sort = objects.of(container).sort;
  if (sort != Sort::List && sort != Sort::Dictionary)
    return std::nullopt;
  const std::optional<int64_t> length = values.asConstant(load(state, container));
  if (!length)
    return std::nullopt;
  return llvm::map_to_vector<4>(llvm::seq(*length), [&](int64_t index) {
    return load(state, values.add(container, (index + 1) * WordSize));
  });
}

Value Runtime::makeList(State &state, llvm::ArrayRef<Value> items, Sort sort) {
  const Value list = objects.make(sort);
  setItems(state, list, items);
  return list;
}

void Runtime::setItems(State &state, Value container, llvm::ArrayRef<Value> items) {
  if (items.size() > MostItems)
    return loseItems(state, container, items);
  Cells &cells = state.memory.edit(container);
  cells = {{{}, 0, WordSize, values.constant(items.size())}};
  for (const Value item : items)
    cells.push_back({{}, static_cast<int64_t>(cells.size()) * WordSize, WordSize, item});
}

/// The container holds these too, at places that are not known.
void Runtime::loseItems(State &state, Value container, llvm::ArrayRef<Value> added) {
  Object &object = objects[container];
  llvm::SmallVector<Value, 8> held(added);
  if (object.sort == Sort::List || object.sort == Sort::Dictionary) {
    held.append(itemsIn(state, container).value_or(llvm::SmallVector<Value, 4>()));
    store(state, container, values.fresh());
  }
  for (const Value item : held)
    if (item != container && !llvm::is_contained(object.parts, item))
      object.parts.push_back(item);
  // Whoever gave the container still has it.
  if (object.sort != Sort::List && object.sort != Sort::Dictionary)
    for (const Value item : added)
      if (!objects.isNumber(item))
        arrays.hold(item);
  object.isTainted = true;
}

Value Runtime::lengthOf(State &state, Value container) {
  const Object &object = objects.of(container);
  if (object.sort == Sort::List)
    return load(state, container);
  if (object.sort == Sort::Dictionary)
    return objects.map(load(state, container), [&](Value cells) {
      return values.asConstant(cells) ? values.divide(cells, values.constant(2)) : cells;
    });
  if (object.sort == Sort::Values || object.sort == Sort::Items)
    return lengthOf(state, object.parts.front());
  if (object.sort == Sort::Range && object.parts[2] == values.constant(1))
    return values.subtract(object.parts[1], object.parts[0]);
  if (const std::optional<llvm::StringRef> text = objects.asText(container))
    return values.constant(text->size());
  // Each item that was added makes it another length.
  const Value length = objects.derive(
      Sort::Number, "len",
      {objects.plain(container), values.constant(object.isTainted ? object.parts.size() : 0)});
  values.editTraits(length).bounds.low = 0;
  return length;
}

Value Runtime::unknownItemAddress(Value container, Value key) {
  if (objects.sortOf(key) == Sort::Indices)
    key = objects.derive(Sort::Number, "tuple",
                         llvm::map_to_vector(objects.of(key).parts,
                                             [&](Value part) { return objects.plain(part); }));
  // A text's number is too large for an offset.
  constexpr int64_t FirstTextIndex = 1 << 20;
  const Value index = values.kind(key) == Kind::String
                          ? values.constant(FirstTextIndex + values[key].number)
                          : objects.plain(key);
  return values.add(objects.itemsOf(container), values.scale(index, WordSize));
}

Value Runtime::unknownItem(State &state, Value container, Value key) {
  const Value address = unknownItemAddress(container, key);
  const Value base = objects.itemsOf(container);
  const Address at = values.split(address);
  if (const Cells *cells = state.memory.find(base))
    for (const Cell &cell : *cells)
      if (cell.variable == at.variable && cell.offset == at.constant)
        return settle(context, state, cell.value);
  const Object &object = objects.of(container);
  if (!object.isTainted || llvm::all_of(object.parts, [&](Value part) {
        return objects.isNumber(part) || part == objects.none;
      }))
    return initialValue(values, address);
  const Value item = values.blurred();
  values.editTraits(item).candidates.append(object.parts);
  return item;
}

/// Unknown keys that are named differently are taken to differ when an entry is added.
std::optional<size_t> Runtime::findKey(llvm::ArrayRef<Value> entries, Value key,
                                       bool &isUncertain) {
  for (size_t index = 0; index + 1 < entries.size(); index += 2) {
    const Value difference = values.subtract(objects.plain(entries[index]), objects.plain(key));
    if (difference == Value{})
      return index;
    isUncertain |= values.isZero(difference) != Value{} || objects.sortOf(key) == Sort::List ||
                   objects.sortOf(key) == Sort::Indices;
  }
  return std::nullopt;
}

bool Runtime::indexesArray(Value object, Value index) const {
  const Sort sort = objects.sortOf(index);
  return objects.isArray(object) ||
         (objects.mayBeArray(object) && !objects.of(object).isTainted &&
          (sort == Sort::Slice || objects.of(index).isMask ||
           (sort == Sort::Indices && llvm::any_of(objects.of(index).parts, [&](Value part) {
              return objects.sortOf(part) == Sort::Slice;
            }))));
}

States Runtime::getListItem(State state, Value list, llvm::ArrayRef<Value> items, Value index) {
  const auto size = static_cast<int64_t>(items.size());
  const auto lost = [&] {
    const Value item = values.blurred();
    values.editTraits(item).candidates.append(items.begin(), items.end());
    return item;
  };
  if (const Object &slice = objects.of(index); slice.sort == Sort::Slice) {
    const auto bound = [&](Value given, int64_t fallback) -> std::optional<int64_t> {
      const std::optional<int64_t> number =
          given == objects.none ? fallback : values.asConstant(given);
      return number ? std::optional(
                          std::clamp<int64_t>(*number < 0 ? *number + size : *number, 0, size))
                    : std::nullopt;
    };
    const auto start = bound(slice.parts[0], 0), stop = bound(slice.parts[1], size);
    const bool isKnown = start && stop && slice.parts[2] == objects.none;
    const Value copy = makeList(
        state, isKnown ? items.slice(*start, std::max<int64_t>(0, *stop - *start)) : items);
    if (!isKnown)
      loseItems(state, copy);
    return give(std::move(state), copy);
  }
  const Value position = objects.plain(index);
  if (const std::optional<int64_t> number = state.constraints.exactly(values, position))
    return give(std::move(state),
                *number >= -size && *number < size ? items[(*number + size) % size] : lost());
  if (items.size() > MostChoices || items.empty() || objects.hasClass(list, "<version>"))
    return give(std::move(state), lost());
  States picked;
  for (const auto [number, item] : llvm::enumerate(items))
    if (State path = state; path.constraints.assume(
            values, values.add(position, -static_cast<int64_t>(number)), false)) {
      path.returned = item;
      picked.push_back(std::move(path));
    }
  return picked.empty() ? give(std::move(state), lost()) : picked;
}

States Runtime::getItem(State state, const Argument &object, const Argument &written) {
  const Value container = object.value;
  if (container == objects.none)
    return {};
  return split(std::move(state), written.value, [&](State path, Value index) {
    const Sort sort = objects.sortOf(container);
    // A named tuple keeps its fields' names.
    if (const auto &fields = objects.of(container).bound.list;
        sort == Sort::Instance &&
        definitions.findMethod(objects.of(container).type, "__getitem__") == ir::None)
      if (const int64_t position = values.asConstant(index).value_or(-1);
          position >= 0 && position < std::ssize(fields))
        return getAttribute(std::move(path), object, fields[position].keyword);
    if (sort == Sort::Instance)
      return callMethod(std::move(path), object, "__getitem__", {{{index, written.text}}});
    if (values.kind(container) == Kind::Function) {
      // Numba takes `kernel[grid, block, stream]`.
      const Value launch = kernelOf(values[container].number);
      if (objects.sortOf(index) == Sort::Indices)
        objects[launch].parts = {objects.of(index).parts.size() > 2 ? objects.of(index).parts[2]
                                                                    : Value{}};
      return give(std::move(path), launch);
    }
    if (const auto items = itemsIn(path, container)) {
      if (sort == Sort::List)
        return getListItem(std::move(path), container, *items, index);
      bool isUncertain = false;
      const std::optional<size_t> found = findKey(*items, index, isUncertain);
      const Value lost = values.blurred();
      values.editTraits(lost).candidates.append(*items);
      return give(std::move(path), found ? (*items)[*found + 1] : lost);
    }
    if (indexesArray(container, index) && objects.of(index).isMask)
      return *callModel(path, "?.<select>", &object, {{{index, written.text}}});
    // An array or a list as an index gives a copy.
    const auto isList = [&](Value part) { return objects.sortOf(part) == Sort::List; };
    const auto picks = [&](Value part) { return objects.isArray(part) || isList(part); };
    const llvm::ArrayRef<Value> parts = objects.sortOf(index) == Sort::Indices
                                            ? llvm::ArrayRef(objects.of(index).parts)
                                            : llvm::ArrayRef<Value>();
    if (objects.isArray(container) && !objects.of(container).isSequence &&
        (objects.isArray(index) || llvm::any_of(parts, picks)))
      return *callModel(path, "?.<gather>", &object,
                        {{{values.constant(llvm::any_of(parts, isList))}}});
    if (indexesArray(container, index) && !objects.asText(index)) {
      const Value view = objects.map(arrays.storageOf(path, container),
                                     [&](Value whole) { return arrays.index(path, whole, index); });
      return give(std::move(path), view);
    }
    if (sort == Sort::Range)
      return give(std::move(path), values.add(objects.of(container).parts[0],
                                              values.multiply(objects.of(container).parts[2],
                                                              objects.plain(index))));
    if (const std::optional<llvm::StringRef> text = objects.asText(container);
        text && index == Value{})
      return give(std::move(path), objects.text(text->take_front()));
    if (sort == Sort::Number)
      return give(
          std::move(path),
          objects.derive(Sort::Number, "item", {objects.plain(container), objects.plain(index)}));
    const Value item = unknownItem(path, container, index);
    objects.noteName(item, spelled);
    return give(std::move(path), item);
  });
}

void Runtime::putItem(State &state, Value container, Value key, Value value) {
  auto items = itemsIn(state, container);
  const auto size = static_cast<int64_t>(items ? items->size() : 0);
  const int64_t index = state.constraints.exactly(values, objects.plain(key)).value_or(size);
  bool isUncertain = false;
  if (items && objects.sortOf(container) == Sort::Dictionary) {
    if (const std::optional<size_t> found = findKey(*items, key, isUncertain))
      (*items)[*found + 1] = value;
    else
      items->append({key, value});
  } else if (items && index >= -size && index < size) {
    (*items)[(index + size) % size] = value;
  } else {
    loseItems(state, container, {value});
    return store(state, unknownItemAddress(container, key), value);
  }
  setItems(state, container, *items);
}

States Runtime::setItem(State state, const Argument &object, const Argument &written,
                        const Argument &value) {
  return split(std::move(state), written.value, [&](State path, Value index) {
    const Argument key{index, written.text};
    if (objects.sortOf(object.value) == Sort::Instance)
      return callMethod(std::move(path), object, "__setitem__", {{key, value}});
    if (!indexesArray(object.value, index) || objects.asText(index)) {
      putItem(path, object.value, index, value.value);
      return give(std::move(path), objects.none);
    }
    const Argument target{arrays.index(path, object.value, index), spelled};
    // `x[i] += 1` has been done in place.
    if (value.value == target.value || objects.of(value.value).viewOf == target.value)
      return give(std::move(path), objects.none);
    const llvm::SaveAndRestore tentative(arrays.isTentative, !objects.isArray(object.value));
    const bool isElement = objects.isNumber(index) && objects.isNumber(value.value);
    const llvm::StringRef method = isElement                      ? "<set-element>"
                                   : objects.isArray(value.value) ? "<assign>"
                                                                  : "<fill>";
    std::optional<States> stored = callModelledMethod(path, target, method, {{value}});
    return stored ? std::move(*stored) : callUnseen(std::move(path), "", {{target, value}});
  });
}

std::optional<Value> Runtime::removeItem(State &state, Value container, Value key) {
  auto items = itemsIn(state, container);
  if (!items)
    return unknownItem(state, container, key);
  const bool isDictionary = objects.sortOf(container) == Sort::Dictionary;
  const auto size = static_cast<int64_t>(items->size());
  const int64_t index = values.asConstant(key).value_or(size);
  bool isUncertain = !isDictionary;
  std::optional<size_t> found;
  if (isDictionary)
    found = findKey(*items, key, isUncertain);
  else if (index >= -size && index < size)
    found = (index + size) % size;
  if (!found) {
    if (!isUncertain)
      return std::nullopt;
    loseItems(state, container);
    return unknownItem(state, container, key);
  }
  const Value removed = (*items)[*found + isDictionary];
  items->erase(items->begin() + *found, items->begin() + *found + isDictionary + 1);
  setItems(state, container, *items);
  return removed;
}

/// Also for an unknown object, which such a method shows to be a container.
std::optional<States> Runtime::callContainerMethod(State &state, Value container,
                                                   llvm::StringRef name,
                                                   const Arguments &arguments) {
  auto items = itemsIn(state, container);
  const Sort sort = objects.sortOf(container);
  const bool isMade = sort == Sort::List || sort == Sort::Dictionary;
  const auto given = llvm::map_to_vector(arguments.list, std::mem_fn(&Argument::value));
  const auto answer = [&](Value result) { return give(std::move(state), result); };
  if (llvm::is_contained({"append", "appendleft", "put", "put_nowait"}, name) ||
      (name == "add" && isMade)) {
    if (items && !given.empty()) {
      items->insert(name == "appendleft" ? items->begin() : items->end(), given.front());
      setItems(state, container, *items);
    } else {
      loseItems(state, container, given);
    }
    return answer(objects.none);
  }
  if (name == "extend" && given.size() == 1) {
    if (!isMade)
      loseItems(state, container, given);
    return then(toList(std::move(state), arguments.list.front()), [&](State path, Value more) {
      return splitContainer(std::move(path), more, [&](State ready, Value decided) {
        return joinLists(std::move(ready), "+=", container, decided);
      });
    });
  }
  if (given.empty() && (name == "keys" || name == "values" || name == "items"))
    return answer(name == "keys"
                      ? container
                      : objects.make(name == "values" ? Sort::Values : Sort::Items, container));
  if (name == "pop" || name == "popleft" || (name == "get" && given.empty() && isMade)) {
    const Value key = !given.empty() ? given.front()
                      : items        ? values.constant(name == "pop" ? -1 : 0)
                                     : objects.unknown();
    const std::optional<Value> removed = removeItem(state, container, key);
    return answer(removed.value_or(given.size() > 1 ? given[1] : values.blurred()));
  }
  if ((name == "get" || name == "setdefault") && !given.empty() &&
      arguments.list.front().keyword.empty()) {
    const Value fallback = given.size() > 1 ? given[1] : objects.none;
    bool isUncertain = false;
    if (items && !findKey(*items, given.front(), isUncertain) && !isUncertain) {
      if (name == "setdefault")
        putItem(state, container, given.front(), fallback);
      return answer(fallback);
    }
    if (name == "setdefault")
      loseItems(state, container, fallback);
    return items ? getItem(std::move(state), {container}, {given.front()})
                 : answer(unknownItem(state, container, given.front()));
  }
  if (name == "clear" && given.empty()) {
    if (isMade)
      setItems(state, container, {});
    return answer(objects.none);
  }
  if (!isMade)
    return std::nullopt;
  if (name == "copy")
    return answer(items ? makeList(state, *items, sort) : container);
  if (name == "index" || name == "count" || name == "empty" || name == "qsize")
    return answer(objects.derive(Sort::Number, name, objects.unknown()));
  loseItems(state, container, given);
  return answer(unknownItem(state, container, objects.unknown()));
}

} // namespace streamtidy::engine::python
