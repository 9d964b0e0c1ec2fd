// The functions of Python itself that move values about. Those that only read them have models.

#include "python/Arrays.h"
#include "python/Runtime.h"

namespace streamtidy::engine::python {

using namespace ir::dynamic;

Value Runtime::isInstance(State &state, Value object, Value type) {
  if (const auto types = itemsIn(state, type)) {
    Value any;
    for (const Value each : *types)
      any = values.bitOr(any, isInstance(state, object, each));
    return any;
  }
  const llvm::StringRef wanted = objects.asName(type).value_or("");
  const llvm::StringRef word = wanted.substr(wanted.rfind('.') + 1);
  const Sort sort = objects.sortOf(object);
  const bool wantsList = llvm::is_contained({"list", "tuple", "Sequence", "List", "Tuple"}, word);
  const bool wantsDictionary = llvm::is_contained({"dict", "Mapping", "Dict"}, word);
  if (object == objects.none)
    return {};
  if (sort == Sort::List || sort == Sort::Dictionary)
    return values.constant(word == "Iterable" ||
                           (sort == Sort::List ? wantsList : wantsDictionary));
  if (objects.hasClass(object, wanted))
    return values.constant(1);
  if (const models::FunctionModel *model =
          sort == Sort::Handle ? definitions.findModel((wanted + ".<annotation>").str()) : nullptr)
    return values.constant(objects.hasClass(object, model->returns.back()));
  if (sort == Sort::Instance && definitions.findClass(wanted) != ir::None)
    return values.constant(llvm::is_contained(definitions.lineage(objects.of(object).type),
                                              definitions.findClass(wanted)));
  if ((objects.isArray(object) || sort == Sort::Handle) &&
      (wantsList || wantsDictionary || wanted.starts_with("builtins.") ||
       definitions.findClass(wanted) != ir::None))
    return {};
  if (objects.isArray(object) && wanted == definitions.arrayClass)
    return values.constant(1);
  return values.isNonZero(
      objects.derive(Sort::Number, "isinstance", {objects.plain(object), objects.plain(type)}));
}

States Runtime::next(State state, const Argument &given, std::optional<Value> fallback) {
  return split(std::move(state), given.value, [&](State path, Value iterator) {
    const Sort sort = objects.sortOf(iterator);
    const auto end = [&](State ended) {
      return fallback ? give(std::move(ended), *fallback) : raiseStopIteration(std::move(ended));
    };
    if (sort == Sort::Instance) {
      States results = callMethod(std::move(path), {iterator, given.text}, "__next__", {});
      for (State &result : results)
        if (fallback && result.isUnwinding && result.exception.type == StopIterationType) {
          result.isUnwinding = false;
          result.returned = *fallback;
        }
      return results;
    }
    // A loader that is asked item by item may go on for longer than a loop over it is taken to.
    if (sort == Sort::Iterator &&
        objects.sortOf(objects.of(iterator).parts.front()) == Sort::Unknown)
      iterator = objects.of(iterator).parts.front();
    if (objects.sortOf(iterator) != Sort::Iterator && sort != Sort::Zip &&
        sort != Sort::Generator) {
      const Value item = unknownItem(path, iterator, objects.unknown());
      return fork(std::move(path), objects.plain(item), [&](State side, Value holds) {
        return holds == Value{} ? end(std::move(side)) : give(std::move(side), item);
      });
    }
    return then(advance(std::move(path), iterator), [&](State side, Value hasMore) {
      if (hasMore == Value{})
        return end(std::move(side));
      // The iterator must not keep the item alive.
      const Value item = load(side, values.add(iterator, ItemOffset));
      store(side, values.add(iterator, ItemOffset), objects.none);
      return give(std::move(side), item);
    });
  });
}

std::optional<States> Runtime::callSequenceBuiltin(State &state, llvm::StringRef name,
                                                   const Arguments &arguments) {
  const std::optional<Value> first = arguments.find(0);
  const auto answer = [&](Value result) { return give(std::move(state), result); };
  if (llvm::is_contained(
          {"list", "tuple", "set", "frozenset", "sorted", "reversed", "deque", "Queue", "tqdm"},
          name)) {
    if (!first || name == "Queue")
      return answer(makeList(state, {}));
    if (name == "tqdm")
      return answer(*first);
    return then(toList(std::move(state), {*first}), [&](State path, Value list) {
      if (auto items = itemsIn(path, list); items && name == "reversed")
        setItems(path, list, llvm::to_vector(llvm::reverse(*items)));
      return give(std::move(path), list);
    });
  }
  if (name == "dict" || name == "OrderedDict" || name == "defaultdict") {
    const Value dictionary = makeList(state, {}, Sort::Dictionary);
    for (const Argument &entry : arguments.list)
      if (entry.keyword.empty() || entry.keyword.starts_with("*"))
        loseItems(state, dictionary, entry.value);
      else
        putItem(state, dictionary, objects.text(entry.keyword), entry.value);
    return answer(dictionary);
  }
  if (!first)
    return std::nullopt;
  if (name == "range") {
    const std::optional<Value> stop = arguments.find(1);
    return answer(objects.make(
        Sort::Range, {stop ? objects.plain(*first) : Value{}, objects.plain(stop.value_or(*first)),
                      objects.plain(arguments.find(2).value_or(values.constant(1)))}));
  }
  if (name == "next")
    return next(std::move(state), arguments.list.front(), arguments.find(1));
  if (name == "iter")
    return splitContainer(std::move(state), *first, [&](State path, Value source) {
      return iterate(std::move(path), {source});
    });
  if ((name != "zip" && name != "enumerate" && name != "map") || arguments.isOpen)
    return std::nullopt;
  // Each path collects its iterators in a list, since they differ.
  const Value made = makeList(state, {});
  const Arrays::Pin pin(arrays, {made});
  States states = answer({});
  for (size_t index = name == "map"; arguments.find(index) && (index == 0 || name != "enumerate");
       ++index)
    states = then(std::move(states), [&](State path, Value) {
      return then(*callSequenceBuiltin(path, "iter", {{{*arguments.find(index)}}}),
                  [&](State ready, Value iterator) {
                    return *callContainerMethod(ready, made, "append", {{{iterator}}});
                  });
    });
  return then(std::move(states), [&](State path, Value) {
    const Value zip =
        makeIterator(path, Sort::Zip, itemsIn(path, made).value_or(llvm::SmallVector<Value, 4>()));
    if (name != "zip")
      objects[zip].bound.list = {
          name == "map" ? Argument{*first}
                        : Argument{arguments.find(1, "start").value_or(Value{}), "", "start"}};
    return give(std::move(path), zip);
  });
}

std::optional<States> Runtime::callBuiltin(State &state, llvm::StringRef dotted,
                                           const Arguments &arguments) {
  const auto [module, name] = dotted.rsplit('.');
  if (!llvm::is_contained(
          {"builtins", "collections", "functools", "queue", "tqdm", "typing", "enum"},
          module.split('.').first))
    return std::nullopt;
  if (std::optional<States> result = callSequenceBuiltin(state, name, arguments))
    return result;
  const auto answer = [&](Value result) { return give(std::move(state), result); };
  if (name == "auto" || name == "object")
    return answer(objects.make(Sort::Handle));
  const std::optional<Value> first = arguments.find(0), second = arguments.find(1),
                             third = arguments.find(2);
  if (!first)
    return std::nullopt;
  const llvm::StringRef text = arguments.list.front().text;
  if (name == "cast" && second)
    return answer(*second);
  if (name == "len")
    return answer(objects.map(*first, [&](Value leaf) { return lengthOf(state, leaf); }));
  if (name == "bool")
    return truth(std::move(state), arguments.list.front());
  if (name == "slice")
    return answer(
        objects.make(Sort::Slice, {second ? *first : objects.none, second.value_or(*first),
                                   third.value_or(objects.none)}));
  if (name == "isinstance" && second)
    return answer(
        objects.map(*first, [&](Value leaf) { return isInstance(state, leaf, *second); }));
  if (name == "int" || name == "str" || name == "float") {
    int64_t number = 0;
    if (const auto digits = objects.asText(*first);
        digits && (name == "str" || !digits->getAsInteger(10, number)))
      return answer(name == "str" ? *first : values.constant(number));
    if (values.asConstant(*first))
      return answer(name == "str" ? format(*first) : *first);
    if (name == "int" && objects.sortOf(*first) == Sort::Number && objects.of(*first).viewOf)
      return answer(*first);
  }
  if (name == "partial") {
    const Value partial = objects.make(
        Sort::Partial, llvm::map_to_vector(arguments.list, std::mem_fn(&Argument::value)));
    objects[partial].bound = {{std::next(arguments.list.begin()), arguments.list.end()},
                              arguments.isOpen};
    return answer(partial);
  }
  const std::optional<llvm::StringRef> attribute = second ? objects.asText(*second) : std::nullopt;
  if (!attribute || !name.ends_with("attr") || name == "delattr" || (name == "setattr" && !third))
    return std::nullopt;
  return split(std::move(state), *first, [&](State path, Value object) {
    if (name == "setattr")
      return setAttribute(std::move(path), {object, text}, *attribute, {*third});
    if (object == objects.none)
      return give(std::move(path), name == "hasattr" ? Value{} : third.value_or(object));
    if (name == "getattr")
      return getAttribute(std::move(path), {object, text}, *attribute);
    const Value address = objects.attributeAddress(object, *attribute);
    const bool isThere = storedAt(path, address) || classAttribute(path, object, *attribute);
    return give(std::move(path),
                isThere ? values.constant(1)
                        : values.isNonZero(objects.derive(Sort::Number, "hasattr", address)));
  });
}

} // namespace streamtidy::engine::python
