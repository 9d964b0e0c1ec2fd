// Which timelines follow which uses: records, waits and the legacy stream's implicit joins.

#include "cuda/order/Streams.h"

#include "cuda/Listener.h"
#include "cuda/capture/Captures.h"
#include "cuda/order/Identity.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

constexpr int64_t LegacyHandle = 1;
constexpr int64_t PerThreadHandle = 2;

/// As in a class with the members `handle` and `stream`, where `stream = get_stream(handle)`.
bool isHeldBesideCopy(const Context &context, Value held, Value copy) {
  const Values &values = context.values;
  if (values.kind(held) != Kind::Initial || values.kind(copy) != Kind::Initial ||
      streamTraits(context, copy).isOwn)
    return false;
  const Node &holder = values[values.base(values[held].operand(0))];
  return holder.kind == Kind::Apply && holder.terms.size() == 1 &&
         values.base(holder.operand(0)) == values.base(values[copy].operand(0));
}

/// As in `void fit(const Handle &handle, cudaStream_t stream)`, whose callers pass the handle's.
bool isHeldBesideArgument(const Context &context, Value held, Value given) {
  const Values &values = context.values;
  if (values.kind(held) != Kind::Initial)
    return false;
  const Node &holder = values[values[held].operand(0)];
  const Value source = values.kind(given) == Kind::Initial ? values[given].operand(0) : given;
  return holder.kind == Kind::Apply && holder.terms.size() == 1 &&
         values.traits(source).isParameter;
}

} // namespace

Value Streams::currentDevice() {
  Storage storage(context, state);
  return settle(context, state, storage.load(storage.hidden("device")));
}

Value Streams::legacy() {
  const Value device = currentDevice();
  const Value stream =
      values.named(Kind::Hidden, "legacy", {values.is(device, Vague) ? Value{} : device});
  StreamTraits &traits = editStreamTraits(context, stream);
  traits.isStream = true;
  traits.blocking = Blocking::Legacy;
  if (!values.is(device, Vague))
    traits.device = device;
  return stream;
}

Value Streams::timeline(Value handle, bool isPerThread) {
  if (const std::optional<int64_t> special = state.constraints.exactly(values, handle)) {
    isPerThread |= context.program.module.perThreadDefaultStream;
    if (*special == LegacyHandle || (*special == 0 && !isPerThread))
      return legacy();
    if (*special != 0 && *special != PerThreadHandle)
      return values.blurred();
    handle = context.thread.id == Value{}
                 ? values.named(Kind::Hidden, "per-thread")
                 : values.named(Kind::Hidden, "per-thread", {context.thread.id});
    editStreamTraits(context, handle).blocking = Blocking::Yes;
  } else if (values[handle].choiceCount > 0) {
    handle = values.blurred();
  }
  // A wrapper's first word is read with no type, and must outlast `unseen(buffer)` as a handle
  // does.
  if (values.kind(handle) == Kind::Initial)
    values.editTraits(handle).isHandle = true;
  editStreamTraits(context, handle).isStream = true;
  notify(context, &Listener::onStream, state, handle);
  return handle;
}

bool Streams::areOtherDevices(Value a, Value b) const {
  const std::optional<bool> differ = state.constraints.truth(values, values.subtract(a, b));
  if (differ || (values.traits(a).isParameter && values.traits(b).isParameter))
    return differ.value_or(true);
  if (values.kind(a) != Kind::Initial || values.kind(b) != Kind::Initial)
    return false;
  const Value first = values[a].operand(0);
  const Value second = values[b].operand(0);
  return values.asConstant(values.subtract(first, second)) &&
         context.fields.keyOf(first) == context.fields.keyOf(second);
}

bool Streams::isOnOtherDevice(Value stream, std::optional<Value> device) const {
  const std::optional<Value> own = streamTraits(context, stream).device;
  return own && device && own != device && areOtherDevices(*own, *device);
}

bool Streams::isSame(Value a, Value b, const Constraints &constraints) const {
  if (a == b)
    return true;
  if (isLegacy(b))
    std::swap(a, b);
  if (isLegacy(a))
    return isLegacy(b) ? !isOnOtherDevice(a, streamTraits(context, b).device)
                       : constraints.range(values, b).high <= LegacyHandle;
  if (values.kind(a) == Kind::Object && values.kind(b) == Kind::Object)
    return false;
  if (constraints.exactly(values, values.subtract(a, b)) == 0 ||
      Machine::of(context).identity.areAliases(a, b) || isHeldBesideCopy(context, a, b) ||
      isHeldBesideCopy(context, b, a))
    return true;
  return values.kind(a) == Kind::Initial && values.kind(b) == Kind::Initial &&
         constraints.exactly(values, values.subtract(values[a].operand(0), values[b].operand(0))) ==
             0;
}

bool Streams::mayBeSame(Value a, Value b, unsigned depth) const {
  constexpr unsigned LongestPath = 4;
  if (values.is(a, Vague) || values.is(b, Vague) || isSame(a, b, state.constraints) ||
      isHeldBesideArgument(context, a, b) || isHeldBesideArgument(context, b, a) ||
      llvm::is_contained(values.traits(a).candidates, b) ||
      llvm::is_contained(values.traits(b).candidates, a))
    return true;
  if (values.kind(a) != values.kind(b) || depth > LongestPath)
    return false;
  // One unseen getter, given other arguments.
  if (values.kind(a) == Kind::Apply)
    return values[a].number == values[b].number &&
           llvm::equal(values[a].terms, values[b].terms, [&](Term x, Term y) {
             return values.isZero(values.subtract(x.value, y.value)) != Value{};
           });
  if (values.kind(a) != Kind::Initial)
    return false;
  const Value left = values[a].operand(0);
  const Value right = values[b].operand(0);
  const Value leftBase = values.base(left);
  const Value rightBase = values.base(right);
  if (leftBase == rightBase)
    return context.fields.mayBeSameElement(left, right);
  return values.subtract(left, leftBase) == values.subtract(right, rightBase) &&
         mayBeSame(leftBase, rightBase, depth + 1);
}

bool Streams::isFollowedBy(const Access &access, Value timeline) const {
  return llvm::binary_search(access.followers, timeline) ||
         llvm::any_of(access.followers,
                      [&](Value follower) { return mayBeSame(follower, timeline); });
}

bool Streams::isUntracked(Value stream) const {
  return values.is(stream, Vague) || llvm::is_contained(order.blindStreams, stream);
}

Blocking Streams::blockingOf(Value stream) const {
  const Blocking blocking = streamTraits(context, stream).blocking;
  return blocking == Blocking::Either && llvm::is_contained(order.inspectedStreams, stream)
             ? Blocking::Unclear
             : blocking;
}

void Streams::joinImplicitly(Value stream) {
  const auto joinsLegacy = [&](Value timeline) {
    const Blocking blocking = blockingOf(timeline);
    return streamTraits(context, timeline).isStream && blocking != Blocking::Either &&
           blocking != Blocking::No;
  };
  if (!joinsLegacy(stream))
    return;
  const bool waitsForAllBlocking = isLegacy(stream);
  for (Access &access : order.pending) {
    const bool isJoined =
        !access.use->capture && llvm::any_of(access.followers, [&](Value follower) {
          const bool isPartner = waitsForAllBlocking ? joinsLegacy(follower) : isLegacy(follower);
          return isPartner && !isOnOtherDevice(follower, streamTraits(context, stream).device);
        });
    if (isJoined)
      access.addFollower(stream);
  }
}

void Streams::link(Value from, Value to, bool isCaptured) {
  domain.awaited.emplace_back(from, context.steps);
  const bool followsAll = isUntracked(from);
  for (Access &access : order.pending)
    if ((!isCaptured || access.use->capture) && (followsAll || isFollowedBy(access, from)))
      access.addFollower(to);
}

void Streams::record(const Operation &operation, Value event) {
  notify(context, &Listener::onRecord, state, operation, event);
  const Value stream = *operation.stream;
  joinImplicitly(stream);
  // A captured record does not run now, so the event goes on following what it did.
  const bool isCaptured = Captures(context, state).holding(stream);
  if (!values.is(event, Vague))
    for (Access &access : order.pending)
      if (!isCaptured || access.use->capture)
        llvm::erase(access.followers, event);
  link(stream, event, isCaptured);
  domain.lastRecords[event] = operation;
}

void Streams::wait(const Operation &operation, Value event) {
  notify(context, &Listener::onWait, state, operation, event);
  const Value stream = *operation.stream;
  joinImplicitly(stream);
  link(event, stream, Captures(context, state).holding(stream));
  const auto record = domain.lastRecords.find(event);
  for (Access &access : order.pending) {
    if (llvm::binary_search(access.followers, stream))
      continue;
    using enum NearMiss::Reason;
    if (record == domain.lastRecords.end())
      access.nearMiss = {NeverRecorded, operation.site, {}, stream};
    else
      access.nearMiss = {record->second.stream == access.use->stream ? RecordedEarlier
                                                                     : RecordedElsewhere,
                         operation.site, record->second.site, stream};
  }
}

void Streams::waitForEverything(Value stream) {
  const bool isCaptured = Captures(context, state).holding(stream);
  for (Access &access : order.pending)
    if (!isCaptured || access.use->capture)
      access.addFollower(stream);
}

void Streams::waitForSignal(Value stream, Value buffer) {
  llvm::SmallVector<Value, 2> senders;
  for (const Access &access : order.pending)
    if (const Use &use = *access.use;
        use.footprint.buffer == buffer &&
        (use.mode == Mode::Atomic || (use.isSignal && use.mode == Mode::Write)))
      senders.push_back(*use.stream);
  for (const Value sender : senders)
    link(sender, stream, Captures(context, state).holding(stream));
}

void Streams::dropFollowedBy(Value timeline) {
  domain.awaited.emplace_back(timeline, context.steps);
  const bool followsAll = isUntracked(timeline);
  llvm::erase_if(order.pending, [&](const Access &access) {
    return !access.use->capture && (followsAll || isFollowedBy(access, timeline));
  });
}

void Streams::hostWait(Site site, Value timeline) {
  notify(context, &Listener::onWait, state, Operation{context.running}, timeline);
  // An idle blocking stream does not wait for the legacy stream; the reverse does hold.
  if (isLegacy(timeline))
    joinImplicitly(timeline);
  dropFollowedBy(timeline);
  const auto record = domain.lastRecords.find(timeline);
  for (Access &access : order.pending) {
    using enum NearMiss::Reason;
    if (record != domain.lastRecords.end() && record->second.stream == access.use->stream)
      access.nearMiss = {RecordedEarlier, site, record->second.site};
    else if (access.nearMiss.reason == None && site.isValid())
      access.nearMiss = {OtherStream, site};
  }
}

void Streams::hostWaitUnpromised(Value stream) {
  const auto downloads = llvm::to_vector(llvm::make_filter_range(
      order.pending, [](const Access &access) { return access.use->hasLanded; }));
  llvm::erase_if(order.pending, [](const Access &access) { return access.use->hasLanded; });
  hostWait({}, stream);
  llvm::append_range(order.pending, downloads);
  std::ranges::stable_sort(order.pending, {}, &Access::key);
}

void Streams::hostWaitForDevice(bool isEveryDevice) {
  notify(context, &Listener::onWait, state, Operation{context.running}, std::nullopt);
  const std::optional<Value> device = isEveryDevice ? std::nullopt : std::optional(currentDevice());
  llvm::erase_if(order.pending, [&](const Access &access) {
    return !access.use->capture && llvm::any_of(access.followers, [&](Value follower) {
      return streamTraits(context, follower).isStream && !isOnOtherDevice(follower, device);
    });
  });
}

void Streams::noteHostSignal() {
  llvm::SmallVector<Value, 2> signalling;
  for (const Access &access : order.pending)
    if (access.use->signalsHost && !access.use->capture)
      signalling.push_back(*access.use->stream);
  for (Value stream : signalling)
    dropFollowedBy(stream);
}

void Streams::learnEquality(Value condition) {
  if (order.pending.empty())
    return;
  const std::optional<Value> test =
      values.findAtom(condition, [&](Value atom) { return values.kind(atom) == Kind::IsZero; });
  if (!test || state.constraints.exactly(values, *test) != 1)
    return;
  const auto terms = values.terms(values[*test].operand(0));
  if (terms.size() > 2 ||
      llvm::none_of(terms, [&](Term t) { return streamTraits(context, t.value).isStream; }))
    return;
  const Value a = terms[0].value;
  const Value b = timeline(terms.back().value);
  link(a, b);
  link(b, a);
}

Value Streams::readFlags(Value stream) {
  if (blockingOf(stream) == Blocking::Either)
    order.inspectedStreams.push_back(stream);
  const Blocking blocking = blockingOf(stream);
  return blocking == Blocking::Unclear ? values.named(Kind::Apply, "stream flags", {stream})
                                       : values.constant(blocking == Blocking::No);
}

} // namespace streamtidy::engine
