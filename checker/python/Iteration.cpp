// Iterators and generators.
//
// What has an unknown length is taken to be short, so that every path through a loop is exact and a
// later loop over the same container meets the same items.

#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"

namespace streamtidy::engine::python {

using namespace ir::dynamic;

namespace {

constexpr int64_t IndexOffset = ItemOffset + WordSize;
/// The items of a known list or range that a loop goes through before it skips to the last.
constexpr int64_t MostKnownItems = 8;

} // namespace

/// It takes three turns to come back to one of two buffers.
int64_t Runtime::mostIterations() const {
  return isBrief ? 1 : std::max<int64_t>(1, 4 - std::max(1U, interpreter.depthOfLoops()));
}

Value Runtime::makeIterator(State &state, Sort sort, llvm::ArrayRef<Value> parts) {
  const Value iterator = objects.make(sort, parts);
  store(state, values.add(iterator, IndexOffset), {});
  return iterator;
}

States Runtime::iterate(State state, const Argument &iterable) {
  const Object &object = objects.of(iterable.value);
  if (iterable.value == objects.none)
    return {};
  if (object.sort == Sort::Iterator || object.sort == Sort::Zip || object.sort == Sort::Generator)
    return give(std::move(state), iterable.value);
  const auto over = [&](State path, Value source) {
    const Value iterator = makeIterator(path, Sort::Iterator, source);
    return give(std::move(path), iterator);
  };
  if (object.sort == Sort::Instance && definitions.findMethod(object.type, "__iter__") != ir::None)
    return then(
        callMethod(std::move(state), iterable, "__iter__", {}), [&](State path, Value made) {
          return split(std::move(path), made, [&](State ready, Value decided) {
            return objects.sortOf(decided) == Sort::Instance ? over(std::move(ready), decided)
                                                             : iterate(std::move(ready), {decided});
          });
        });
  // The host goes through a tensor that is its own, and each row of a device's is a view.
  if (objects.isArray(iterable.value) && !object.isSequence)
    arrays.accessFromHost(state, site, iterable, Mode::Read);
  return over(std::move(state), iterable.value);
}

States Runtime::yield(State state, Value iterator, Value item) {
  store(state, values.add(iterator, ItemOffset), item);
  return give(std::move(state), values.constant(1));
}

States Runtime::advanceSequence(State state, Value iterator, Value source) {
  const Object &object = objects.of(source);
  const bool isView = object.sort == Sort::Values || object.sort == Sort::Items;
  const Value container = isView ? object.parts.front() : source;
  const Value position = values.add(iterator, IndexOffset);
  const Value counted = load(state, position);
  return split(std::move(state), counted, [&](State counting, Value turn) {
    return splitContainer(std::move(counting), container, [&](State path, Value) {
      int64_t index = values.asConstant(turn).value_or(MostKnownItems);
      Value length = objects.plain(lengthOf(path, container));
      if (const int64_t step =
              object.sort == Sort::Range ? values.asConstant(object.parts[2]).value_or(0) : 0)
        if (const auto span = values.asConstant(values.subtract(object.parts[1], object.parts[0])))
          length = values.constant(ceilDivide(*span, step));
      const int64_t limit = object.sort == Sort::Range
                                ? MostKnownItems / std::max(1U, interpreter.depthOfLoops())
                                : 2 * MostKnownItems;
      if (const std::optional<int64_t> known = values.asConstant(length);
          known && *known > limit && index >= mostIterations())
        index = std::max(index, *known - 1);
      const Value hasMore = values.isNonNegative(values.add(length, -index - 1));
      if (index >= mostIterations() && !values.asConstant(length) &&
          !path.constraints.truth(values, hasMore).value_or(false)) {
        context.concede("a loop of unknown length is taken to be short");
        return path.constraints.assume(values, hasMore, false) ? give(std::move(path), {})
                                                               : States{};
      }
      // A length that is known to be large, as after `assert n > 100`.
      if (!values.asConstant(length) && index >= MostKnownItems) {
        arrays.forgetAll(path);
        return give(std::move(path), {});
      }
      return fork(std::move(path), hasMore, [&](State side, Value holds) {
        if (holds == Value{})
          return give(std::move(side), {});
        store(side, position, values.constant(index + 1));
        const Value number = values.constant(index);
        const auto items = itemsIn(side, container);
        const bool hasKeys = objects.sortOf(container) == Sort::Dictionary;
        Value item;
        if (object.sort == Sort::Range) {
          item = values.add(object.parts[0], values.scale(object.parts[2], index));
        } else if (items) {
          item = (*items)[hasKeys ? 2 * index : index];
        } else if (objects.isArray(container)) {
          item = arrays.index(side, container, number);
        } else if (objects.sortOf(container) == Sort::Number) {
          item = objects.derive(Sort::Number, "item", {objects.plain(container), number});
        } else {
          objects[container].isIterated = true;
          item = unknownItem(side, container, number);
          // A wait for it may be the wait for `streams[i]` or `streams["copy"]`.
          if (objects.ownerOf(item) && !objects.of(item).asHandle)
            objects[item].asHandle = initialValue(
                values, unknownItemAddress(container, objects.derive(Sort::Number, "key", item)));
        }
        if (isView) {
          const Value value =
              items && hasKeys ? (*items)[2 * index + 1] : unknownItem(side, container, item);
          item = object.sort == Sort::Values ? value : makeList(side, {item, value});
        }
        return yield(std::move(side), iterator, item);
      });
    });
  });
}

States Runtime::advanceZip(State state, Value zip, llvm::SmallVector<Value, 4> items) {
  const Object &object = objects.of(zip);
  if (items.size() == object.parts.size()) {
    // `enumerate` keeps its start, and `map` its function.
    const std::optional<Value> extra = object.bound.find(0, "start");
    if (extra && object.bound.list.front().keyword.empty())
      return then(call(std::move(state), *extra,
                       {llvm::map_to_vector<4>(items, [](Value item) { return Argument{item}; })}),
                  [&](State path, Value result) { return yield(std::move(path), zip, result); });
    if (extra) {
      const Value position = values.add(zip, IndexOffset);
      const Value index = load(state, position);
      store(state, position, objects.map(index, [&](Value leaf) { return values.add(leaf, 1); }));
      items.insert(items.begin(), objects.map(index, [&](Value leaf) {
        return values.add(leaf, objects.plain(*extra));
      }));
    }
    const Value tuple = makeList(state, items);
    return yield(std::move(state), zip, tuple);
  }
  const Value inner = object.parts[items.size()];
  return then(advance(std::move(state), inner), [&](State path, Value hasMore) {
    if (hasMore == Value{})
      return give(std::move(path), {});
    llvm::SmallVector<Value, 4> more = items;
    more.push_back(load(path, values.add(inner, ItemOffset)));
    return advanceZip(std::move(path), zip, std::move(more));
  });
}

/// Gives what the generator yields next.
States Runtime::resume(State state, Value generator) {
  const Object &object = objects.of(generator);
  return invoke(std::move(state), values[object.parts[0]].number, object.parts[1]);
}

States Runtime::advance(State state, Value iterator) {
  const Object &object = objects.of(iterator);
  if (object.sort == Sort::Zip)
    return advanceZip(std::move(state), iterator, {});
  if (object.sort != Sort::Generator && object.sort != Sort::Iterator)
    return give(std::move(state), {});
  const Value source = object.parts.front();
  if (object.sort == Sort::Iterator &&
      (objects.sortOf(source) != Sort::Instance ||
       definitions.findMethod(objects.of(source).type, "__next__") == ir::None))
    return advanceSequence(std::move(state), iterator, source);
  // Code in view may never end, as with `while True: yield`.
  const Value position = values.add(iterator, IndexOffset);
  const Value turns = load(state, position);
  if (state.constraints.range(values, turns).high > MostKnownItems / 2) {
    arrays.forgetAll(state);
    return give(std::move(state), {});
  }
  store(state, position, values.add(turns, 1));
  if (object.sort == Sort::Generator)
    return then(resume(std::move(state), iterator), [&](State path, Value item) {
      const Value point = load(path, values.add(object.parts[1], ResumeOffset));
      const Value goesOn = objects.map(
          point, [&](Value leaf) { return values.constant(values.asConstant(leaf) > 0); });
      return fork(std::move(path), goesOn, [&](State side, Value holds) {
        return holds == Value{} ? give(std::move(side), {})
                                : yield(std::move(side), iterator, item);
      });
    });
  States results =
      then(callMethod(std::move(state), {source}, "__next__", {}),
           [&](State path, Value item) { return yield(std::move(path), iterator, item); });
  for (State &path : results)
    if (path.isUnwinding && path.exception.type == StopIterationType) {
      path.isUnwinding = false;
      path.exception = {};
      path.returned = {};
    }
  return results;
}

/// What does not run code as it is gone through stays as it is, unless its items are known.
States Runtime::toList(State state, const Argument &iterable) {
  return splitContainer(std::move(state), iterable.value, [&](State path, Value source) {
    const Sort sort = objects.sortOf(source);
    if (const auto items = itemsIn(path, source); items && sort == Sort::List) {
      const Value copy = makeList(path, *items);
      return give(std::move(path), copy);
    }
    if (sort != Sort::Zip && sort != Sort::Generator && sort != Sort::Iterator &&
        (sort == Sort::Number || !values.asConstant(lengthOf(path, source))))
      return give(std::move(path), source);
    return then(iterate(std::move(path), {source}), [&](State ready, Value iterator) {
      const Value list = makeList(ready, {});
      const Arrays::Pin pin(arrays, {list, iterator});
      States finished;
      for (States open = give(std::move(ready), {}); !open.empty();) {
        States stepped = then(
            std::move(open), [&](State each, Value) { return advance(std::move(each), iterator); });
        open = {};
        for (State &each : stepped) {
          if (each.isUnwinding || each.returned == Value{} || !itemsIn(each, list)) {
            each.returned = list;
            finished.push_back(std::move(each));
          } else {
            const Value item = load(each, values.add(iterator, ItemOffset));
            open.append(*callContainerMethod(each, list, "append", {{{item}}}));
          }
        }
        merge(context, open);
      }
      return finished;
    });
  });
}

} // namespace streamtidy::engine::python
