// The part of Streams that adds work, and finds what it conflicts with.

#include "cuda/Listener.h"
#include "cuda/capture/Captures.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

/// Beyond these, uses are forgotten, which keeps long functions linear.
constexpr size_t MostPendingPerBuffer = 256;
constexpr size_t MostPending = 1024;
constexpr size_t MostFreed = 64;

bool areConstantAndApart(const Values &values, const Footprint &a, const Footprint &b) {
  const auto endsBefore = [&](const Footprint &first, const Footprint &second) {
    const auto start = values.asConstant(first.start);
    const auto extent = values.asConstant(first.extent);
    const auto next = values.asConstant(second.start);
    return start && extent && next && static_cast<__int128>(*start) + *extent <= *next;
  };
  return a.shape == Footprint::Shape::Range && b.shape == Footprint::Shape::Range &&
         (endsBefore(a, b) || endsBefore(b, a));
}

bool hasGuessedAddress(const Values &values, const Footprint &footprint) {
  const auto isGuessed = [&](Value atom) { return values.traits(atom).isGuessedTwice; };
  return values.findAtom(footprint.buffer, isGuessed) ||
         values.findAtom(footprint.start, isGuessed);
}

/// Whatever would conflict with the earlier use also conflicts with the later one.
bool supersedes(const Use &later, const Use &earlier) {
  return later.footprint == earlier.footprint && later.guard.empty() && !earlier.isMarker &&
         later.capture == earlier.capture && later.mayBeStaged == earlier.mayBeStaged &&
         later.isDownload == earlier.isDownload && later.signalsHost == earlier.signalsHost &&
         (later.mode == earlier.mode || (later.mode == Mode::Write && earlier.mode == Mode::Read));
}

/// In a lambda that is judged alone, the closures that it holds may capture one variable.
bool isCapturedTwice(const Context &context, Value a, Value b) {
  const Values &values = context.values;
  if (context.functionAt(0).kind != ir::Function::Kind::Lambda || values.kind(b) != Kind::Initial)
    return false;
  const std::optional<FieldKey> first = context.fields.keyOf(values[a].operand(0));
  const std::optional<FieldKey> second = context.fields.keyOf(values[b].operand(0));
  const auto &fields = context.program.module.fields;
  return first && second && !first->isGlobal && !second->isGlobal && first->id != second->id &&
         fields[first->id].name == fields[second->id].name;
}

/// As `layer.session->stream` and `tensor.session->stream`, or `worker.stream` and
/// `slot.worker->stream`. Two pointers of one class, such as `from` and `to`, are meant to differ.
bool isInSharedOwner(const Context &context, Value a, Value b) {
  const Values &values = context.values;
  if (values.kind(b) != Kind::Initial)
    return false;
  const ir::FieldId field = context.fields.fieldAt(values[a].operand(0));
  if (field == ir::None || field != context.fields.fieldAt(values[b].operand(0)))
    return false;
  const auto &fields = context.program.module.fields;
  const auto pointerOwner = [&](Value stream) -> llvm::StringRef {
    const Node &owner = values[values.base(values[stream].operand(0))];
    const ir::FieldId pointer =
        owner.kind == Kind::Initial ? context.fields.fieldAt(owner.operand(0)) : ir::None;
    return fields[pointer == ir::None ? field : pointer].recordName;
  };
  return pointerOwner(a) != pointerOwner(b);
}

/// On a path that found the stream equal to another, what follows that one follows it too.
bool hasOtherName(const Context &context, const Constraints &path, Value stream) {
  const Values &values = context.values;
  return llvm::any_of(path.facts(), [&](const Fact &fact) {
    const bool isTest = values.kind(fact.form) == Kind::IsZero;
    const auto terms = values.terms(isTest ? values[fact.form].operand(0) : fact.form);
    return fact.range == Interval{isTest, isTest} && terms.size() == 2 &&
           llvm::any_of(terms, [&](Term term) { return term.value == stream; });
  });
}

/// Whether the use's stream is one that a library keeps, and the other may be it under another
/// name: `void run(Tensor x, cudaStream_t stream)`, a member that was filled from the handle, or a
/// member handle that was made with no stream.
bool mayBeAlias(Context &context, const Use &use, Value other) {
  Values &values = context.values;
  const auto isFromOutside = [&](Value stream) {
    return streamTraits(context, stream).blocking == Blocking::Either;
  };
  if (use.isByOperator)
    return isFromOutside(*use.stream) && isFromOutside(other);
  if (values.kind(*use.stream) != Kind::Initial)
    return false;
  const Value place = values[*use.stream].operand(0);
  // An owner that unseen code has rewritten, as in `fill(buffer)`, most likely has its old stream.
  if (use.mode == Mode::Free && values.kind(values.base(place)) != Kind::Object &&
      values.traits(values.base(place)).origin.isValid())
    return true;

  // A buffer that is passed beside a stream was most likely made with that stream.
  const ir::FieldId field = context.fields.fieldAt(place);
  const Traits &owner = values.traits(values.base(place));
  if (field != ir::None && !context.program.module.fields[field].isPublic && owner.isParameter &&
      owner.name != "this" && isFromOutside(*use.stream) && values.traits(other).isParameter)
    return true;
  if (isCapturedTwice(context, *use.stream, other) || isInSharedOwner(context, *use.stream, other))
    return true;
  if (values.kind(place) != Kind::Apply || values[place].terms.size() != 1)
    return false;
  const Value holder = values[place].operand(0);
  const bool isArgument = values.traits(holder).isParameter && values.traits(holder).name != "this";
  return values.kind(other) == Kind::Hidden ? !isArgument : !streamTraits(context, other).isOwn;
}

} // namespace

const Use &Streams::makeUse(const Operation &operation, const Touch &touch) {
  return domain.uses.emplace_back(
      Use{operation, touch, static_cast<uint32_t>(domain.uses.size()), context.steps});
}

bool Streams::conflict(const Use &earlier, const Use &later) {
  if (earlier.footprint.buffer != later.footprint.buffer || earlier.capture != later.capture ||
      earlier.mode == Mode::None || earlier.mode == Mode::Free)
    return false;
  if (earlier.mode == later.mode && (later.mode == Mode::Read || later.mode == Mode::Atomic))
    return false;
  const auto mayCooperate = [](const Use &presumed, const Use &other) {
    return presumed.isPresumed && (other.mode == Mode::Atomic || other.isSignal);
  };
  if (mayCooperate(earlier, later) || mayCooperate(later, earlier) ||
      earlier.guess.isSharedInput(later.guess))
    return false;
  const bool readsDownload = earlier.isDownload && !later.stream && later.mode == Mode::Read;
  if (!readsDownload &&
      (earlier.hasLanded || (!later.stream && earlier.mayBeStaged && !context.isStrict)))
    return false;
  if (!later.stream && (earlier.isSignal || (earlier.isPresumed && later.mode == Mode::Write)))
    return false;
  if (earlier.isByOperator && earlier.mayBeStaged && !later.stream)
    return false;
  if (later.stream &&
      (mayBeAlias(context, earlier, *later.stream) || mayBeAlias(context, later, *earlier.stream)))
    return false;
  // Two kernels that both write may share the elements out: `if (!isSteep(ray)) return;`
  if (earlier.selection && later.selection &&
      (earlier.selection->picksOtherElements(*later.selection) ||
       (earlier.mode == later.mode && earlier.selection->tests != later.selection->tests)))
    return false;
  // Streams that one loop makes are for parts of a buffer, and the parts are unknown.
  if (later.stream && (earlier.isPresumed || later.isPresumed) &&
      later.site.instruction->opcode == ir::Opcode::Launch)
    if (const ir::Instruction *origin = values.traits(*later.stream).origin.instruction;
        origin && origin == values.traits(*earlier.stream).origin.instruction)
      return false;
  if (earlier.isSignal && later.isSignal)
    return false;
  // Each device has its own copy of a `__device__` variable.
  if (const Traits &buffer = values.traits(later.footprint.buffer);
      later.stream && buffer.isGlobal && buffer.space == Space::Device) {
    const std::optional<Value> first = streamTraits(context, *earlier.stream).device;
    const std::optional<Value> second = streamTraits(context, *later.stream).device;
    // Two devices that one call returned in turn may look like one.
    if (first && second && (first != second || values.findAtom(*first, [&](Value atom) {
          return values.traits(atom).origin.isValid();
        })))
      return false;
  }
  // An allocator that was told of this stream holds the block back until its work is done.
  Storage storage(context, state);
  return later.mode != Mode::Free ||
         !storage.isFlagSet(storage.hidden("used on", {later.footprint.buffer, *earlier.stream}));
}

bool Streams::isOrderedBefore(const Access &access, Value stream,
                              const Constraints &constraints) const {
  return llvm::any_of(access.followers, [&](Value follower) {
    return isSame(follower, stream, constraints) ||
           (follower != access.use->stream && mayBeSame(follower, stream));
  });
}

void Streams::checkNotFreed(const Use &use) {
  for (const Access &free : order.freed) {
    if (free.use->footprint.buffer != use.footprint.buffer || use.mode == Mode::Free ||
        hasGuessedAddress(values, use.footprint) ||
        !witness(context, state, bothGuards(free.guard, use.guard)))
      continue;
    notify(context, &Listener::onUseAfterFree, *free.use, use);
    llvm::erase_if(order.freed, [&](const Access &other) {
      return other.use->footprint.buffer == use.footprint.buffer;
    });
    return;
  }
}

void Streams::check(const Use &use) {
  if (use.mode == Mode::None)
    return;
  checkNotFreed(use);
  // The newest conflict is the one that the reader will recognise.
  for (size_t index = order.pending.size(); index-- > 0;) {
    const Access &access = order.pending[index];
    if (!conflict(*access.use, use) ||
        (use.stream && isOrderedBefore(access, *use.stream, state.constraints)))
      continue;
    // Most pairs are chunks at constant offsets, which need no path to tell apart.
    if (areConstantAndApart(values, access.use->footprint, use.footprint))
      continue;
    if (hasGuessedAddress(values, use.footprint))
      continue;
    const std::optional<Constraints> path =
        witness(context, state, bothGuards(access.guard, use.guard));
    if (!path || (use.stream && isOrderedBefore(access, *use.stream, *path)) ||
        !provablyOverlap(values, *path, access.use->footprint, use.footprint) ||
        hasOtherName(context, *path, *access.use->stream))
      continue;
    // An offset that no iteration advanced belongs to work of no size.
    if (access.use->site.instruction == use.site.instruction && path->find(skippedSum(values)))
      continue;
    if (llvm::any_of(Machine::of(context).listeners,
                     [&](Listener *listener) { return listener->excuses(access, use); }))
      continue;
    notify(context, &Listener::onRace, Race{*access.use, use, access.nearMiss, &state});
    // One missing wait gives one warning: go on as if it were there.
    const Value culprit = *access.use->stream;
    if (use.stream) {
      link(culprit, *use.stream);
      link(*use.stream, culprit);
    } else {
      dropFollowedBy(culprit);
      index = std::min(index, order.pending.size());
    }
  }
}

void Streams::add(const Use &use) {
  llvm::erase_if(order.pending, [&](const Access &access) {
    return supersedes(use, *access.use) && llvm::binary_search(access.followers, *use.stream);
  });
  // The first uses are the ones that later work has had the most time to lose track of, so those in
  // the middle go.
  const auto thinOut = [&](size_t limit, auto isCounted) {
    if (order.pending.size() < limit || size_t(llvm::count_if(order.pending, isCounted)) < limit)
      return;
    size_t position = 0;
    llvm::erase_if(order.pending, [&](const Access &access) {
      if (!isCounted(access))
        return false;
      ++position;
      return position > limit / 2 && position <= limit * 3 / 4;
    });
    context.concede("too much work is pending, and some is forgotten", limit / 4);
    context.hasSpentBudget = true;
  };
  thinOut(MostPendingPerBuffer, [&](const Access &access) {
    return access.use->footprint.buffer == use.footprint.buffer;
  });
  thinOut(MostPending, [](const Access &) { return true; });
  order.pending.push_back({&use, {*use.stream}, use.guard});
}

void Streams::enqueue(const Operation &operation, llvm::ArrayRef<Touch> touches, bool signalsHost) {
  if (state.hasFailed)
    return;
  const Value stream = *operation.stream;
  Captures captures(context, state);
  const Capture *capture = captures.holding(stream);
  if (isLegacy(stream) && captures.rejectLegacyUse(operation.site))
    return;
  if (!capture)
    joinImplicitly(stream);
  notify(context, &Listener::onEnqueue, state, operation, touches);
  if (isUntracked(stream))
    return;
  context.steps += order.pending.size() / 16;

  const size_t first = domain.uses.size();
  for (const Touch &touch : touches)
    if (touch.footprint.buffer != Value{} && !values.is(touch.footprint.buffer, Blurred))
      makeUse(operation, touch);
  if (capture || signalsHost)
    makeUse(operation, {});
  const auto made = llvm::make_range(domain.uses.begin() + first, domain.uses.end());
  for (Use &use : made) {
    use.capture = capture ? std::optional(capture->id) : std::nullopt;
    use.signalsHost = signalsHost && use.mode == Mode::None;
    captures.compareWithDefaultStream(use);
    check(use);
  }
  for (const Use &use : made)
    if (use.mode != Mode::Free)
      add(use);
}

const Use &Streams::mark(const Operation &operation) {
  const Use &use = makeUse(operation, {});
  domain.uses.back().isMarker = true;
  add(use);
  return use;
}

void Streams::enqueueAtGroupEnd(const Operation &operation, llvm::ArrayRef<Touch> touches) {
  if (order.groupDepth == 0)
    return enqueue(operation, touches);
  for (const Touch &touch : touches)
    order.grouped.push_back({&makeUse(operation, touch), {}, touch.guard});
}

void Streams::endGroup() {
  if (order.groupDepth == 0)
    return;
  --order.groupDepth;
  if (order.groupDepth > 0)
    return;
  // The library joins the streams of a group, and runs their calls as one.
  const std::vector<Access> group = std::exchange(order.grouped, {});
  llvm::SmallVector<Value, 4> streams;
  for (const Access &access : group)
    if (!llvm::is_contained(streams, *access.use->stream))
      streams.push_back(*access.use->stream);
  for (const Access &access : group) {
    for (Value other : streams)
      link(other, *access.use->stream);
    Touch touch = *access.use;
    touch.guard = access.guard;
    enqueue(*access.use, touch);
  }
}

void Streams::accessFromHost(Site site, const Touch &touch) {
  if (!state.hasFailed)
    check(Use{Operation{site}, touch});
}

void Streams::noteFreed(const Operation &operation, const Touch &touch) {
  const Value buffer = touch.footprint.buffer;
  llvm::erase_if(order.pending, [&](const Access &access) {
    return access.use->footprint.buffer == buffer &&
           (!access.use->capture || access.use->mode == Mode::Allocate);
  });
  if (state.hasFailed || values.is(buffer, Vague) || Captures(context, state).isActive())
    return;
  if (order.freed.size() >= MostFreed) {
    context.concede("an old free is forgotten", 1);
    order.freed.erase(order.freed.begin());
  }
  order.freed.push_back({&makeUse(operation, touch)});
}

} // namespace streamtidy::engine
