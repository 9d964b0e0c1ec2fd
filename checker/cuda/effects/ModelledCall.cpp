// A modelled call succeeds, and returns a status that a later test may turn into a failure.

#include "cuda/effects/ModelledCall.h"

#include "analysis/StreamCalls.h"
#include "cuda/Listener.h"
#include "symex/Interpreter.h"
#include "symex/Paths.h"
#include "symex/UnseenCall.h"

#include <llvm/ADT/StringSwitch.h>

namespace streamtidy::engine {
namespace {

using models::Effect;
using models::Expression;
using models::Key;
using EffectKind = Effect::Kind;

constexpr size_t MostStatesPerCall = 16;

bool mentions(const Expression &expression, const Operands &operands, size_t argument) {
  return operands.argumentIndex(expression) == argument ||
         llvm::any_of(expression.operands,
                      [&](const Expression &inner) { return mentions(inner, operands, argument); });
}

bool assignsResult(const models::FunctionModel &model) {
  return llvm::any_of(model.effects, [](const Effect &effect) {
    return llvm::any_of(effect.operands, [](const Effect::Operand &operand) {
      return models::isPlace(operand.key) && operand.expression.kind == Expression::Kind::Result;
    });
  });
}

StatusKind statusKindOf(const models::FunctionModel &model) {
  if (model.has(EffectKind::Query))
    return StatusKind::Query;
  if (model.has(EffectKind::LastError))
    return StatusKind::LastError;
  const bool releases = model.has(EffectKind::Release) || model.has(EffectKind::Free) ||
                        model.has(EffectKind::FreeHost) || model.has(EffectKind::Unpin);
  return releases ? StatusKind::Release : StatusKind::Plain;
}

/// An enum is an error code; so is a number or a flag from a call that acquires or queries.
Value initialResult(Context &context, State &state, const Call &call,
                    const models::FunctionModel &model, Value status) {
  const ir::Type &type = context.program.type(call.resultType);
  const bool canFail = model.has(EffectKind::Create) || model.has(EffectKind::Allocate) ||
                       model.has(EffectKind::Pin) || model.has(EffectKind::Query) ||
                       model.has(EffectKind::BeginCapture);
  if (assignsResult(model) || type.kind == ir::Type::Kind::Void)
    return {};
  if (context.program.isStatus(call.resultType) ||
      (canFail && (type.kind == ir::Type::Kind::Integer || type.kind == ir::Type::Kind::Enum)))
    return status;
  if (canFail && type.kind == ir::Type::Kind::Bool)
    return context.values.isZero(status);
  const Value result = context.repeats.unknown(questionOf(context, state, call));
  applyType(context, result, call.resultType);
  context.values.editTraits(result).origin = call.site;
  return result;
}

/// Whatever the model does not mention may still be an out parameter.
void havocOutParameters(Context &context, const Call &call, const models::FunctionModel &model,
                        State &state) {
  if (model.has(EffectKind::Launch) || model.has(EffectKind::TensorOperation) ||
      model.has(EffectKind::Pure))
    return;
  const Operands operands(context, state, call);
  Storage storage(context, state);
  for (size_t index = call.hasThis(); index < call.arguments.size(); ++index) {
    const ir::TypeId type = call.argumentType(index);
    const ir::Type &pointee = context.program.pointee(type);
    if (context.program.type(type).kind != ir::Type::Kind::Pointer || pointee.isConst ||
        context.program.isHandle(type) || pointee.kind == ir::Type::Kind::Function)
      continue;
    // The pointers that enqueued work writes through are not written yet.
    if (model.has(EffectKind::Enqueue) &&
        (!context.program.type(type).isReference || pointee.isAggregate()))
      continue;
    const bool isMentioned = llvm::any_of(model.effects, [&](const Effect &effect) {
      return llvm::any_of(effect.operands, [&](const Effect::Operand &operand) {
        return mentions(operand.expression, operands, index);
      });
    });
    const Value pointer = settle(context, state, call.arguments[index]);
    if (isMentioned || (pointee.size == 0 && context.values.kind(pointer) != Kind::Object))
      continue;
    const bool isLocal = context.values.traits(pointer).space == Space::Stack;
    const int64_t bytes = isLocal || pointee.size == 0 ? storage.reachOf(pointer, type)
                                                       : static_cast<int64_t>(pointee.size);
    storage.havoc(pointer, bytes, pointee.size ? Storage::Keep::Nothing : Storage::Keep::Handles,
                  call.site, questionOf(context, state, call, index));
  }
}

/// A stream that was created in view, and that unseen code never got, is in no unseen capture.
/// Nor, beside a capture in view, is one whose work was taken to run.
Value captureStatus(Values &values, const State &state, Captures &captures, Value stream) {
  if (captures.isCapturing(stream))
    return values.constant(1);
  const bool isBusy =
      captures.isActive() && llvm::any_of(state.of<Order>().pending, [&](const Access &access) {
        return access.use->stream == stream && !access.use->capture;
      });
  if (isBusy || (values.kind(stream) == Kind::Object && !values.traits(stream).hasEscaped))
    return {};
  return values.named(Kind::Apply, "capturing", {stream});
}

bool needsDecision(Key key) {
  constexpr Key Decisive[] = {Key::When,      Key::Handle, Key::Pointer,   Key::Stream,
                              Key::ForStream, Key::Event,  Key::Signal,    Key::NonBlocking,
                              Key::To,        Key::From,   Key::Direction, Key::Function,
                              Key::Graph,     Key::Mode,   Key::Pinned};
  return llvm::is_contained(Decisive, key);
}

/// Splits the states until they agree on which streams, events and buffers the effect is about.
void decideOperands(Context &context, const Call &call, const Effect &effect, States &states) {
  for (const Effect::Operand &operand : effect.operands) {
    if (!needsDecision(operand.key))
      continue;
    for (size_t index = states.size(); index-- > 0 && states.size() < MostStatesPerCall;) {
      const Value value = Operands(context, states[index], call).value(operand.expression);
      if (context.values[value].choiceCount == 0)
        continue;
      State state = std::move(states[index]);
      states.erase(states.begin() + index);
      decide(context, std::move(state), value, states);
    }
  }
}

bool isDeletedWait(const Context &context, Site site) {
  return site.isValid() && (context.program.isDeletedWait(*site.instruction) ||
                            isDeletedWait(context, context.invocations[site.frame].call));
}

} // namespace

States applyModel(Interpreter &interpreter, const Call &call, const models::FunctionModel &model,
                  State state) {
  Context &context = interpreter.context;
  const Value status =
      context.values.fresh(Kind::Status, 0, static_cast<int64_t>(statusKindOf(model)));
  context.values.editTraits(status).bounds.low = 0;
  context.values.editTraits(status).origin = call.site;
  notify(context, &Listener::beforeModel, state, call, model);
  state.returned = initialResult(context, state, call, model, status);
  havocOutParameters(context, call, model, state);
  if (call.destination)
    Storage(context, state)
        .havoc(*call.destination, std::max<int64_t>(1, context.program.type(call.resultType).size),
               Storage::Keep::Nothing, call.site);

  States states;
  states.push_back(std::move(state));
  // A merged pointer hides the record behind it from the operands that read through it.
  for (auto [index, argument] : llvm::enumerate(call.arguments))
    if (context.values[argument].choiceCount > 0 && states.size() == 1 && !model.effects.empty() &&
        context.program.type(call.argumentType(index)).kind == ir::Type::Kind::Pointer)
      decide(context, states.pop_back_val(), argument, states);

  for (const Effect &effect : model.effects) {
    if (isWait(effect) && isDeletedWait(context, call.site))
      continue;
    decideOperands(context, call, effect, states);
    States skipping;
    for (State &current : states) {
      const Value condition =
          Operands(context, current, call).valueOr(effect, Key::When, context.values.constant(1));
      const std::optional<bool> isTrue = current.constraints.truth(context.values, condition);
      if (!isTrue) {
        if (State other = current; other.constraints.assume(context.values, condition, false))
          skipping.push_back(std::move(other));
      }
      if (isTrue == false || !current.constraints.assume(context.values, condition, true))
        continue;
      notify(context, &Listener::beforeEffect, current, call, effect);
      ModelledCall(interpreter, call, effect, status, current).apply();
      notify(context, &Listener::afterEffect, current, call, effect);
    }
    states.append(std::make_move_iterator(skipping.begin()),
                  std::make_move_iterator(skipping.end()));
  }
  return states;
}

ModelledCall::ModelledCall(Interpreter &interpreter, const Call &call, const Effect &effect,
                           Value status, State &state)
    : interpreter(interpreter), context(Machine::of(interpreter.context)), values(context.values),
      call(call), effect(effect), status(status), state(state), operands(context, state, call),
      storage(context, state), streams(context, state), captures(context, state) {}

Operation ModelledCall::operation(Key key) {
  const Value handle = value(key);
  // A library that keeps a stream was not built with its caller's default-stream option.
  if (handle == Value{} && has(key) && effect.find(key)->kind == Expression::Kind::State)
    return {call.site, streams.legacy(), ""};
  return {call.site, streams.timeline(handle, models::isPerThreadVariant(call.name)), text(key)};
}

Touch ModelledCall::touch(Key key, Mode mode, Value bytes) {
  return {Footprint::at(values, value(key), bytes), mode, text(key)};
}

bool ModelledCall::accessFromHost(Value address, Value bytes, Mode mode) {
  return accessMemory(context, state, {call.site, address, bytes, mode == Mode::Write});
}

void ModelledCall::apply() {
  // In a kernel or a host function, only what it does to memory matters.
  if (context.detachedSince)
    return applyHostEffect();
  switch (effect.kind) {
  case EffectKind::Create:
    return create();
  case EffectKind::Release:
    return context.resources.release(state, value(Key::Handle), call.name);
  case EffectKind::Free:
    return free();
  case EffectKind::Pin:
  case EffectKind::Unpin:
    return pin(effect.kind == EffectKind::Pin);
  case EffectKind::SetDevice:
    return storage.store(storage.hidden("device"),
                         has(Key::Device) ? value(Key::Device) : values.fresh());
  case EffectKind::Enqueue:
    return enqueue();
  case EffectKind::Attach:
    return attach();
  case EffectKind::TensorOperation:
    return operateOnTensors();
  case EffectKind::Retain:
    return retain();
  case EffectKind::Drop:
    return drop();
  case EffectKind::Copy:
    return copy();
  case EffectKind::CopyBatch:
    return copyBatch();
  case EffectKind::Fill:
    return fill();
  case EffectKind::Launch:
    return launch();
  case EffectKind::HostFunction:
    return enqueueHostFunction(interpreter, state, operation(), value(Key::Function),
                               value(Key::Data), text(Key::Data));
  case EffectKind::GraphLaunch:
    return launchGraph();
  case EffectKind::GroupStart:
    ++state.of<Order>().groupDepth;
    return;
  case EffectKind::GroupEnd:
    return streams.endGroup();
  case EffectKind::Record:
    return record();
  case EffectKind::Wait:
    return wait();
  case EffectKind::HostWait:
  case EffectKind::Query:
    return hostWait();
  case EffectKind::ReadFlags:
    return operands.assign(*effect.find(Key::Out), streams.readFlags(*operation().stream));
  case EffectKind::UseOnStream:
    return storage.store(
        storage.hidden("used on", {values.base(value(Key::Pointer)), *operation().stream}),
        values.constant(1));
  case EffectKind::BeginCapture:
    captures.begin(operation(), value(Key::Mode), status);
    return;
  case EffectKind::EndCapture:
    return endCapture();
  case EffectKind::BeginNode:
    return beginNode();
  case EffectKind::EndNode:
    return endNode();
  case EffectKind::ChangeGraph:
    return changeGraph();
  case EffectKind::CaptureStatus:
    return operands.assign(*effect.find(Key::Out),
                           captureStatus(values, state, captures, *operation().stream));
  case EffectKind::ExchangeCaptureMode:
    return operands.assign(*effect.find(Key::Target),
                           captures.exchangeThreadMode(value(Key::Target)));
  case EffectKind::ElapsedTime:
  case EffectKind::UnsafeInCapture:
    return rejectInCapture();
  default:
    return applyHostEffect();
  }
}

void ModelledCall::applyHostEffect() {
  switch (effect.kind) {
  case EffectKind::Set:
    return operands.assign(*effect.find(Key::Target), value(Key::Value));
  case EffectKind::Pure:
    return makePureResult();
  case EffectKind::Keep: {
    Reach reach(context, state);
    reach.add(value(Key::Value));
    context.resources.handOn(state, reach);
    return;
  }
  case EffectKind::Unseen:
    return applyUnseenCall(context, call, state);
  case EffectKind::Allocate:
    return allocate();
  case EffectKind::FreeHost:
    return freeHost();
  case EffectKind::HostAccess:
    return accessHostMemory();
  case EffectKind::HostCopy:
    accessFromHost(value(Key::From), value(Key::Bytes), Mode::Read);
    if (accessFromHost(value(Key::To), value(Key::Bytes), Mode::Write))
      storage.copy(value(Key::To), value(Key::From), value(Key::Bytes));
    return;
  case EffectKind::HostFill:
    if (!accessFromHost(value(Key::To), value(Key::Bytes), Mode::Write))
      return;
    if (value(Key::Value) == Value{})
      return storage.zero(value(Key::To), value(Key::Bytes));
    return noteWrittenOutOfView(context, state, touch(Key::To, Mode::Write, value(Key::Bytes)),
                                call.site);
  case EffectKind::ThreadIndex:
    if (const auto index = values.asConstant(value(Key::Value));
        context.detachedSince && index && *index >= 0 && *index < 12)
      state.returned = context.kernels.recording()->indices[*index];
    return;
  case EffectKind::Atomic:
    if (context.detachedSince)
      context.kernels.touch(state, call.site, value(Key::Pointer), value(Key::Bytes), Mode::Atomic);
    else
      accessFromHost(value(Key::Pointer), value(Key::Bytes), Mode::Write);
    state.returned = values.blurred();
    context.kernels.poll(state, value(Key::Pointer), state.returned);
    return;
  default:
    return;
  }
}

void ModelledCall::accessHostMemory() {
  for (const Effect::Operand &operand : effect.operands) {
    if (operand.key != Key::Reads && operand.key != Key::Writes)
      continue;
    const bool isSpan = operand.expression.kind == Expression::Kind::Span;
    const Value address = operands.value(operand.expression);
    const Value bytes =
        isSpan ? operands.value(operand.expression.operands[1]) : values.constant(1);
    const Mode mode = operand.key == Key::Reads ? Mode::Read : Mode::Write;
    if (accessFromHost(address, bytes, mode) && mode == Mode::Write)
      noteWrittenOutOfView(context, state,
                           {Footprint::at(values, address, isSpan ? bytes : values.fresh()), mode},
                           call.site);
  }
  for (size_t index = call.hasThis(); index < call.arguments.size(); ++index)
    if (const std::optional<Mode> mode = parameterMode(index))
      accessFromHost(operands.argument(index), parameterExtent(index), *mode);
  if (context.detachedSince && context.program.type(call.resultType).kind != ir::Type::Kind::Void)
    state.returned = values.blurred();
}

void ModelledCall::makePureResult() {
  auto given = llvm::map_to_vector(llvm::seq(call.arguments.size()),
                                   [&](size_t index) { return operands.argument(index); });
  for (const Value argument : call.arguments)
    if (const Value shape = storage.hidden("shape", {argument}); state.memory.find(shape))
      given.push_back(settle(context, state, storage.load(shape)));
  if (call.hasThis() &&
      context.program.isPointerWrapper(context.program.type(call.argumentType(0)).element))
    given[0] = settle(context, state, storage.load(given[0]));
  const Value result = values.named(Kind::Apply, call.callee ? call.callee->symbol : "", given);
  if (!values.traits(result).isTyped) {
    applyType(context, result, call.resultType);
    values.editTraits(result).name = (unqualified(call.name) + "()").str();
  }
  if (call.destination)
    storage.copy(*call.destination, result,
                 values.constant(context.program.type(call.resultType).size));
  else
    state.returned = result;
}

Value ModelledCall::makeHandle(Space space) {
  std::string name = text(Key::Out).str();
  // What an owner makes goes by the owner's name, and what is returned by the call's.
  if (name.empty() && call.hasThis() && !call.destination && !has(Key::Pool))
    name = context.fields.nameOf(call.arguments[0]);
  else if (name.empty() && call.destination)
    name = (unqualified(call.name) + "()").str();
  const Value handle = values.object(space, std::move(name));
  values.editTraits(handle).origin = call.site;
  return handle;
}

void ModelledCall::hold(Value handle, Value releaseKey, llvm::StringRef noun) {
  // A wrapper that returns a record reports its failure in a way that no model describes.
  const bool hasOpaqueStatus =
      call.destination && has(Key::Out) && effect.find(Key::Out)->kind != Expression::Kind::Result;
  if (has(Key::Release) && !context.detachedSince && !hasOpaqueStatus)
    context.resources.acquire(state, {handle, releaseKey, status, call.site, noun,
                                      effect.word(Key::Release),
                                      has(Key::Out) ? text(Key::Out) : text(Key::Pointer)});
}

void ModelledCall::create() {
  const Value handle = makeHandle(Space::Unknown);
  if (effect.word(Key::As) == "stream") {
    const std::optional<bool> isNonBlocking =
        state.constraints.truth(values, value(Key::NonBlocking));
    const Value device = streams.currentDevice();
    StreamTraits &traits = editStreamTraits(context, handle);
    traits.blocking = !isNonBlocking   ? Blocking::Unclear
                      : *isNonBlocking ? Blocking::No
                                       : Blocking::Yes;
    traits.device = device;
  }
  hold(handle, value(Key::Handle, handle), effect.word(Key::As));
  operands.assign(*effect.find(Key::Out), handle);
}

/// A pool's free blocks are a stack. It hands the last one out again, whatever still uses it.
bool ModelledCall::takeFromPool() {
  const Value top = storage.hidden("spare", {value(Key::Pool)});
  const Value block = state.memory.find(top) ? settle(context, state, storage.load(top)) : Value{};
  if (values.kind(block) != Kind::Object)
    return false;
  storage.store(top, storage.load(storage.hidden("next spare", {block})));
  operands.assign(*effect.find(Key::Out), block);
  return true;
}

void ModelledCall::returnToPool(Value block) {
  const Value top = storage.hidden("spare", {value(Key::Pool)});
  storage.store(storage.hidden("next spare", {block}),
                state.memory.find(top) ? storage.load(top) : Value{});
  storage.store(top, block);
}

void ModelledCall::allocate() {
  if (has(Key::Pool) && takeFromPool())
    return;
  const auto [space, noun] =
      llvm::StringSwitch<std::pair<Space, llvm::StringRef>>(
          operands.holds(effect, Key::Pinned) ? "pinned" : effect.word(Key::Memory))
          .Case("device", {Space::Device, "device memory"})
          .Case("pool", {Space::Pool, "pool memory"})
          .Case("pinned", {Space::Pinned, "pinned memory"})
          .Case("managed", {Space::Managed, "managed memory"})
          .Default({Space::Heap, "memory"});
  const Value buffer = makeHandle(space);
  if (has(Key::Bytes))
    values.editTraits(buffer).size = value(Key::Bytes);
  if (effect.find(Key::Out)->kind == Expression::Kind::Result && !call.destination) {
    values.editTraits(buffer).status = status;
    // Its fact is needed for as long as the pointer may be tested.
    values.editTraits(status).home = buffer;
  }
  hold(buffer, buffer, noun);
  operands.assign(*effect.find(Key::Out), buffer);
  if (!has(Key::Stream) || context.detachedSince ||
      (operands.holds(effect, Key::Cached) && captures.isActive()))
    return;
  const Operation allocation = operation();
  if (captures.holding(*allocation.stream))
    context.captures.graphMemory.insert(buffer.id);
  else
    rejectAllocatorCall(*allocation.stream);
  streams.enqueue(allocation, Touch{Footprint::whole(buffer), Mode::Allocate, text(Key::Out)});
}

/// For an allocation or a free on a stream that is not being captured.
void ModelledCall::rejectAllocatorCall(Value stream) {
  if (!values.is(stream, Vague) && !captures.rejectOnStream(call.site, stream))
    captures.rejectUnsafe(call.site);
}

void ModelledCall::free() {
  const Value pointer = value(Key::Pointer);
  if (state.constraints.truth(values, pointer) == false)
    return;
  context.resources.release(state, pointer, call.name);
  const Value buffer = values.base(pointer);
  if (has(Key::Pool))
    return returnToPool(buffer);
  const Touch freeing{Footprint::whole(buffer), Mode::Free, text(Key::Pointer)};
  if (has(Key::Stream)) {
    const Operation ordered = operation();
    // A caching allocator makes no call that a capture could see.
    if (operands.holds(effect, Key::Cached) && captures.isActive())
      return;
    if (captures.holding(*ordered.stream))
      captures.rejectForeignFree(call.site, *ordered.stream, buffer);
    else
      rejectAllocatorCall(*ordered.stream);
    streams.enqueue(ordered, freeing);
    return streams.noteFreed(ordered, freeing);
  }
  if (values.traits(buffer).space == Space::Pool)
    streams.accessFromHost(call.site, freeing);
  else
    streams.hostWaitForDevice(true);
  if (values.kind(buffer) == Kind::Object)
    streams.noteFreed({call.site}, freeing);
}

void ModelledCall::freeHost() {
  const Value pointer = value(Key::Pointer);
  if (state.constraints.truth(values, pointer) == false)
    return;
  if (context.detachedSince && pointer < context.kernels.recording()->since) {
    context.kernels.recording()->signalsHost = true;
    return;
  }
  // The driver does wait here, but does not promise to.
  if (operands.holds(effect, Key::Blocking) && !context.isStrict)
    streams.hostWaitForDevice(true);
  context.resources.release(state, pointer, call.name);
  endLifetime(context, state, call.site, pointer, text(Key::Pointer));
}

void ModelledCall::pin(bool isPinned) {
  const Value pointer = value(Key::Pointer);
  if (isPinned) {
    hold(values.object(Space::Unknown), pointer, "memory registration");
    context.fields.noteSpace(pointer, Space::Pinned);
  } else {
    context.resources.release(state, pointer, call.name);
    if (context.isStrict)
      streams.accessFromHost(
          call.site, {Footprint::whole(values.base(pointer)), Mode::Free, text(Key::Pointer)});
    else
      streams.hostWaitForDevice(true);
  }
  storage.store(storage.hidden("pinned", {values.base(pointer)}), values.constant(isPinned));
}

bool ModelledCall::mayBeExternal() {
  return state.constraints.truth(values, value(Key::External)) != false;
}

void ModelledCall::record() {
  const Operation recording = operation();
  const Value event = value(Key::Event);
  captures.noteRecord(recording, event, mayBeExternal());
  streams.record(recording, event);
}

void ModelledCall::wait() {
  const Operation waiting = operation();
  if (has(Key::Signal)) {
    // A signal that was not sent yet may be sent by any work, even later work.
    if (context.order.lastRecords.contains(value(Key::Signal)))
      streams.wait(waiting, value(Key::Signal));
    else if (!llvm::is_contained(state.of<Order>().blindStreams, *waiting.stream))
      state.of<Order>().blindStreams.push_back(*waiting.stream);
    return;
  }
  // Another process records a shared event, perhaps after waiting for any of our work.
  const bool isShared =
      has(Key::Event) && storage.isFlagSet(storage.hidden("shared", {value(Key::Event)}));
  if (isShared || (!has(Key::Event) && !has(Key::ForStream)))
    return streams.waitForEverything(*waiting.stream);
  const Value event = has(Key::Event) ? value(Key::Event) : values.object(Space::Unknown);
  if (has(Key::ForStream)) {
    captures.noteRecord(operation(Key::ForStream), event, false);
    streams.record(operation(Key::ForStream), event);
  }
  captures.noteWait(waiting, event, mayBeExternal());
  streams.wait(waiting, event);
}

/// Also reports the wait if a capture forbids it. Absent for the whole device.
std::optional<Value> ModelledCall::awaitedTimeline() {
  if (!has(Key::Stream) && !has(Key::Event)) {
    if (!has(Key::Always))
      captures.rejectWholeDevice(call.site);
    return std::nullopt;
  }
  const Value timeline = has(Key::Stream) ? *operation().stream : value(Key::Event);
  if (!has(Key::Always) && !(has(Key::Stream) ? captures.rejectOnStream(call.site, timeline)
                                              : captures.rejectOnEvent(call.site, timeline)))
    captures.rejectUnsafe(call.site);
  return timeline;
}

void ModelledCall::hostWait() {
  const std::optional<Value> timeline = awaitedTimeline();
  if (effect.kind == EffectKind::Query) {
    if (timeline && streams.isLegacy(*timeline))
      streams.joinImplicitly(*timeline);
    streams.link(timeline.value_or(values.blurred()), status);
  } else if (timeline) {
    streams.hostWait(call.site, *timeline);
  } else {
    streams.hostWaitForDevice(operands.holds(effect, Key::Always));
  }
}

void ModelledCall::rejectInCapture() {
  if (!captures.isActive() && !has(Key::Event))
    return;
  if (has(Key::Stream))
    captures.rejectOnStream(call.site, *operation().stream);
  else if (has(Key::Event))
    captures.rejectOnEvent(call.site, value(Key::Event));
  else if (operands.holds(effect, Key::Always))
    captures.rejectWholeDevice(call.site);
  else
    captures.rejectUnsafe(call.site);
}

} // namespace streamtidy::engine
