// What merges, branches, loops, the host's accesses and unseen calls do to pending work.

#include "cuda/order/Order.h"

#include "analysis/Interface.h"
#include "cuda/order/Launchers.h"
#include "cuda/order/Streams.h"
#include "symex/Join.h"
#include "symex/Paths.h"
#include "symex/Reach.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

constexpr int64_t ErrorNotReady = 600;

size_t countWork(llvm::ArrayRef<Access> pending) {
  return llvm::count_if(pending, [](const Access &access) { return !access.use->isMarker; });
}

/// Handles from one array, or made by one call in a loop.
bool areSiblings(const Context &context, Value a, Value b) {
  const Values &values = context.values;
  if (values.kind(a) == Kind::Initial && values.kind(b) == Kind::Initial)
    return context.fields.keyOf(values[a].operand(0)) == context.fields.keyOf(values[b].operand(0));
  const ir::Instruction *origin = values.traits(a).origin.instruction;
  return origin && origin == values.traits(b).origin.instruction;
}

/// The variable or parameter from which the address is reached.
Value rootOf(const Values &values, Value address) {
  const Value base = values.base(address);
  return values.kind(base) == Kind::Initial ? rootOf(values, values[base].operand(0)) : base;
}

/// How many loads lead to the value. An element of a vector takes two, and an entry of a map more.
unsigned depthOf(const Values &values, Value value) {
  const Node &node = values[values.base(value)];
  return node.kind == Kind::Initial ? 1 + depthOf(values, node.operand(0)) : 0;
}

/// The handles that the path has put in a map or set from outside, which hangs from that root. A
/// walk over the entries comes to them, though the engine cannot tell when.
llvm::SmallVector<Value, 2> handlesInTables(const Values &values, const State &state, Value root) {
  llvm::SmallVector<Value, 2> handles;
  for (const Memory::Entry &object : state.memory.objects())
    if (values.kind(object.base) == Kind::Initial && rootOf(values, object.base) == root)
      for (const Cell &cell : *object.cells)
        handles.push_back(cell.value);
  return handles;
}

/// The stream that a getter gives may be another of its object's, or the one on which the object's
/// memory is used.
void followOwner(Context &context, State &state, const Call &call) {
  const Values &values = context.values;
  Storage storage(context, state);
  const Value stream = call.destination                            ? storage.load(*call.destination)
                       : context.program.isStream(call.resultType) ? state.returned
                                                                   : storage.load(state.returned);
  Reach owner(context, state);
  owner.add(settle(context, state, call.arguments.front()));
  for (Access &access : state.of<Order>().pending)
    if (llvm::any_of(access.followers, [&](Value follower) {
          return values.kind(follower) != Kind::Hidden &&
                 (owner.contains(follower) || owner.contains(access.use->footprint.buffer));
        }))
      access.addFollower(stream);
}

/// As `Tensor *Context::output(int index)`, which may allocate but has no cause to wait.
bool givesPart(const Program &program, const Unseen &unseen) {
  const Call &call = unseen.call;
  const llvm::StringRef name = unqualified(call.name);
  return call.hasThis() && program.type(call.resultType).kind == ir::Type::Kind::Pointer &&
         name != "get" && !program.isNamed(name, "result") && !program.isNamed(name, "transfer");
}

} // namespace

bool OrderDomain::has(const State &state, Concern concern) const {
  const std::vector<Access> &pending = state.of<Order>().pending;
  if (concern != Concern::HostMemory)
    return concern == Concern::Work && countWork(pending) > 0;
  return llvm::any_of(pending, [&](const Access &access) {
    const Space space = values.traits(access.use->footprint.buffer).space;
    return space == Space::Pinned || space == Space::Managed;
  });
}

bool OrderDomain::canMerge(const State &a, const State &b) const {
  return a.of<Order>().groupDepth == b.of<Order>().groupDepth;
}

void OrderDomain::merge(Join &join, State &mine, const State &theirs) {
  Order &order = mine.of<Order>();
  const Order &other = theirs.of<Order>();
  join.size += order.pending.size();
  join.mergeGuarded(order.pending, other.pending);
  join.mergeGuarded(order.grouped, other.grouped);
  join.mergeGuarded(order.freed, other.freed);
  for (Value stream : other.blindStreams)
    if (!llvm::is_contained(order.blindStreams, stream))
      order.blindStreams.push_back(stream);
  for (Value stream : other.inspectedStreams)
    if (!llvm::is_contained(order.inspectedStreams, stream))
      order.inspectedStreams.push_back(stream);
}

void OrderDomain::split(State &state) {
  Order &order = state.of<Order>();
  for (std::vector<Access> *accesses : {&order.pending, &order.grouped, &order.freed})
    dropContradicted(state, *accesses);
}

void OrderDomain::assume(State &state, Value condition, std::optional<Value> status) {
  if (!status)
    Streams(context, state).learnEquality(condition);
  else if (static_cast<StatusKind>(values[*status].number) == StatusKind::Query &&
           state.constraints.truth(values, values.add(*status, -ErrorNotReady)) == true)
    Streams(context, state).dropFollowedBy(*status);
}

void OrderDomain::forget(State &state) {
  Order &order = state.of<Order>();
  order.pending.clear();
  order.grouped.clear();
  order.freed.clear();
}

/// A loop of waits with a bound that nothing ties to the work is taken to be long enough for it.
void OrderDomain::leaveLoop(State &state, Value, uint64_t start, bool isTied) {
  constexpr size_t MostCompared = 16;
  const auto inLoop =
      llvm::ArrayRef(awaited).take_back(MostCompared).drop_while([&](const auto &entry) {
        return entry.second <= start;
      });
  const size_t before = state.of<Order>().pending.size();
  for (const Value handle : llvm::make_first_range(inLoop)) {
    const bool isInLinkedEntry =
        values.kind(handle) == Kind::Initial && depthOf(values, handle) > 2;
    const auto inserted = isInLinkedEntry ? handlesInTables(values, state, rootOf(values, handle))
                                          : llvm::SmallVector<Value, 2>();
    llvm::erase_if(state.of<Order>().pending, [&](const Access &access) {
      return access.use->step <= start && llvm::any_of(access.followers, [&](Value follower) {
               return follower != handle && ((!isTied && areSiblings(context, follower, handle)) ||
                                             llvm::is_contained(inserted, follower));
             });
    });
  }
  if (state.of<Order>().pending.size() < before)
    context.concede("a loop of waits is taken to be long enough",
                    before - state.of<Order>().pending.size());
}

/// A loop over handles is empty when there are none, and then has no work to wait for. A loop that
/// waits for the same handles in each iteration leaves their work pending.
void OrderDomain::skipLoop(State &state, uint64_t start) {
  std::map<Value, unsigned> counts;
  for (const auto &[handle, step] : llvm::reverse(awaited)) {
    if (step <= start)
      break;
    ++counts[handle];
  }
  const bool isInvariant = llvm::all_of(counts, [&](const auto &entry) {
    return entry.second > 1 && !values.is(entry.first, Vague) &&
           llvm::none_of(llvm::make_first_range(counts), [&](Value other) {
             return other != entry.first && areSiblings(context, other, entry.first);
           });
  });
  std::vector<Access> kept;
  for (const Access &access : state.of<Order>().pending)
    if (isInvariant &&
        llvm::any_of(access.followers, [&](Value each) { return counts.contains(each); }))
      kept.push_back(access);
  forget(state);
  state.of<Order>().pending = std::move(kept);
}

/// For its parent, what a thread has waited for stays pending until the join.
void OrderDomain::endThread(State &after, const State &before, Value thread) {
  std::vector<Access> &pending = after.of<Order>().pending;
  const size_t left = pending.size();
  for (Access access : before.of<Order>().pending)
    if (!after.hasFailed &&
        !llvm::is_contained(
            llvm::map_range(llvm::ArrayRef(pending).take_front(left), std::mem_fn(&Access::key)),
            access.key())) {
      access.followers.insert(llvm::lower_bound(access.followers, thread), thread);
      pending.push_back(std::move(access));
    }
  std::ranges::stable_sort(pending, {}, &Access::key);
}

void OrderDomain::joinThread(State &state, Value thread) {
  llvm::erase_if(state.of<Order>().pending, [&](const Access &access) {
    return llvm::binary_search(access.followers, thread);
  });
}

bool OrderDomain::dropOrdered(State &state, const Unseen &unseen, const Reach &reach) {
  const Program &program = context.program;
  Order &order = state.of<Order>();
  Streams streams(context, state);
  const size_t before = countWork(order.pending);
  streams.noteHostSignal();
  if (unseen.mayWait || unseen.mayEndProcess) {
    forget(state);
    return before > 0;
  }
  if (unseen.onlyReads)
    return false;
  // What such a callee does is unknown, but a contract cannot count on it to wait.
  llvm::SmallVector<Access> markers;
  if (isLauncher(context, state, unseen) || givesPart(program, unseen)) {
    llvm::copy_if(order.pending, std::back_inserter(markers),
                  [](const Access &access) { return access.use->isMarker; });
    llvm::erase_if(order.pending, [](const Access &access) { return access.use->isMarker; });
  }
  for (size_t index = 0; index < unseen.declaredArguments; ++index) {
    const ir::TypeId type = unseen.call.argumentType(index);
    if (!program.isStream(type) && !program.isStreamWrapper(type))
      continue;
    // The special handles are numbers, which lead nowhere.
    const Value given = settle(context, state, unseen.call.arguments[index]);
    const Value handle = program.isStream(type) ? given : Storage(context, state).load(given);
    for (const auto &variant : variants(context, state, handle))
      streams.hostWait({}, streams.timeline(variant.first));
  }
  const auto isReached = [&](const Access &access) {
    return reach.contains(access.use->footprint.buffer) ||
           llvm::any_of(access.followers, [&](Value follower) {
             return values.kind(follower) != Kind::Hidden && reach.contains(follower);
           });
  };
  for (std::vector<Access> *accesses : {&order.pending, &order.grouped, &order.freed})
    llvm::erase_if(*accesses, isReached);
  for (Access &marker : markers)
    order.pending.insert(std::ranges::lower_bound(order.pending, marker.key(), {}, &Access::key),
                         std::move(marker));
  return countWork(order.pending) != before;
}

/// The callee may have given another stream to a library's handle, or made one the current one.
void OrderDomain::doubtLibraryStreams(State &state, const Call &call, const Reach &reach) {
  Storage storage(context, state);
  llvm::SmallVector<Value, 2> changed;
  for (const Memory::Entry &object : state.memory.objects()) {
    const Node &node = values[object.base];
    if (node.kind == Kind::Hidden && node.terms.size() == 1 && reach.contains(node.operand(0)) &&
        object.base == storage.hidden("stream", {node.operand(0)}))
      changed.push_back(object.base);
  }
  for (const Value place : changed)
    storage.store(place, values.blurred());
  const bool takesStream = llvm::any_of(llvm::seq(call.arguments.size()), [&](size_t index) {
    return context.program.isStreamWrapper(call.argumentType(index));
  });
  if (takesStream && context.program.isNamed(unqualified(call.name), "stream-guard"))
    storage.store(storage.hidden("stream"), values.blurred());
}

bool OrderDomain::withhold(State &state, const Unseen &unseen, const Reach &reach) {
  const bool hasDropped = dropOrdered(state, unseen, reach);
  doubtLibraryStreams(state, unseen.call, reach);
  return hasDropped;
}

void OrderDomain::blurStreamsIn(State &state, Value object, ir::TypeId type) {
  if (context.program.isStream(type) ||
      (context.program.isStreamWrapper(type) && !context.program.type(type).isReference))
    Storage(context, state).store(object, values.blurred());
  for (ir::FieldId id : context.program.type(type).fields) {
    const ir::Field &field = context.program.module.fields[id];
    blurStreamsIn(state, values.add(object, field.offset), field.type);
  }
}

/// A stream in what the callee returns or constructs may be one that it was given, or that its
/// skipped body would have found.
void OrderDomain::afterUnseen(State &state, const Unseen &unseen) {
  const Program &program = context.program;
  const Call &call = unseen.call;
  if (unseen.onlyReads && !context.detachedSince &&
      program.interface().isStreamOrWrapper(call.resultType))
    followOwner(context, state, call);
  const bool isGivenStream = llvm::any_of(llvm::seq(call.arguments.size()), [&](size_t index) {
    return program.isStream(call.argumentType(index)) ||
           program.isStreamWrapper(call.argumentType(index));
  });
  if (context.detachedSince || (!isGivenStream && !unseen.isSkipped))
    return;
  if (call.destination)
    blurStreamsIn(state, *call.destination, call.resultType);
  else if (program.isStream(call.resultType))
    state.returned = values.blurred();
  else if (call.callee && call.callee->kind == ir::Function::Kind::Constructor)
    blurStreamsIn(state, settle(context, state, call.arguments[0]),
                  program.type(call.argumentType(0)).element);
}

bool OrderDomain::access(State &state, const MemoryAccess &access) {
  const std::vector<Access> &pending = std::as_const(state).of<Order>().pending;
  const Value base = pending.empty() ? Value{} : values.base(access.address);
  if (base != Value{} && llvm::any_of(pending, [&](const Access &earlier) {
        return earlier.use->footprint.buffer == base;
      }))
    Streams(context, state)
        .accessFromHost(access.site, {footprintOf(values, state.constraints, access.address,
                                                  access.bytes, context.sweepingSince),
                                      access.isWrite ? Mode::Write : Mode::Read});
  return true;
}

/// Polling a flag is a wait for whatever sets it.
void OrderDomain::poll(State &state, Value address, Value) {
  Streams streams(context, state);
  streams.noteHostSignal();
  llvm::SmallVector<Value, 2> writers;
  for (const Access &access : state.of<Order>().pending)
    if (access.use->footprint.buffer == values.base(address) && access.use->mode != Mode::Read)
      writers.push_back(*access.use->stream);
  for (Value stream : writers)
    streams.dropFollowedBy(stream);
}

void OrderDomain::endLifetime(State &state, Site site, Value pointer, llvm::StringRef text) {
  const Value base = values.base(pointer);
  const auto isPending = [&](const Access &access) {
    return access.use->footprint.buffer == base && !access.use->capture;
  };
  if (llvm::none_of(std::as_const(state).of<Order>().pending, isPending))
    return;
  // What the host frees took the first arm of `isHost(p) ? upload(p) : copyOnDevice(p)`.
  if (values.traits(base).space == Space::Unknown)
    llvm::erase_if(state.of<Order>().pending, [&](const Access &access) {
      return isPending(access) && !access.use->isOnHost && !access.use->mayBeStaged;
    });
  Streams(context, state).accessFromHost(site, {Footprint::whole(base), Mode::Free, text});
  llvm::erase_if(state.of<Order>().pending, isPending);
}

} // namespace streamtidy::engine
