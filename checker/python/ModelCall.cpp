// Applies a model to a Python call: binds its signature, and carries out its effects. Those on
// streams, events and captures are the ones that C++ calls have.

#include "cuda/capture/Captures.h"
#include "cuda/effects/ModelledCall.h"
#include "cuda/order/Streams.h"
#include "python/Arrays.h"
#include "python/KernelSource.h"
#include "python/Runtime.h"
#include "symex/Paths.h"

namespace streamtidy::engine::python {

using models::Effect;
using models::Key;
using Role = models::PythonParameter::Role;

class ModelCall {
public:
  ModelCall(Runtime &runtime, const models::FunctionModel &model, llvm::StringRef name,
            const Arguments &arguments)
      : runtime(runtime), context(runtime.context), values(context.values),
        objects(runtime.objects), arrays(runtime.arrays), model(model), signature(*model.signature),
        name(name), arguments(arguments) {}

  /// False if there are more arguments than the signature takes.
  bool bind() {
    given.resize(signature.size());
    size_t next = 0;
    for (const Argument &argument : arguments.list) {
      const auto named =
          llvm::find_if(signature, [&](const auto &each) { return each.name == argument.keyword; });
      if (argument.keyword.empty() && next == signature.size())
        return false;
      if (argument.keyword.empty() && !signature[next].name.starts_with('*'))
        given[next++] = argument;
      else if (named != signature.end() && !argument.keyword.starts_with("*"))
        given[named - signature.begin()] = argument;
      else
        rest.push_back(argument);
    }
    return true;
  }

  /// Decides the arguments from that one on, as far as it matters which they are.
  States run(State state, size_t index = 0) {
    if (index == signature.size())
      return applyEffects(std::move(state));
    if (!given[index] || (signature[index].role == Role::Any && !isDecisive(signature[index].name)))
      return run(std::move(state), index + 1);
    const Value merged = given[index]->value;
    States results = runtime.split(std::move(state), merged, [&](State path, Value decided) {
      given[index]->value = decided;
      return run(std::move(path), index + 1);
    });
    given[index]->value = merged;
    return results;
  }

private:
  /// What an operator only reads or writes may stay merged.
  bool isDecisive(llvm::StringRef parameter) const {
    return llvm::any_of(model.effects, [&](const Effect &effect) {
      return llvm::any_of(effect.operands, [&](const Effect::Operand &operand) {
        return operand.key != Key::Reads && operand.key != Key::Writes &&
               operand.expression.name == parameter;
      });
    });
  }

  Side placementOf(State &state, const Argument &device) {
    const Object &object = objects.of(device.value);
    if (const auto text =
            objects.asText(objects.hasClass(device.value, "builtins.str") && !object.parts.empty()
                               ? object.parts.front()
                               : device.value))
      return text->starts_with("cpu")           ? Side::Pageable
             : text->empty() || *text == "meta" ? Side::Unknown
                                                : Side::Device;
    if (objects.asName(device.value) || objects.hasClass(device.value, "<dtype>") ||
        runtime.isNamed(device.text, "element-type"))
      return Side::LikeArguments;
    runtime.witness.onOrdinal(state, runtime.site, device.value, false);
    if (object.isInteger || values.asConstant(device.value))
      return Side::Device;
    const Side side = arrays.sideOf(device.value);
    return side == Side::Pinned ? Side::Pageable : side;
  }

  /// The value that the model's expressions see. None is 0.
  Value convert(State &state, const models::PythonParameter &parameter, const Argument &argument) {
    switch (parameter.role) {
    case Role::Any:
      return argument.value;
    case Role::Array:
      for (const Value leaf : objects.leaves(argument.value))
        if (!arrays.isTentative)
          objects.useAsArray(leaf);
      return argument.value;
    case Role::Flag:
      return runtime.plainTruth(state, argument.value);
    case Role::Number:
      return objects.plain(argument.value);
    case Role::Device:
      return values.constant(static_cast<int64_t>(placementOf(state, argument)));
    case Role::Event:
      objects.noteName(argument.value, argument.text);
      if (objects.sortOf(argument.value) == Sort::Unknown)
        objects.addClass(argument.value, EventClass);
      return runtime.asHandle(argument.value);
    case Role::Handle:
    case Role::NonZeroHandle: {
      runtime.witness.onOrdinal(state, runtime.site, argument.value, true);
      const Value stream = runtime.asStream(argument, state, true);
      if (parameter.role == Role::Handle || !Streams(context, state).isLegacy(stream))
        return stream;
      if (values.asConstant(argument.value) || objects.of(argument.value).viewOf == stream)
        runtime.witness.onZeroHandle(runtime.site);
      return values.blurred();
    }
    case Role::Stream:
    case Role::BlockingStream:
      return runtime.asStream(argument, state, parameter.role == Role::BlockingStream);
    }
    return {};
  }

  States applyEffects(State state) {
    call = {.site = runtime.site,
            .details = &details,
            .callee = &runtime.definitions.declarationOf(model),
            .name = name};
    details.arguments.clear();
    for (const auto [parameter, argument] : llvm::zip(signature, given)) {
      const bool isGiven = argument && argument->value != objects.none;
      Value value;
      if (isGiven)
        value = convert(state, parameter, *argument);
      else if (arguments.isOpen && !argument &&
               (parameter.role == Role::Device || parameter.role == Role::Stream))
        value = parameter.role == Role::Device
                    ? values.constant(static_cast<int64_t>(Side::Unknown))
                    : values.blurred();
      else if (parameter.fallback)
        value = Operands(context, state, call).value(*parameter.fallback);
      if (!isGiven && parameter.fallback && value == Value{} && parameter.role == Role::Stream)
        value = Streams(context, state).legacy();
      call.arguments.push_back(value);
      // Only names that outlive the call may be kept, so streams go by the names of their values.
      details.arguments.emplace_back();
    }
    const Value status =
        values.fresh(Kind::Status, 0,
                     static_cast<int64_t>(model.has(Effect::Kind::Query) ? StatusKind::Query
                                                                         : StatusKind::Plain));
    values.editTraits(status).bounds.low = 0;
    values.editTraits(status).origin = call.site;
    States states = runtime.give(
        std::move(state), model.has(Effect::Kind::Query) ? values.isZero(status) : objects.omitted);
    for (const Effect &effect : model.effects)
      states = runtime.then(std::move(states), [&](State path, Value result) {
        const Value condition =
            Operands(context, path, call).valueOr(effect, Key::When, values.constant(1));
        return runtime.fork(std::move(path), condition, [&](State side, Value holds) {
          const Value stream = Operands(context, side, call).valueOr(effect, Key::Stream);
          const Value other = Operands(context, side, call).valueOr(effect, Key::ForStream);
          if (holds == Value{})
            return runtime.give(std::move(side), result);
          return runtime.split(std::move(side), stream, [&](State half, Value) {
            return runtime.split(std::move(half), other, [&](State ready, Value) {
              ready.returned = result;
              return apply(std::move(ready), effect, status);
            });
          });
        });
      });
    return runtime.then(std::move(states), [&](State path, Value result) {
      return finish(std::move(path), result, status);
    });
  }

  States finish(State state, Value result, Value status) {
    const llvm::StringRef kind =
        model.returns.empty() ? llvm::StringRef() : llvm::StringRef(model.returns.front());
    const bool isNumber = kind == "number" || kind == "integer" || kind == "device-type";
    if (const Side side =
            kind == "device-type" ? arrays.sideOf(arguments.list.front().value) : Side::Unknown;
        side != Side::Unknown)
      return runtime.give(std::move(state), objects.text(isOnHost(side) ? "cpu" : "cuda"));
    if (result == objects.omitted && kind == "status")
      return runtime.give(std::move(state), runtime.makeList(state, {status}));
    if (result == objects.omitted) {
      // Another call may find other elements.
      auto operands = llvm::map_to_vector(
          arguments.list, [&](const Argument &each) { return objects.plain(each.value); });
      if (model.has(Effect::Kind::ArrayOperation))
        operands.push_back(objects.unknown());
      const bool isFresh =
          !isNumber && kind != "<device>" && kind != "<dtype>" && !model.returns.empty();
      result = isFresh ? objects.make(Sort::Handle)
                       : objects.derive(isNumber ? Sort::Number : Sort::Unknown,
                                        name.substr(name.find('.')), operands);
      if (kind == "<device>" && !arguments.list.empty())
        objects[result].side = arrays.isOnDeviceInCapture(arguments.list.front().value)
                                   ? Side::Device
                                   : arrays.sideOf(arguments.list.front().value);
      objects[result].isOpaque |= model.returns.empty();
    } else if (kind == "status") {
      return runtime.give(std::move(state), runtime.makeList(state, {status, result}));
    } else if (isNumber && objects.of(result).viewOf) {
      objects[result].sort = Sort::Number;
      objects[result].isTentative = false;
      objects[result].classes.clear();
    }
    for (const Value leaf : objects.leaves(result)) {
      objects[leaf].isInteger |= kind == "integer" && !values.asConstant(leaf);
      objects[leaf].isMask |= kind == "mask";
      objects[leaf].isSequence |= kind == "parts";
      objects[leaf].isReadOnly |= kind == "read-only";
      if (runtime.definitions.findModel((kind + ".<operator>").str(), true) && !arrays.isTentative)
        objects.useAsArray(leaf);
      if (!isNumber && leaf != objects.none && !values.asConstant(leaf))
        for (const std::string &each : llvm::reverse(model.returns))
          if (!llvm::is_contained({"mask", "parts", "read-only", "list"}, llvm::StringRef(each)))
            objects.addClass(leaf, each, true);
      // An operator's result is an array of its operands' library.
      if (objects.sortOf(leaf) == Sort::Array && objects.of(leaf).classes.empty())
        for (const Value source : objects.of(leaf).sources)
          if (objects.isArray(source) && !objects.of(source).classes.empty())
            objects[leaf].classes = objects.of(source).classes;
    }
    if (kind == "list")
      result = runtime.makeList(state, {result});
    return runtime.give(std::move(state), result);
  }

  /// The arguments that the key names, with their texts.
  llvm::SmallVector<Argument, 4> listed(State &state, const Effect &effect, Key key) {
    llvm::SmallVector<Argument, 4> found;
    Operands operands(context, state, call);
    for (const Effect::Operand &operand : effect.operands) {
      if (operand.key != key)
        continue;
      const std::optional<size_t> index = operands.argumentIndex(operand.expression);
      if (index && signature[*index].name.starts_with('*'))
        found.append(rest);
      else if (const Value value = operands.value(operand.expression); value != Value{})
        found.push_back({value, index && given[*index] ? given[*index]->text : ""});
    }
    return found;
  }

  Arrays::Work workOf(State &state, const Effect &effect) {
    Operands operands(context, state, call);
    Arrays::Work work{
        {call.site, Streams(context, state).timeline(operands.valueOr(effect, Key::Stream))},
        listed(state, effect, Key::Reads)};
    work.writes.append(listed(state, effect, Key::Writes));
    work.makesResult = effect.find(Key::Out) != nullptr;
    work.side = static_cast<Side>(values.asConstant(operands.valueOr(effect, Key::Placement))
                                      .value_or(static_cast<int64_t>(Side::Unknown)));
    if (state.constraints.truth(values, operands.valueOr(effect, Key::Pinned)) != false &&
        work.side != Side::Device)
      work.side = Side::Pinned;
    if (effect.find(Key::From))
      work.like = operands.valueOr(effect, Key::From);
    work.blocks = state.constraints.truth(values, operands.valueOr(effect, Key::Blocking)) != false;
    return work;
  }

  States apply(State state, const Effect &effect, Value status) {
    using enum Effect::Kind;
    Operands operands(context, state, call);
    const auto value = [&](Key key) { return operands.valueOr(effect, key); };
    const auto first = [&](Key key) {
      const auto found = listed(state, effect, key);
      return found.empty() ? Argument{objects.none} : found.front();
    };
    std::optional<Value> result;
    switch (effect.kind) {
    case ArrayOperation:
    case ArrayAllocation: {
      Arrays::Work work = workOf(state, effect);
      work.writesResult = effect.kind == ArrayOperation;
      work.blocks |= operands.holds(effect, Key::Always);
      result = arrays.operate(state, work);
      break;
    }
    case ArrayCopy: {
      const Arrays::Work work = workOf(state, effect);
      // `cupy.asarray(tensor)` shares the memory, but not the current stream.
      const auto &classes = objects.of(value(Key::From)).classes;
      if (work.side == Side::Device && !isOnHost(arrays.sideOf(value(Key::From))) &&
          !classes.empty() && runtime.definitions.isUsualArray(classes.front()) &&
          !model.returns.empty() && classes.front() != model.returns.front())
        result = arrays.view(value(Key::From), model.returns.front());
      else
        result =
            arrays.copy(state, work.operation,
                        value(Key::To) == Value{} ? std::nullopt : std::optional(first(Key::To)),
                        work.side, first(Key::From), work.blocks);

      break;
    }
    case ArrayView:
      result = viewOf(state, effect);
      break;
    case ArrayFree:
      arrays.freeStorage(state, call.site, first(Key::Pointer),
                         value(Key::Stream) == Value{} ? std::nullopt
                                                       : std::optional(value(Key::Stream)),
                         operands.holds(effect, Key::Always));
      break;
    case Collective: {
      const Value isAsynchronous = value(Key::NonBlocking);
      return runtime.fork(std::move(state), isAsynchronous, [&](State path, Value holds) {
        const Arrays::Work work = workOf(path, effect);
        const std::optional<Value> handle =
            arrays.runCollective(path, {work.operation, work.reads, work.writes}, holds != Value{});
        // A caller that passes `async_op=True` to a wrapper has its own way to wait.
        if (handle && !values.asConstant(isAsynchronous))
          arrays.hold(*handle);
        return runtime.give(std::move(path), handle.value_or(objects.none));
      });
    }
    case KernelSource:
      result = objects.make(Sort::Kernel);
      if (const auto source = objects.asText(value(Key::Data)),
          kernel = objects.asText(value(Key::Function));
          source && kernel)
        objects[*result].parameters = describeKernel(*source, *kernel);
      break;
    case ArrayLaunch: {
      Arguments passed{listed(state, effect, Key::Reads)};
      for (const Value item : runtime.itemsIn(state, value(Key::ArgumentArray))
                                  .value_or(llvm::SmallVector<Value, 4>()))
        passed.list.push_back({item});
      arrays.runKernel(state, workOf(state, effect).operation, value(Key::Function), passed);
      break;
    }
    case Delegate: {
      const Arguments passed{rest, arguments.isOpen};
      return runtime.callMethod(std::move(state), first(Key::Handle), effect.word(Key::As),
                                effect.find(Key::FirstArgument) ? passed.after({objects.unknown()})
                                                                : passed);
    }
    case SetAttribute:
      if (const std::optional<llvm::StringRef> attribute = objects.asText(value(Key::Names)))
        return runtime.setAttribute(std::move(state), first(Key::Handle), *attribute,
                                    first(Key::Value));
      break;
    case UseOnStream:
      arrays.recordStream(state, first(Key::Pointer), value(Key::Stream));
      break;
    case HostAccess:
      for (const Key key : {Key::Reads, Key::Writes})
        for (const Argument &array : listed(state, effect, key))
          arrays.accessFromHost(state, call.site, array,
                                key == Key::Reads ? Mode::Read : Mode::Write);
      break;
    case Keep:
      arrays.keep(value(Key::Value));
      break;
    case Unseen:
      return runtime.callUnseen(std::move(state), name, arguments);
    case Version:
    case VersionText:
      state.returned = versionOf(state, effect);
      break;
    case ParseNumber:
      result = objects.asText(arguments.list.front().value)
                   ? runtime.parseVersion(state, arguments.list.front().value)
                   : arguments.list.front().value;
      break;
    default:
      applyShared(state, effect, status);
    }
    if (result && effect.find(Key::Out))
      operands.assign(*effect.find(Key::Out), *result);
    const Value returned = state.returned;
    return runtime.give(std::move(state), returned);
  }

  Value viewOf(State &state, const Effect &effect) {
    Operands operands(context, state, call);
    const Value array = operands.valueOr(effect, Key::From);
    const Value storage = arrays.storageOf(state, array);
    return objects.map(storage, [&](Value whole) {
      if (!objects.mayBeArray(whole) && objects.sortOf(whole) != Sort::Handle &&
          !objects.hasClass(whole, StreamClass))
        return objects.unknown();
      if (!effect.find(Key::Value)) {
        const Value view = arrays.view(whole, name.substr(name.find('.')),
                                       llvm::map_to_vector(rest, std::mem_fn(&Argument::value)));
        objects[view].keepsIndices = effect.find(Key::Dimension) != nullptr;
        return view;
      }
      const Value index = operands.valueOr(effect, Key::Value);
      const Value dimension = operands.valueOr(effect, Key::Dimension);
      if (dimension != Value{})
        whole = arrays.view(whole, "dimension", dimension);
      return effect.find(Key::Count)
                 ? arrays.part(whole, index, operands.valueOr(effect, Key::Count))
                 : arrays.index(state, whole, index);
    });
  }

  /// A text, a number, or without `major` a pair.
  Value versionOf(State &state, const Effect &effect) {
    if (!runtime.release)
      return objects.derive(Sort::Number, name, {});
    const auto [major, minor] = *runtime.release;
    runtime.witness.onVersion(effect.word(Key::As));
    if (effect.kind == Effect::Kind::VersionText)
      return objects.text(llvm::Twine(major) + "." + llvm::Twine(minor) + ".0");
    Operands operands(context, state, call);
    if (!effect.find(Key::Major) && !effect.find(Key::Minor))
      return runtime.makeList(state, {values.constant(major), values.constant(minor)});
    return values.add(values.scale(operands.valueOr(effect, Key::Major), major),
                      values.scale(operands.valueOr(effect, Key::Minor), minor));
  }

  void applyShared(State &state, const Effect &effect, Value status) {
    using enum Effect::Kind;
    // The caller, which is out of view, may have made another stream the current one.
    if (effect.kind == BeginCapture &&
        values.kind(Operands(context, state, call).valueOr(effect, Key::Stream)) == Kind::Hidden)
      return;
    const auto carryOut = [&] {
      ModelledCall(runtime.interpreter, call, effect, status, state).apply();
      // In `side.wait_stream(given)`, the caller may have given the current stream.
      Operands operands(context, state, call);
      Streams streams(context, state);
      if (const Value given = operands.valueOr(effect, Key::ForStream);
          values.traits(given).isParameter && given != operands.valueOr(effect, Key::Stream))
        streams.link(streams.legacy(), streams.timeline(operands.valueOr(effect, Key::Stream)));
    };
    notify(context, &Listener::beforeEffect, state, call, effect);
    if (effect.kind == Wait || effect.kind == HostWait)
      arrays.watchOrder(state, carryOut);
    else
      carryOut();
    if (effect.kind == Create) {
      const Value made = Operands(context, state, call).value(*effect.find(Key::Out));
      objects[made].sort = Sort::Handle;
      if (effect.word(Key::As) == "stream")
        objects.addClass(made, StreamClass);
    }
    // With one library in use, a method of an unknown object finds its current stream in any case.
    const models::Expression *target = effect.find(Key::Target);
    if (target && target->kind == models::Expression::Kind::State &&
        llvm::is_contained(CurrentStreams, target->name) && !runtime.definitions.mixesLibraries)
      for (const llvm::StringRef other : CurrentStreams)
        runtime.store(state, values.named(Kind::Hidden, other),
                      runtime.load(state, values.named(Kind::Hidden, target->name)));
  }

  Runtime &runtime;
  Machine &context;
  Values &values;
  Objects &objects;
  Arrays &arrays;
  const models::FunctionModel &model;
  const std::vector<models::PythonParameter> &signature;
  llvm::StringRef name;
  const Arguments &arguments;
  llvm::SmallVector<std::optional<Argument>, 6> given;
  llvm::SmallVector<Argument, 4> rest; ///< What no parameter takes.
  ir::CallSite details;
  Call call;
};

std::optional<States> Runtime::callModel(State &state, llvm::StringRef name, const Argument *object,
                                         const Arguments &arguments, bool isExact) {
  const models::FunctionModel *model = definitions.findModel(name, isExact);
  if (!model)
    return std::nullopt;
  const bool takesObject =
      object && !model->signature->empty() && model->signature->front().name == "self";
  const Arguments all = takesObject ? arguments.after(*object) : arguments;
  ModelCall call(*this, *model, *objects.asName(objects.name(name)), all);
  if (!call.bind())
    return std::nullopt;
  if ((model->has(Effect::Kind::Collective) || model->has(Effect::Kind::Delegate)) &&
      llvm::any_of(arguments.list, [&](const Argument &each) {
        return each.keyword == "group" && isNamed(each.text, "host-group");
      }))
    return callUnseen(std::move(state), name, arguments);
  context.steps += 2;
  return call.run(std::move(state));
}

/// A value of unknown class has the methods that only streams, events or arrays have.
std::optional<States> Runtime::callModelledMethod(State &state, const Argument &object,
                                                  llvm::StringRef name,
                                                  const Arguments &arguments) {
  auto classes = objects.of(object.value).classes;
  const bool isArray = objects.isArray(object.value);
  const bool isOfUnknownClass = classes.empty() && objects.mayBeArray(object.value);
  if (isOfUnknownClass)
    classes.push_back(definitions.arrayClass);
  if (objects.sortOf(object.value) == Sort::Unknown || isOfUnknownClass)
    classes.insert(
        isArray ? classes.end() : classes.begin() + (isOfUnknownClass ? 0 : classes.size()), "?");
  for (const bool isExact : {true, false})
    for (const llvm::StringRef each : classes)
      // Any other method of an array is an operator, but not any other attribute.
      if (isExact || (!name.ends_with("__") &&
                      (each == "?" || ((isArray || !objects.mayBeArray(object.value)) &&
                                       !context.program.isNamedLikeWait(name)))))
        if (std::optional<States> results =
                callModel(state, (each + "." + name).str(), &object, arguments, isExact))
          return results;
  return std::nullopt;
}

/// What unseen code gave, or what that leads to, may be any stream or event that it was given.
Value Runtime::asHandle(Value value) {
  value = objects.rootOf(value);
  for (std::optional<Value> source = value; source; source = objects.ownerOf(*source))
    if (objects.of(*source).isOpaque)
      return values.blurred();
  const Sort sort = objects.sortOf(value);
  if (sort != Sort::Unknown && sort != Sort::Handle)
    return values.blurred();
  return objects.asName(value) ? values.blurred() : objects.of(value).asHandle.value_or(value);
}

Value Runtime::asStream(const Argument &given, State &state, bool mayBlock) {
  if (values.asConstant(given.value))
    return Streams(context, state).timeline(given.value);
  if (objects.sortOf(given.value) == Sort::Unknown &&
      state.constraints.truth(values, objects.plain(given.value)) == false)
    return Streams(context, state).legacy();
  const Value stream = asHandle(given.value);
  if (stream == objects.rootOf(given.value) &&
      (stream == given.value || values.kind(stream) != Kind::Object) && !given.text.contains('('))
    objects.noteName(stream, given.text);
  if (values.kind(stream) == Kind::Object || values.kind(stream) == Kind::Hidden)
    return stream;
  if (objects.sortOf(given.value) == Sort::Unknown)
    objects.addClass(given.value, StreamClass);
  objects.noteName(stream, given.text);
  if (isNamed(values.traits(stream).name, "main-stream"))
    return Streams(context, state).legacy();
  objects.addClass(stream, StreamClass);
  if (Blocking &blocking = editStreamTraits(context, stream).blocking; blocking == Blocking::Either)
    blocking = mayBlock && !definitions.isUsualArray(definitions.arrayClass) ? Blocking::Unclear
                                                                             : Blocking::No;
  return stream;
}

} // namespace streamtidy::engine::python
