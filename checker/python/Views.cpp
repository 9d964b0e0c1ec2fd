// A view is a path from the array that owns the memory. Two views overlap if one leads to the
// other, or if they part at two ranges of one dimension that do.

#include "python/Arrays.h"

#include "python/Runtime.h"
#include "symex/Paths.h"

namespace streamtidy::engine::python {
namespace {

constexpr llvm::StringLiteral StorageAttribute = "<storage>";

} // namespace

Arrays::Arrays(Context &context, Runtime &runtime)
    : Listener(context), runtime(runtime), objects(runtime.objects) {}

Value Arrays::view(Value array, llvm::StringRef how, llvm::ArrayRef<Value> operands) {
  llvm::SmallVector<Value, 4> all{array};
  for (const Value operand : operands)
    all.push_back(objects.plain(operand));
  const Value made = objects.derive(Sort::Array, how, all);
  Object &object = objects[made];
  if (!object.viewOf) {
    object.viewOf = array;
    object.sources = {array};
    object.isTentative = true;
    object.classes = objects.of(array).classes;
    object.isMask = objects.of(array).isMask;
  }
  return made;
}

Value Arrays::part(Value array, Value first, Value count) {
  const Value made = view(array, "part", {first, count});
  objects[made].part = {objects.plain(first), objects.plain(count)};
  return made;
}

Value Arrays::index(State &state, Value array, Value index) {
  const Object &given = objects.of(index);
  if (given.sort == Sort::Indices) {
    for (const Value each : given.parts) {
      array = this->index(state, array, settle(context, state, each));
      if (objects.sortOf(each) == Sort::Slice)
        array = view(array, "next dimension");
    }
    return array;
  }
  if (index == objects.none)
    return view(array, "new dimension");
  if (given.sort != Sort::Slice)
    return part(array, index, values.constant(1));
  const auto [start, stop, step] = std::tuple(given.parts[0], given.parts[1], given.parts[2]);
  if (start == objects.none && stop == objects.none && step == objects.none)
    return array;
  const Value first = objects.plain(start);
  if (step != objects.none || values.asConstant(first).value_or(0) < 0)
    return part(view(array, "stride", step), first, values.constant(1));
  if (stop == objects.none || values.asConstant(stop).value_or(0) < 0)
    return part(array, first,
                objects.derive(Sort::Number, "rest", {array, first, objects.plain(stop)}));
  return part(array, first, values.subtract(objects.plain(stop), first));
}

Side Arrays::sideOf(Value array) const { return objects.of(objects.rootOf(array)).side; }

Value Arrays::storageOf(State &state, Value array) {
  if (!state.memory.find(array))
    return array;
  const Value address = objects.attributeAddress(array, StorageAttribute);
  return objects.map(runtime.load(state, address), [&](Value stored) {
    return values.kind(stored) == Kind::Initial && values[stored].operand(0) == address ? array
                                                                                        : stored;
  });
}

void Arrays::replaceStorage(State &state, Value array, Value replacement) {
  runtime.store(state, objects.attributeAddress(array, StorageAttribute), replacement);
}

llvm::SmallVector<std::pair<Argument, Guard>, 4>
Arrays::expand(State &state, llvm::ArrayRef<Argument> arguments) {
  constexpr size_t MostOperands = 64;
  llvm::SmallVector<std::pair<Argument, Guard>, 4> open, found;
  for (const Argument &argument : llvm::reverse(arguments))
    open.emplace_back(argument, Guard{});
  for (size_t count = 0; !open.empty() && count < MostOperands; ++count) {
    const auto [argument, guard] = open.pop_back_val();
    const Value value = settle(context, state, argument.value);
    const Object &object = objects.of(value);
    if (const Node &node = values[value]; node.kind == Kind::Select) {
      for (const bool side : {true, false})
        open.emplace_back(Argument{node.operand(side ? 1 : 2), argument.text},
                          bothGuards(guard, {{node.operand(0), side}}));
    } else if (object.sort == Sort::List || object.sort == Sort::Dictionary) {
      // Where paths differ in its length, these are the items that all of them have.
      const auto lengths = objects.leaves(runtime.load(state, value));
      const int64_t oneItem = object.sort == Sort::Dictionary ? 2 : 1;
      int64_t shortest = MostOperands;
      for (const Value length : lengths)
        shortest = std::min(
            shortest, std::max<int64_t>(values.asConstant(length).value_or(0),
                                        length == Value{} && lengths.size() > 1 ? oneItem : 0));
      for (int64_t index = shortest; index > 0; --index)
        open.emplace_back(
            Argument{runtime.load(state, values.add(value, index * ir::dynamic::WordSize))}, guard);
    } else if (const Value item = object.isIterated && !objects.isArray(value)
                                      ? runtime.unknownItem(state, value, {})
                                      : value;
               item != value && objects.isArray(item)) {
      open.emplace_back(Argument{item}, guard);
    } else if (const Value storage = storageOf(state, value); storage != value) {
      for (const auto &[variant, inner] : variants(context, state, storage))
        if (objects.mayBeArray(variant))
          found.emplace_back(Argument{variant, argument.text}, bothGuards(guard, inner));
    } else if (objects.mayBeArray(value) || (object.sort == Sort::Number && object.viewOf &&
                                             objects.mayBeArray(*object.viewOf))) {
      found.emplace_back(Argument{value, argument.text}, guard);
    }
  }
  return found;
}

bool Arrays::overlap(Value a, Value b) const {
  const auto pathTo = [&](Value view) {
    llvm::SmallVector<Value, 4> path;
    for (; objects.of(view).viewOf; view = *objects.of(view).viewOf)
      if (!objects.of(view).keepsIndices)
        path.push_back(view);
    return path;
  };
  const auto isPart = [&](Value view) { return objects.of(view).part.has_value(); };
  const auto isAtStart = [&](Value view) {
    return !isPart(view) || objects.of(view).part->first == Value{};
  };
  for (auto left = pathTo(a), right = pathTo(b);; left.pop_back(), right.pop_back()) {
    if (llvm::none_of(left, isPart) || llvm::none_of(right, isPart))
      return true;
    if (llvm::all_of(left, isAtStart) && llvm::all_of(right, isAtStart))
      return true;
    if (left.back() == right.back())
      continue;
    if (!isPart(left.back()) || !isPart(right.back()))
      return false;
    const auto rangeOf = [&](Value view) {
      return Footprint{.start = objects.of(view).part->first,
                       .extent = objects.of(view).part->second};
    };
    return provablyOverlap(values, {}, rangeOf(left.back()), rangeOf(right.back())) &&
           (llvm::count_if(left, isPart) == 1 || llvm::count_if(right, isPart) == 1);
  }
}

} // namespace streamtidy::engine::python
