// Takes each operation apart, and holds those that steer control: truth and `with`.

#include "cuda/capture/Captures.h"
#include "cuda/order/Streams.h"
#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::engine::python {

using namespace ir::dynamic;

Runtime::Runtime(Machine &context, Interpreter &interpreter, const Definitions &definitions,
                 Witness &witness)
    : context(context), definitions(definitions), objects(context),
      arrays(context.add<Arrays>(*this)), values(context.values), interpreter(interpreter),
      witness(witness) {
  context.runOperation = [this](const Call &call, State state) {
    return run(call, std::move(state));
  };
}

State Runtime::initialState() {
  State state;
  const Value stream = Streams(context, state).legacy();
  objects.addClass(stream, StreamClass);
  for (const llvm::StringRef name : CurrentStreams)
    store(state, values.named(Kind::Hidden, name), stream);
  return state;
}

Value Runtime::load(State &state, Value address) {
  return settle(context, state, Storage(context, state).load(address));
}

void Runtime::store(State &state, Value address, Value value) {
  Storage(context, state).store(address, value);
}

Value Runtime::currentStream(State &state) {
  return load(state, values.named(Kind::Hidden, CurrentStreams[0]));
}

States Runtime::give(State state, Value value) const {
  state.returned = value;
  States states;
  states.push_back(std::move(state));
  return states;
}

States Runtime::then(States states, Step next) {
  States results;
  for (State &state : states) {
    const Value result = state.returned;
    if (state.isUnwinding)
      results.push_back(std::move(state));
    else
      for (State &after : next(std::move(state), result))
        results.push_back(std::move(after));
  }
  return results;
}

States Runtime::split(State state, Value value, Step next) {
  value = settle(context, state, value);
  if (values.kind(value) != Kind::Select)
    return next(std::move(state), value);
  States decided;
  decide(context, std::move(state), value, decided);
  for (State &path : decided) {
    path.returned = settle(context, path, value);
    if (values.kind(path.returned) == Kind::Select) {
      const auto candidates = objects.leaves(path.returned);
      path.returned = values.blurred();
      values.editTraits(path.returned).candidates.append(candidates);
    }
  }
  return then(std::move(decided), next);
}

States Runtime::splitContainer(State state, Value value, Step next) {
  return split(std::move(state), value, [&](State path, Value container) {
    const Sort sort = objects.sortOf(container);
    if (sort != Sort::List && sort != Sort::Dictionary)
      return next(std::move(path), container);
    const Value length = load(path, container);
    return split(std::move(path), length,
                 [&](State decided, Value) { return next(std::move(decided), container); });
  });
}

States Runtime::fork(State state, Value condition, Step next) {
  return split(std::move(state), condition, [&](State path, Value decided) {
    if (const std::optional<bool> holds = path.constraints.truth(values, decided))
      return next(std::move(path), values.constant(*holds));
    context.steps += 4;
    States sides;
    for (const bool holds : {true, false})
      if (State side = path; side.constraints.assume(values, decided, holds))
        sides.push_back(std::move(give(std::move(side), values.constant(holds)).front()));
    return then(std::move(sides), next);
  });
}

States Runtime::withArguments(State state, const Call &call, size_t keywordsAt,
                              llvm::function_ref<States(State, const Arguments &)> next) {
  Arguments arguments;
  llvm::StringRef keywords = *objects.asText(call.arguments[keywordsAt]);
  for (size_t index = keywordsAt + 1; index < call.arguments.size(); ++index) {
    llvm::StringRef keyword;
    std::tie(keyword, keywords) = keywords.split(',');
    const Value value = call.arguments[index];
    const auto items = keyword.starts_with("*") ? itemsIn(state, value) : std::nullopt;
    if (!items) {
      arguments.isOpen |= keyword.starts_with("*");
      arguments.list.push_back({value, call.argumentText(index), keyword});
    } else if (objects.sortOf(value) == Sort::List) {
      for (const Value item : *items)
        arguments.list.push_back({item});
    } else {
      for (size_t entry = 0; entry + 1 < items->size(); entry += 2)
        arguments.list.push_back(
            {(*items)[entry + 1], "", objects.asText((*items)[entry]).value_or("**")});
    }
  }
  return next(std::move(state), arguments);
}

States Runtime::run(const Call &call, State state) {
  const llvm::SaveAndRestore outerSite(site, call.site);
  const llvm::SaveAndRestore outerName(spelled, call.name);
  // A clean-up runs like any other code.
  const bool wasUnwinding = std::exchange(state.isUnwinding, false);
  States results =
      runOperation(definitions.operationOf(*call.site.instruction), call, std::move(state));
  for (State &result : results)
    result.isUnwinding |= wasUnwinding;
  return results;
}

/// `int(text)`, `text.split(".")` or `parse(text)`, which are part of testing a version.
bool Runtime::onlyComputes(Value callee) const {
  const llvm::StringRef name = objects.asName(callee).value_or("");
  const models::FunctionModel *model = definitions.findModel(name);
  using enum models::Effect::Kind;
  return objects.asText(callee) || name.starts_with("builtins.") ||
         (model && (model->has(ParseNumber) || model->has(Version)));
}

States Runtime::readOperands(State state, const Call &call, Value result) {
  Arguments read;
  for (const auto [index, operand] : llvm::enumerate(call.arguments))
    if (objects.isArray(operand) && !objects.of(operand).isTentative)
      read.list.push_back({operand, call.argumentText(index)});
  if (read.list.empty())
    return give(std::move(state), result);
  return then(*callModel(state, "builtins.format", nullptr, read),
              [&](State path, Value) { return give(std::move(path), result); });
}

States Runtime::runOperation(ir::dynamic::Operation operation, const Call &call, State state) {
  using enum ir::dynamic::Operation;
  const auto at = [&](size_t index) {
    return Argument{call.arguments[index], call.argumentText(index)};
  };
  const auto textAt = [&](size_t index) { return *objects.asText(call.arguments[index]); };
  const auto onFirst = [&](auto next) {
    return splitContainer(std::move(state), call.arguments[0], [&](State path, Value first) {
      return next(std::move(path), Argument{first, call.argumentText(0)});
    });
  };
  switch (operation) {
  case Get:
    return onFirst([&](State path, const Argument &object) {
      return getAttribute(std::move(path), object, textAt(1));
    });
  case Set:
    return onFirst([&](State path, const Argument &object) {
      return setAttribute(std::move(path), object, textAt(1), at(2));
    });
  case GetItem:
    return onFirst([&](State path, const Argument &object) {
      return getItem(std::move(path), object, at(1));
    });
  case SetItem:
    return onFirst([&](State path, const Argument &object) {
      return setItem(std::move(path), object, at(1), at(2));
    });
  case DeleteItem:
    return onFirst([&](State path, const Argument &object) {
      removeItem(path, object.value, call.arguments[1]);
      return give(std::move(path), objects.none);
    });
  case Call:
  case CallMethod:
    return onFirst([&](State path, const Argument &first) {
      return withArguments(std::move(path), call, operation == Call ? 1 : 2,
                           [&](State ready, const Arguments &arguments) {
                             const bool complains = release && (isNamed(spelled, "complaint") ||
                                                                isNamed(spelled, "python-logger"));
                             if (complains || (release && !onlyComputes(first.value)))
                               witness.onCall(site, spelled, complains);
                             return operation == Call
                                        ? this->call(std::move(ready), first.value, arguments)
                                        : callMethod(std::move(ready), first, textAt(1), arguments);
                           });
    });
  case Super: {
    const Value proxy = objects.make(Sort::Super, call.arguments[1]);
    objects[proxy].type = definitions.findClass(*objects.asName(call.arguments[0]));
    return give(std::move(state), proxy);
  }
  case Closure:
    objects[call.arguments[1]].isHeld = true;
    return give(std::move(state),
                closures.emplace_back(objects.make(Sort::Closure, call.arguments)));
  case Truth:
    witness.onTruthTest(site, at(0), call.arguments[1] != Value{});
    return truth(std::move(state), at(0));
  case Arithmetic:
    return arithmetic(std::move(state), textAt(0),
                      llvm::map_to_vector<2>(llvm::seq<size_t>(1, call.arguments.size()), at));
  case Compare:
    return compare(std::move(state), textAt(0), at(1), at(2), call.arguments[3] != Value{});
  case List:
  case Indices:
    return withArguments(std::move(state), call, 0, [&](State path, const Arguments &arguments) {
      const auto items = llvm::map_to_vector<4>(arguments.list, std::mem_fn(&Argument::value));
      const Value list =
          operation == List ? makeList(path, items) : objects.make(Sort::Indices, items);
      if (arguments.isOpen && operation == List)
        loseItems(path, list);
      return give(std::move(path), list);
    });
  case Dictionary: {
    const Value dictionary = makeList(state, call.arguments, Sort::Dictionary);
    if (llvm::is_contained(call.arguments, objects.omitted))
      loseItems(state, dictionary);
    return give(std::move(state), dictionary);
  }
  case Slice:
    return readOperands(std::move(state), call, objects.make(Sort::Slice, call.arguments));
  case Format:
    if (call.arguments.size() > 1)
      noteDeviceText(state, call.arguments[0], call.arguments[1]);
    return readOperands(std::move(state), call, format(call.arguments));
  case Iterate:
    return onFirst(
        [&](State path, const Argument &iterable) { return iterate(std::move(path), iterable); });
  case Advance:
    return onFirst([&](State path, const Argument &iterator) {
      return advance(std::move(path), iterator.value);
    });
  case Enter:
    return onFirst([&](State path, const Argument &manager) {
      return enter(std::move(path), manager, call.arguments[1]);
    });
  case Exit:
    return exit(std::move(state), call.arguments[0]);
  case Raise:
    // On an error path the program has other worries than order.
    context.order.forget(state);
    witness.onCall(site, "", true);
    return give(std::move(state), {});
  case Collect:
    arrays.collect(state, site);
    return give(std::move(state), {});
  }
  return {};
}

States Runtime::raiseStopIteration(State state) {
  state.isUnwinding = true;
  state.exception = {StopIterationType, objects.none, site};
  return give(std::move(state), objects.none);
}

Value Runtime::plainTruth(State &state, Value value) {
  return objects.map(value, [&](Value leaf) {
    if (const std::optional<llvm::StringRef> text = objects.asText(leaf))
      return values.constant(!text->empty());
    switch (objects.sortOf(leaf)) {
    case Sort::List:
    case Sort::Dictionary:
    case Sort::Range:
    case Sort::Values:
    case Sort::Items:
      return objects.map(lengthOf(state, leaf),
                         [&](Value length) { return values.isNonZero(length); });
    case Sort::Instance:
      if (definitions.findMethod(objects.of(leaf).type, "__bool__") != ir::None ||
          definitions.findMethod(objects.of(leaf).type, "__len__") != ir::None)
        return values.isNonZero(values.fresh());
      return values.constant(1);
    case Sort::Unknown:
      // A test before `pending.append(work)` says nothing of one after it.
      return values.isNonZero(objects.of(leaf).isTainted ? values.fresh() : objects.plain(leaf));
    case Sort::Number:
    case Sort::Array:
      return values.isNonZero(objects.plain(leaf));
    default:
      // A library's constant, such as `typing.TYPE_CHECKING`, may be false.
      if (objects.asName(leaf) && leaf != objects.none &&
          definitions.findClass(*objects.asName(leaf)) == ir::None)
        return values.isNonZero(objects.derive(Sort::Number, "truth", leaf));
      return values.constant(leaf != objects.none);
    }
  });
}

States Runtime::truth(State state, const Argument &tested) {
  if (llvm::none_of(objects.leaves(tested.value), [&](Value leaf) {
        return objects.isArray(leaf) && !objects.of(leaf).isSequence;
      })) {
    const Value result = plainTruth(state, tested.value);
    if (Captures captures(context, state);
        captures.isActive() && !values.asConstant(result) && isNamed(tested.text, "capture-mode"))
      captures.doubt();
    return give(std::move(state), result);
  }
  return split(std::move(state), tested.value, [&](State path, Value leaf) {
    if (!objects.isArray(leaf)) {
      const Value result = plainTruth(path, leaf);
      return give(std::move(path), result);
    }
    std::optional<States> read = callModelledMethod(path, {leaf, tested.text}, "__bool__", {});
    return then(read ? std::move(*read) : give(std::move(path), {}), [&](State after, Value) {
      return give(std::move(after), values.isNonZero(objects.derive(Sort::Number, "truth", leaf)));
    });
  });
}

/// `saved` gets the manager, and each current stream that its Exit restores, or None.
States Runtime::enter(State state, const Argument &manager, Value saved) {
  const Object &object = objects.of(manager.value);
  const bool isInView = object.sort == Sort::Generator ||
                        (object.sort == Sort::Instance &&
                         definitions.findMethod(object.type, "__enter__") != ir::None);
  store(state, saved, manager.value);
  for (const auto [index, name] : llvm::enumerate(CurrentStreams))
    store(state, values.add(saved, (index + 1) * WordSize),
          isInView ? objects.none : load(state, values.named(Kind::Hidden, name)));
  if (object.sort == Sort::Generator)
    return resume(std::move(state), manager.value);
  if (isInView)
    return callMethod(std::move(state), manager, "__enter__", {});
  if (isNamed(spelled, "failing-block"))
    arrays.forgetAll(state);
  if (std::optional<States> entered = callModelledMethod(state, manager, "__enter__", {}))
    return std::move(*entered);
  // What is out of view enters the one stream that it was given, as `self.context(stream)` does.
  const auto streams = llvm::filter_to_vector(
      object.sources, [&](Value given) { return objects.hasClass(given, StreamClass); });
  const llvm::StringRef written = manager.text.empty() ? spelled : manager.text.split('(').first;
  const bool isCall = !object.sources.empty() || written != manager.text;
  Argument stream{values.blurred()};
  if (streams.size() == 1 && isNamed(written, "stream-block"))
    stream = {streams.front()};
  else if (!isCall &&
           isNamed(written.rsplit('.').second.empty() ? written : written.rsplit('.').second,
                   "stream-itself"))
    stream = manager;
  else if (streams.empty() && !isNamed(written, "stream-block") &&
           (isCall || isNamed(written, "lock")))
    stream = {objects.none};
  if (stream.value == objects.none)
    for (const size_t index : llvm::seq(std::size(CurrentStreams)))
      store(state, values.add(saved, (index + 1) * WordSize), objects.none);
  else
    for (const llvm::StringRef name : CurrentStreams)
      store(state, values.named(Kind::Hidden, name),
            asStream(stream, state, stream.value == manager.value));
  return give(std::move(state), manager.value);
}

States Runtime::exit(State state, Value saved) {
  const Value manager = load(state, saved);
  States left = split(std::move(state), manager, [&](State path, Value decided) {
    const Object &object = objects.of(decided);
    if (object.sort == Sort::Generator)
      return resume(std::move(path), decided);
    const Arguments noException{{{objects.none}, {objects.none}, {objects.none}}};
    if (object.sort == Sort::Instance &&
        definitions.findMethod(object.type, "__exit__") != ir::None)
      return callMethod(std::move(path), {decided}, "__exit__", noException);
    if (std::optional<States> modelled = callModelledMethod(path, {decided}, "__exit__", {}))
      return std::move(*modelled);
    // A timer or a profiler may wait for the device.
    if (isNamed(spelled, "waiting-block") || isNamed(spelled, "failing-block"))
      arrays.forgetAll(path);
    return give(std::move(path), {});
  });
  return then(std::move(left), [&](State path, Value) {
    for (const auto [index, name] : llvm::enumerate(CurrentStreams)) {
      const Value place = values.named(Kind::Hidden, name);
      const Value now = load(path, place);
      store(path, place,
            objects.map(load(path, values.add(saved, (index + 1) * WordSize)),
                        [&](Value outer) { return outer == objects.none ? now : outer; }));
    }
    Storage(context, path).discard(saved, ManagerBytes);
    return give(std::move(path), {});
  });
}

} // namespace streamtidy::engine::python
