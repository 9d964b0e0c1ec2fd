// Finds what a call reaches: a model, a body in view, or nothing that is known.

#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

#include <llvm/ADT/StringExtras.h>

namespace streamtidy::engine::python {

using namespace ir::dynamic;

namespace {

constexpr size_t DeepestCall = 16;
/// Enough for a helper that walks a dictionary of lists of tensors.
constexpr int64_t MostRecursions = 3;

llvm::StringRef lastPart(llvm::StringRef dotted) { return dotted.substr(dotted.rfind('.') + 1); }

} // namespace

Value Runtime::kernelOf(ir::FunctionId function) {
  const Value kernel = objects.make(Sort::Kernel);
  objects[kernel].twin = values.atom(Kind::Function, function);
  for (const ir::Parameter &parameter :
       llvm::drop_begin(context.program.function(function).parameters))
    objects[kernel].parameters.emplace_back(parameter.name,
                                            parameter.type == WrittenType ? Mode::Write
                                            : parameter.type == ReadType  ? Mode::Read
                                                                          : Mode::None);
  return kernel;
}

States Runtime::call(State state, Value callee, const Arguments &arguments) {
  return split(std::move(state), callee, [&](State path, Value target) {
    const Object &object = objects.of(target);
    if (target == objects.none)
      return States{};
    if (values.kind(target) == Kind::Function)
      return callFunction(std::move(path), values[target].number, std::nullopt, arguments);
    if (objects.asName(target))
      return callName(std::move(path), target, arguments);
    if (object.sort == Sort::Closure)
      return callFunction(std::move(path), values[object.parts[0]].number, object.parts[1],
                          arguments);
    if (object.sort == Sort::Method)
      return splitContainer(std::move(path), object.parts[0], [&](State ready, Value owner) {
        return callMethod(std::move(ready), {owner}, *objects.asText(object.parts[1]), arguments);
      });
    if (object.sort == Sort::Partial) {
      Arguments all = object.bound;
      all.list.append(arguments.list);
      all.isOpen |= arguments.isOpen;
      return call(std::move(path), object.parts[0], all);
    }
    if (object.sort == Sort::Instance)
      return callMethod(std::move(path), {target, spelled}, "__call__", arguments);
    return callValue(std::move(path), target, arguments);
  });
}

States Runtime::callValue(State state, Value callee, const Arguments &arguments) {
  const Argument self{callee, spelled};
  if (const Object &kernel = objects.of(callee);
      kernel.sort == Sort::Kernel && kernel.classes.empty()) {
    return kernel.parts.empty()
               ? *callModel(state, "?.<launch>", &self, arguments)
               : *callModel(state, "?.<launch-on>", &self, arguments.after({kernel.parts.front()}));
  }
  if (!objects.of(callee).classes.empty())
    if (std::optional<States> modelled = callModelledMethod(state, self, "__call__", arguments))
      return std::move(*modelled);
  // A layer of a network computes on the current stream, unless it is told of another.
  if ((objects.sortOf(callee) == Sort::Unknown || objects.sortOf(callee) == Sort::Array) &&
      !arrays.reachesHandle(state, arguments) &&
      isNamed(lastPart(spelled.split('[').first), "network") &&
      !context.program.isNamedLikeWait(lastPart(spelled)))
    return *callModel(state, "?.<network>", &self, arguments);
  return callUnseen(std::move(state), lastPart(spelled), arguments, callee);
}

States Runtime::callName(State state, Value callee, const Arguments &arguments) {
  const llvm::StringRef name = *objects.asName(callee);
  const ir::TypeId type = definitions.findClass(name);
  // `torch.__version__.split(".")`
  if (const auto [owner, method] = name.rsplit('.'); type == ir::None)
    if (std::optional<States> value = callModel(state, (owner + ".<get>").str(), nullptr, {}))
      return then(std::move(*value), [&](State path, Value object) {
        return callMethod(std::move(path), {object}, method, arguments);
      });
  if (type == ir::None)
    if (std::optional<States> builtin = callBuiltin(state, name, arguments))
      return std::move(*builtin);
  if (std::optional<States> modelled = callModel(state, name, nullptr, arguments, type != ir::None))
    return std::move(*modelled);
  if (type != ir::None)
    return construct(std::move(state), type, arguments);
  return callUnseen(std::move(state), name, arguments);
}

States Runtime::callMethod(State state, const Argument &object, llvm::StringRef name,
                           const Arguments &arguments) {
  const Value receiver = object.value;
  const Sort sort = objects.sortOf(receiver);
  if (receiver == objects.none)
    return {};
  if (const std::optional<llvm::StringRef> text = objects.asText(receiver)) {
    const Value result = callTextMethod(state, *text, name, arguments);
    return give(std::move(state), result);
  }
  if (sort == Sort::Number && objects.of(receiver).classes.empty())
    return give(std::move(state), objects.derive(Sort::Number, name, objects.plain(receiver)));
  const Value address = objects.attributeAddress(receiver, name);
  if (const std::optional<Value> stored = storedAt(state, address))
    return call(std::move(state), *stored, arguments);
  if (classAttribute(state, receiver, name))
    return then(getAttribute(std::move(state), object, name),
                [&](State path, Value method) { return call(std::move(path), method, arguments); });
  const std::optional<llvm::StringRef> owner = objects.asName(receiver);
  const Argument self{sort == Sort::Super ? objects.of(receiver).parts.front() : receiver,
                      object.text};
  const ir::TypeId type = owner ? definitions.findClass(*owner) : objects.of(self.value).type;
  if (type != ir::None) {
    bool hasUnseenBase = false;
    for (const ir::TypeId base : definitions.lineage(type)) {
      if (definitions.isInView(base))
        continue;
      const std::string &baseName = context.program.type(base).name;
      if (std::optional<States> modelled =
              callModel(state, baseName + "." + name.str(), &self, arguments, true))
        return std::move(*modelled);
      hasUnseenBase |= !definitions.findModel(baseName + ".__init__", true);
    }
    if (name == "__init__" && !hasUnseenBase)
      return give(std::move(state), objects.none);
    if (definitions.isChanged(type, name) || (!hasUnseenBase && sort == Sort::Instance)) {
      const Value callee = load(state, address);
      return callValue(std::move(state), callee, arguments);
    }
  } else if (owner) {
    return callName(std::move(state), objects.name(*owner + "." + name), arguments);
  } else {
    if (!objects.isArray(receiver) && sort != Sort::Handle && sort != Sort::Generator)
      if (std::optional<States> result = callContainerMethod(state, receiver, name, arguments))
        return std::move(*result);
    if (std::optional<States> modelled = callModelledMethod(state, object, name, arguments))
      return std::move(*modelled);
  }
  return callUnseen(std::move(state), name, arguments.after(self));
}

States Runtime::construct(State state, ir::TypeId type, const Arguments &arguments) {
  const Value instance = objects.make(Sort::Instance);
  objects[instance].type = type;
  const Arrays::Pin pin(arrays, {instance});
  llvm::StringRef constructor = "__init__";
  if (definitions.findMethod(type, "__cinit__") != ir::None)
    constructor = "__cinit__";
  size_t position = 0;
  // Without a constructor, the annotated attributes are a dataclass's or a named tuple's fields.
  if (definitions.findMethod(type, constructor) == ir::None)
    for (const ir::TypeId each : llvm::reverse(definitions.lineage(type)))
      for (const ir::FieldId id : context.program.type(each).fields)
        if (const ir::Field &field = context.program.module.fields[id];
            !field.isBase && !field.isPublic) {
          objects[instance].bound.list.push_back({.keyword = field.name});
          if (const std::optional<Value> given = arguments.find(position++, field.name))
            store(state, objects.attributeAddress(instance, field.name), *given);
        }
  if (position > 0 && definitions.findMethod(type, "__post_init__") == ir::None)
    return give(std::move(state), instance);
  return then(callMethod(std::move(state), {instance, "self"},
                         position > 0 ? "__post_init__" : constructor,
                         position > 0 ? Arguments{} : arguments),
              [&](State path, Value) { return give(std::move(path), instance); });
}

llvm::SmallVector<Value, 6> Runtime::bindParameters(State &state, const ir::Function &function,
                                                    const Arguments &arguments) {
  llvm::SmallVector<Argument, 4> rest = arguments.list;
  const auto take = [&](auto isWanted) {
    llvm::SmallVector<Argument, 4> taken;
    for (const auto *found = llvm::find_if(rest, isWanted); found != rest.end();
         found = llvm::find_if(rest, isWanted)) {
      taken.push_back(*found);
      rest.erase(found);
    }
    return taken;
  };
  // Where the arguments after an unknown `*args` go is not known.
  const auto *star = llvm::find_if(rest, [](const Argument &each) { return each.keyword == "*"; });
  size_t placed = llvm::count_if(llvm::make_range(std::as_const(rest).begin(), star),
                                 [](const Argument &each) { return each.keyword.empty(); });
  llvm::SmallVector<Value, 6> bound;
  for (const ir::Parameter &parameter : llvm::drop_begin(function.parameters)) {
    const llvm::StringRef name = parameter.name;
    if (name.starts_with("*")) {
      const bool isKeywords = name.starts_with("**");
      llvm::SmallVector<Value, 4> items;
      bool isKnown = true;
      for (const Argument &each : take([&](const Argument &given) {
             return isKeywords != (given.keyword.empty() || given.keyword == "*");
           })) {
        isKnown &= !each.keyword.starts_with("*");
        if (isKeywords)
          items.push_back(objects.text(each.keyword));
        items.push_back(each.value);
      }
      bound.push_back(makeList(state, items, isKeywords ? Sort::Dictionary : Sort::List));
      if (!isKnown)
        loseItems(state, bound.back());
      placed = 0;
      continue;
    }
    const auto *given = llvm::find_if(
        rest, [&](const Argument &each) { return each.keyword == (placed > 0 ? "" : name); });
    placed -= placed > 0;
    if (given == rest.end()) {
      bound.push_back(arguments.isOpen ? objects.unknown() : objects.omitted);
      if (arguments.isOpen)
        objects[bound.back()].isOpaque = true;
    } else {
      bound.push_back(given->value);
      rest.erase(given);
    }
    const llvm::StringRef annotation = context.program.type(parameter.type).name;
    for (const Value leaf : objects.leaves(bound.back()))
      if (objects.sortOf(leaf) == Sort::Unknown && parameter.type != ObjectType) {
        objects[leaf].isInteger |= annotation == "builtins.int";
        if (const models::FunctionModel *model =
                definitions.findModel((annotation + ".<annotation>").str())) {
          for (const std::string &each : model->returns)
            objects.addClass(leaf, each);
          objects[leaf].isUsedAsArray |=
              definitions.findModel(model->returns.front() + ".<operator>", true) != nullptr;
        }
      }
  }
  return bound;
}

States Runtime::callFunction(State state, ir::FunctionId id, std::optional<Value> parent,
                             const Arguments &arguments) {
  const ir::Function &function = context.program.function(id);
  if (std::optional<States> modelled = callModel(state, function.symbol, nullptr, arguments, true))
    return std::move(*modelled);
  // An entry point has more steps than it had as a callee.
  if (callStack.empty())
    tooCostly.erase(id);
  if (!function.hasBody() || tooCostly.contains(id) || callStack.size() > DeepestCall ||
      llvm::count(callStack, id) >= MostRecursions) {
    if (function.hasBody())
      arrays.forgetAll(state);
    return callUnseen(std::move(state), function.name, arguments, parent);
  }
  const bool isCached =
      definitions.isDecorated(id, "lru_cache") || definitions.isDecorated(id, "cache");
  const Value self = values.atom(Kind::Function, id);
  const Value memo =
      isCached ? unknownItemAddress(
                     self, objects.derive(Sort::Number, "tuple",
                                          llvm::map_to_vector(arguments.list,
                                                              [&](const Argument &each) {
                                                                return objects.plain(each.value);
                                                              })))
               : Value{};
  if (isCached && state.memory.find(values.base(memo)))
    if (const Value known = load(state, memo); values.kind(known) != Kind::Initial)
      return give(std::move(state), known);
  const Value frame = objects.make(Sort::Unknown);
  store(state, values.add(frame, ParentOffset), parent.value_or(objects.unknown()));
  store(state, values.add(frame, ResumeOffset), {});
  llvm::SmallVector<Value, 6> bound = bindParameters(state, function, arguments);
  bound.insert(bound.begin(), frame);
  const bool isGenerator = definitions.isDecorated(id, GeneratorMark);
  const bool wasTooCostly = tooCostly.contains(id);
  States results = invoke(std::move(state), id, bound);
  if (!wasTooCostly && tooCostly.contains(id))
    return then(std::move(results), [&](State path, Value) {
      return callUnseen(std::move(path), function.name, arguments, parent);
    });
  for (State &path : results) {
    if (isGenerator) {
      path.returned = makeIterator(path, Sort::Generator, {self, frame});
      continue;
    }
    if (objects.of(frame).isHeld)
      path.memory.clear(values, frame, {}, LocalsOffset, Cell::Endless);
    else
      path.memory.erase(frame);
    if (isCached)
      store(path, memo, path.returned);
    const Arrays::Pin pin(arrays, {path.returned}, &path);
    arrays.collect(path, {});
  }
  return results;
}

/// A body that outruns its budget may have ordered anything.
States Runtime::invoke(State state, ir::FunctionId id, llvm::ArrayRef<Value> arguments) {
  const ir::Function &function = context.program.function(id);
  const Arrays::Pin pin(arrays, {arguments.front()}, &state);
  callStack.push_back(id);
  std::optional<States> exits = interpreter.runCallee(
      {.site = site,
       .calleeId = id,
       .callee = &function,
       .name = function.name,
       .arguments = {arguments.begin(), arguments.end()}},
      state,
      callStack.size() == 1 ? 8 * calleeBudget
                            : calleeBudget / std::min<size_t>(callStack.size() - 1, 4));
  callStack.pop_back();
  if (exits)
    return std::move(*exits);
  context.concede("a callee spent its budget, and counts as unseen");
  context.hasSpentBudget |= callStack.empty();
  tooCostly.insert(id);
  arrays.forgetAll(state);
  store(state, values.add(arguments.front(), ResumeOffset), values.constant(Finished));
  return give(std::move(state), values.blurred());
}

States Runtime::callUnseen(State state, llvm::StringRef name, const Arguments &arguments,
                           std::optional<Value> callee) {
  context.steps += 4;
  auto given = llvm::map_to_vector(arguments.list, std::mem_fn(&Argument::value));
  if (callee)
    given.push_back(*callee);
  const llvm::StringRef shortName = lastPart(name);
  const bool isLogger = isNamed(spelled, "host-only") || isNamed(shortName, "python-logger");
  if (!isLogger && arrays.withhold(state, given, context.program.isNamedLikeWait(shortName),
                                   isNamed(shortName, "capture")))
    ++context.withholdingCallees[name.empty() ? "(an operator)" : name];
  if (!isLogger && !given.empty() && objects.sortOf(given.front()) == Sort::Instance &&
      arguments.list.front().text == "self")
    forgetChanges(state, given.front());
  const Value result = objects.unknown();
  Object &object = objects[result];
  object.isOpaque = true;
  object.sources.assign(given.begin(), given.end());
  if (!shortName.empty() && !llvm::isUpper(shortName.ltrim('_').str()[0]) &&
      !isNamed(shortName, "factory")) {
    object.twin =
        objects.derive(Sort::Unknown, name,
                       llvm::map_to_vector(given, [&](Value each) { return objects.plain(each); }));
    objects[*object.twin].isOpaque = !given.empty();
  }
  if (!isLogger)
    arrays.noteProduct(state, site, result);
  return give(std::move(state), result);
}

} // namespace streamtidy::engine::python
