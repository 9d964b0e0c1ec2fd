// A stream that may be the caller's under another name counts as the caller's.

#include "cuda/contract/Contract.h"

#include "analysis/Interface.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

using EffectKind = models::Effect::Kind;
using models::Key;

constexpr int64_t LastSpecialHandle = 2;

struct Waited {
  bool onSomePath = false;
};

bool mayBlock(Blocking blocking) {
  return blocking != Blocking::Either && blocking != Blocking::No;
}

} // namespace

Contract::Contract(Context &context) : Listener(context) { Machine::of(context).contract = this; }

Value Contract::streamArgument(State &state, const Call &call, size_t index) {
  return Operands(context, state, call).argument(index);
}

/// A context that makes a blocking stream for itself orders it with the default stream.
bool Contract::mayChooseStream(ir::TypeId holder, bool isThis) {
  const Program &program = context.program;
  const Interface &interface = program.interface();
  return llvm::all_of(interface.streamFields(holder), [&](ir::FieldId field) {
    if (const auto stored = Machine::of(context).streamTraits.inField({field}))
      return !mayBlock(stored->blocking) && !(isThis && stored->isOwn);
    // A struct that the function only reads is a list of arguments.
    const bool isFilledByCaller =
        program.module.fields[field].isPublic &&
        (program.type(holder).isAggregate() || program.pointee(holder).isConst);
    return isFilledByCaller || interface.takesStream(holder);
  });
}

void Contract::open(State &state, const Call &call, FrameId frame) {
  const Program &program = context.program;
  const Interface &interface = program.interface();
  const ir::Function &function = *call.callee;
  llvm::SmallVector<Value, 2> holders;
  llvm::SmallVector<size_t, 2> streamParameters;
  bool usesCurrentStream = interface.usesCurrentStream(call.calleeId);
  for (auto [index, parameter] : llvm::enumerate(function.parameters)) {
    const Value argument = call.arguments[index];
    const bool isThis = function.hasThis && index == 0;
    const StreamSource source = interface.sourceOf(function, index);
    const bool holds = source == StreamSource::Holder &&
                       mayChooseStream(interface.holderIn(function, index), isThis);
    if (holds) {
      holders.push_back(argument);
      name = isThis ? "the stream of its object" : "the stream of '" + parameter.name + "'";
    }
    if (isThis) {
      self = argument;
      isStreamInObject = holds;
      isStreamExposed = interface.exposesStream(parameter.type);
      continue;
    }
    arguments.push_back(argument);
    usesCurrentStream |= source == StreamSource::Tensor;
    if (source == StreamSource::Stream)
      streamParameters.push_back(index);
    else if (values.traits(argument).isPointer)
      memoryRoots.push_back(argument);
  }
  if (!streamParameters.empty()) {
    const ir::Parameter &first = function.parameters[streamParameters.front()];
    name = first.name.empty() ? "the stream that it is given" : "stream '" + first.name + "'";
  } else if (usesCurrentStream && holders.empty()) {
    name = "the current stream";
  }
  if (name.empty() && memoryRoots.empty())
    return;

  Streams streams(context, state);
  const Value anyStream = values.object(Space::Unknown);
  editStreamTraits(context, anyStream).isStream = true;
  earlierWork = &streams.mark({{frame, &function.blocks.front().instructions.front()}, anyStream});
  // Whoever is given a context can wait for its stream.
  for (const Value holder : holders)
    standForCaller(state, holder);
  for (const size_t index : streamParameters)
    streams.timeline(streamArgument(state, call, index));
}

void Contract::enter(State &state, const Call &call, FrameId frame) {
  if (frame == 0)
    return open(state, call, frame);
  // As in `void sort(Table &, stream_view stream = default_stream())`.
  for (size_t index = 0; earlierWork && call.details && index < call.details->arguments.size();
       ++index)
    if (call.details->arguments[index].isDefault &&
        context.program.interface().isStreamOrWrapper(call.argumentType(index)))
      if (const Value stream = streamArgument(state, call, index);
          values.kind(stream) != Kind::Constant && !values.is(stream, Vague) &&
          roleOf(stream) == Role::Unknown)
        defaults.push_back(stream);
}

bool Contract::isRootedIn(Value value, llvm::ArrayRef<Value> roots, unsigned depth) const {
  constexpr unsigned LongestPath = 8;
  const Value base = values.base(value);
  if (llvm::is_contained(roots, base))
    return true;
  const Node &node = values[base];
  const bool isDerived =
      node.kind == Kind::Initial || node.kind == Kind::Apply || node.kind == Kind::Hidden;
  return isDerived && depth < LongestPath &&
         llvm::any_of(
             node.terms, [&](Term term) { return isRootedIn(term.value, roots, depth + 1); });
}

bool Contract::isFromArguments(Value value) const {
  // A context may make its stream on first use.
  const std::optional<Value> home =
      values.kind(value) == Kind::Object ? values.traits(value).home : std::nullopt;
  return isRootedIn(home.value_or(value), arguments);
}

bool Contract::isOnMemoryOf(const Touch &touch, llvm::ArrayRef<Value> roots) const {
  return touch.mode != Mode::None && touch.mode != Mode::Allocate && !touch.isOnHost &&
         !values.is(touch.footprint.buffer, Blurred) && isRootedIn(touch.footprint.buffer, roots);
}

bool Contract::isOnCallersMemory(const Touch &touch) const {
  return isOnMemoryOf(touch, memoryRoots);
}

bool Contract::isOnObjectsMemory(const Touch &touch) const {
  return self && context.functionAt(0).kind != ir::Function::Kind::Constructor &&
         isOnMemoryOf(touch, *self);
}

Contract::Role Contract::roleOf(Value stream) const {
  if (values.kind(stream) == Kind::Hidden || llvm::is_contained(defaults, stream))
    return Role::Default;
  if (values.is(stream, Vague))
    return Role::Unknown;
  const Value current = initialValue(values, values.named(Kind::Hidden, "stream"));
  if (stream == current || isFromArguments(stream))
    return Role::Callers;
  const Value home = context.fields.homeOf(stream).value_or(Value{});
  const bool isMember = self && isRootedIn(home, *self);
  if (isMember && isStreamInObject)
    return Role::Callers;
  // A global's stream may be handed out by any other function.
  const bool isHidden =
      isMember ? !isStreamExposed
               : values.kind(stream) == Kind::Object &&
                     (home == Value{} || values.traits(values.base(home)).space == Space::Stack);
  return streamTraits(context, stream).isOwn && isHidden ? Role::Own : Role::Unknown;
}

void Contract::standForCaller(State &state, Value timeline) {
  for (Access &access : state.of<Order>().pending)
    if (access.use == earlierWork)
      access.addFollower(timeline);
}

void Contract::onStream(State &state, Value stream) {
  const Role role = roleOf(stream);
  if (role == Role::Callers && !llvm::is_contained(callersStreams, stream))
    callersStreams.push_back(stream);
  if (role == Role::Callers && foundName.empty() && !context.hasHiddenCallers)
    if (const std::string text = context.fields.nameOf(stream); !text.empty())
      foundName = "stream '" + text + "'";
  if (earlierWork && (role == Role::Callers || role == Role::Unknown))
    standForCaller(state, stream);
}

void Contract::beforeEffect(State &state, const Call &call, const models::Effect &effect) {
  if (!earlierWork || (effect.kind != EffectKind::Wait && effect.kind != EffectKind::HostWait &&
                       effect.kind != EffectKind::Query))
    return;
  state.of<Waited>().onSomePath = true;
  Operands operands(context, state, call);
  std::optional<Value> awaited;
  if (effect.find(Key::ForStream)) {
    awaited = operands.valueOr(effect, Key::ForStream);
  } else if (effect.find(Key::Event)) {
    const Value event = operands.valueOr(effect, Key::Event);
    const auto &records = Machine::of(context).order.lastRecords;
    // An event that was recorded before the call may follow the caller's work.
    if (const auto record = records.find(event); record == records.end())
      standForCaller(state, event);
    else
      awaited = record->second.stream;
  }
  if (effect.kind == EffectKind::Wait && awaited && roleOf(*awaited) == Role::Callers)
    forks.push_back(operands.valueOr(effect, Key::Stream));
}

void Contract::merge(Join &, State &mine, const State &theirs) {
  if (theirs.of<Waited>().onSomePath)
    mine.of<Waited>().onSomePath = true;
}

bool Contract::withhold(State &state, const Unseen &unseen, const Reach &) {
  if (earlierWork && unseen.mayWait)
    state.of<Waited>().onSomePath = true;
  return false;
}

bool Contract::hasWaited(const State &state) const { return state.of<Waited>().onSomePath; }

bool Contract::holdsForCreatedStream(State &state, const Guard &guard) const {
  State path{.constraints = state.constraints, .openChoices = state.openChoices};
  return llvm::all_of(callersStreams,
                      [&](Value stream) {
                        const bool blocks = !context.program.module.perThreadDefaultStream &&
                                            mayBlock(Streams(context, state).blockingOf(stream));
                        return !blocks && path.constraints.assumeWithin(
                                              values, stream, {.low = LastSpecialHandle + 1});
                      }) &&
         witness(context, path, guard);
}

bool Contract::isUnfenced(State &state, Value stream, const Guard &guard) {
  const Streams streams(context, state);
  return llvm::any_of(state.of<Order>().pending, [&](const Access &access) {
    return access.use == earlierWork && !streams.isFollowedBy(access, stream) &&
           holdsForCreatedStream(state, bothGuards(access.guard, guard));
  });
}

bool Contract::isUnjoined(State &state, const Access &access) {
  const bool mayBeJoined = llvm::any_of(access.followers, [&](Value follower) {
    const Role role = roleOf(follower);
    return values.is(follower, Vague) || role == Role::Callers ||
           (role == Role::Unknown && streamTraits(context, follower).isStream &&
            !isForked(follower));
  });
  if (mayBeJoined || access.use->capture || access.use == earlierWork || state.hasFailed ||
      state.isUnwinding)
    return false;
  return holdsForCreatedStream(state, access.guard);
}

} // namespace streamtidy::engine
