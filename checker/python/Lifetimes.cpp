// An array is freed when nothing leads to it, which is when Python's count of references is zero.
// Only the few arrays that another stream still uses are looked for.
//
// The caching allocator hands a block back to the stream that allocated it. That does no harm if
// the stream waits for the block's users before it allocates again, so a free is judged only then.

#include "cuda/order/Streams.h"
#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Join.h"
#include "symex/Paths.h"

namespace streamtidy::engine::python {
namespace {

struct Freed {
  uint32_t serial;
  Value block;
  Value home;
  Site site; ///< Invalid if the block died with a function's variables.
  Guard guard;

  uint32_t key() const { return serial; }
  bool isSameAs(const Freed &) const { return true; }
};

struct FreedBlocks {
  std::vector<Freed> all;
};

/// Garbage costs time at each fork, so it is swept when there is this much.
constexpr size_t MostGarbage = 48;
constexpr size_t MostPlainUses = 24;

} // namespace

Arrays::Pin::Pin(Arrays &arrays, llvm::ArrayRef<Value> held, const State *registers)
    : arrays(arrays), size(arrays.pinned.size()) {
  llvm::append_range(arrays.pinned, held);
  if (registers)
    llvm::append_range(arrays.pinned, llvm::make_second_range(registers->registers));
}

void Arrays::merge(Join &join, State &mine, const State &theirs) {
  join.mergeGuarded(mine.of<FreedBlocks>().all, theirs.of<FreedBlocks>().all);
}

void Arrays::split(State &state) { dropContradicted(state, state.of<FreedBlocks>().all); }

/// With `onlyOwned`, an address does not lead to its array, and an array whose `.data` was replaced
/// is reached only through its views.
llvm::DenseSet<uint32_t> Arrays::reach(State &state, llvm::ArrayRef<Value> roots, bool onlyOwned) {
  llvm::DenseSet<uint32_t> reached, visited;
  llvm::SmallVector<Value, 32> open(roots);
  const auto addCells = [&](Value base) {
    if (const Cells *cells = state.memory.find(base))
      for (const Cell &cell : *cells)
        open.push_back(cell.value);
  };
  while (!open.empty()) {
    const Value value = open.pop_back_val();
    const Node &node = values[value];
    if (node.kind == Kind::Constant || node.kind == Kind::String ||
        !visited.insert(value.id).second)
      continue;
    if (node.kind == Kind::Select) {
      const Interval *side = state.constraints.find(node.operand(0));
      for (const bool taken : {true, false})
        if (!side || side->low == taken)
          open.push_back(node.operand(taken ? 1 : 2));
      continue;
    }
    const Object &object = objects.of(value);
    if (!onlyOwned || llvm::is_contained(objects.leaves(storageOf(state, value)), value))
      reached.insert(value.id);
    if (object.viewOf && (!onlyOwned || object.sort != Sort::Number)) {
      open.push_back(*object.viewOf);
      reached.insert(objects.rootOf(value).id);
    }
    open.append(object.parts);
    open.append(values.traits(value).candidates);
    if (object.sort == Sort::Unknown && object.isOpaque)
      open.append(object.sources);
    if (object.sort == Sort::Unknown && object.twin && !onlyOwned)
      open.push_back(*object.twin);
    if (object.asHandle)
      open.push_back(*object.asHandle);
    addCells(value);
    if (object.isTainted)
      addCells(objects.itemsOf(value));
  }
  context.steps += visited.size() / 16;
  return reached;
}

llvm::DenseSet<uint32_t> Arrays::reachAll(State &state) {
  std::vector<Value> roots = pinned;
  llvm::append_range(roots, kept);
  for (const Memory::Entry &object : state.memory.objects())
    if (values.kind(object.base) != Kind::Object && !objects.of(object.base).home)
      for (const Cell &cell : *object.cells)
        roots.push_back(cell.value);
  return reach(state, roots, true);
}

bool Arrays::isAmong(Value value, const llvm::DenseSet<uint32_t> &reached) const {
  for (std::optional<Value> next = value; next; next = objects.ownerOf(*next))
    if (reached.contains(next->id))
      return true;
  return false;
}

void Arrays::keep(Value value) {
  if (!objects.isNumber(value) && !std::exchange(objects[value].hasEscaped, true))
    kept.push_back(value);
}

bool Arrays::isRecorded(State &state, Value block, Value stream) {
  const Streams streams(context, state);
  for (std::optional<Value> holder = block; holder; holder = objects.ownerOf(*holder))
    if (llvm::any_of(objects.of(*holder).recordedOn,
                     [&](Value known) { return streams.mayBeSame(known, stream); }))
      return true;
  return false;
}

/// It counts on every path, since what guards it is mostly a test of the argument's type.
void Arrays::recordStream(State &state, const Argument &array, Value stream) {
  llvm::SmallVector<Value, 2> holders{array.value};
  while (const std::optional<Value> owner = objects.ownerOf(holders.back()))
    if (holders.push_back(*owner);
        objects.sortOf(*owner) != Sort::Unknown && objects.sortOf(*owner) != Sort::Array)
      break;
  llvm::erase_if(holders, [&](Value holder) {
    return holder != array.value && objects.sortOf(holder) != Sort::Array;
  });
  for (const uint32_t id : reach(state, holders))
    if (auto &streams = objects[Value{id}].recordedOn; !llvm::is_contained(streams, stream))
      streams.push_back(stream);
}

/// A block from out of view is taken to be the caller's, unless a side stream has written it.
void Arrays::release(State &state, Site site, Value block, std::optional<Value> stream) {
  const Object &object = objects.of(block);
  const Value home = stream.value_or(object.home.value_or(Streams(context, state).legacy()));
  if (isOnHost(object.side) || object.hasEscaped ||
      (!object.home && llvm::any_of(Machine::of(context).order.uses, [&](const Use &use) {
        return use.footprint.buffer == block && use.mode == Mode::Write && use.stream != home;
      })))
    return;
  std::vector<Freed> &freed = state.of<FreedBlocks>().all;
  if (llvm::none_of(freed,
                    [&](const Freed &each) { return each.block == block && each.guard.empty(); }))
    freed.push_back({releases++, block, home, site});
}

/// Most work is on the current stream and never meets another, yet each merge pays for it.
void Arrays::thinOut(State &state) {
  std::vector<Access> &pending = state.of<Order>().pending;
  if (pending.size() <= 2 * MostPlainUses)
    return;
  const Value legacy = Streams(context, state).legacy();
  const auto isPlain = [&](const Access &access) {
    return access.use->stream == legacy && !access.use->isMarker && !access.use->capture &&
           !isOnHost(sideOf(access.use->footprint.buffer)) &&
           objects.of(access.use->footprint.buffer).home.value_or(legacy) == legacy;
  };
  int64_t excess = llvm::count_if(pending, isPlain) - static_cast<int64_t>(MostPlainUses);
  if (excess > 0)
    context.concede("too much work is pending, and some is forgotten", excess);
  llvm::erase_if(pending, [&](const Access &access) { return isPlain(access) && excess-- > 0; });
}

void Arrays::collect(State &state, Site site) {
  thinOut(state);
  std::vector<Access> &pending = state.of<Order>().pending;
  const std::vector<Freed> &freed = state.of<FreedBlocks>().all;
  const auto isAtRisk = [&](const Access &access) {
    const Value block = access.use->footprint.buffer;
    const Object &object = objects.of(block);
    return object.home && !access.use->capture &&
           !llvm::binary_search(access.followers, *object.home) &&
           !isRecorded(state, block, *access.use->stream) &&
           (!object.isHeld || storageOf(state, block) != block) && objects.isArray(block);
  };
  const auto isFreed = [&](Value block) {
    return llvm::any_of(freed, [&](const Freed &each) { return each.block == block; });
  };
  const size_t size = state.memory.objects().size() + pending.size();
  const bool sweeps = size > liveObjects + MostGarbage;
  liveObjects = std::min(liveObjects, size);
  if (!sweeps && llvm::none_of(pending, [&](const Access &access) {
        return isAtRisk(access) && !isFreed(access.use->footprint.buffer);
      }))
    return;
  const llvm::DenseSet<uint32_t> alive = reachAll(state);
  for (const Access &access : pending)
    if (const Value block = access.use->footprint.buffer;
        !alive.contains(block.id) && isAtRisk(access) && !isFreed(block))
      release(state, site, block, objects.of(block).home);
  if (!sweeps)
    return;
  llvm::erase_if(pending, [&](const Access &access) {
    const Value block = access.use->footprint.buffer;
    return objects.sortOf(block) == Sort::Array && !alive.contains(block.id) && !isFreed(block) &&
           !objects.of(block).isHeld;
  });
  for (const Memory::Entry &object : llvm::to_vector(state.memory.objects()))
    if (values.kind(object.base) == Kind::Object && !alive.contains(object.base.id) &&
        objects.sortOf(object.base) != Sort::Array)
      state.memory.erase(object.base);
  liveObjects = state.memory.objects().size() + pending.size();
}

void Arrays::freeStorage(State &state, Site site, const Argument &array,
                         std::optional<Value> stream, bool isOrdered) {
  for (const auto &[each, guard] : expand(state, array)) {
    const Value block = objects.rootOf(each.value);
    const Object &object = objects.of(block);
    const Value home = stream.value_or(object.home.value_or(Streams(context, state).legacy()));
    objects.useAsArray(block);
    if (guard.empty())
      release(state, site, block, home);
    if (isOrdered) {
      reuseBlocks(state, home);
      keep(block);
    }
  }
}

/// An array that was made in view is collected in any case.
void Arrays::disown(State &state, Site site, Value array) {
  const Object &object = objects.of(array);
  const auto isOnSideStream = [&](const Access &access) {
    return access.use->footprint.buffer == array &&
           !Streams(context, state).isLegacy(*access.use->stream);
  };
  if (!object.home && !object.isHeld && !object.mayBeOnHost && objects.isArray(array) &&
      llvm::any_of(state.of<Order>().pending, isOnSideStream) &&
      !reachAll(state).contains(array.id))
    release(state, site, array, std::nullopt);
}

/// A side stream may wait before it allocates again, and whoever is next given one of PyTorch's,
/// which are pooled, makes it wait. The blocks of any other stream that has died go to the next.
void Arrays::reuseBlocksAfterwards(State &state) {
  reuseBlocks(state, Streams(context, state).legacy());
  const std::vector<Freed> freed = state.of<FreedBlocks>().all;
  if (freed.empty())
    return;
  const Pin pin(*this, {state.returned});
  const llvm::DenseSet<uint32_t> alive = reachAll(state);
  for (const Freed &each : freed)
    if (const auto &classes = objects.of(each.block).classes;
        !classes.empty() && !runtime.definitions.isUsualArray(classes.front()) &&
        values.kind(each.home) == Kind::Object && !alive.contains(each.home.id))
      reuseBlocks(state, each.home);
}

void Arrays::reuseBlocks(State &state, Value stream) {
  std::vector<Freed> &freed = state.of<FreedBlocks>().all;
  for (const Freed &each : std::vector(freed)) {
    if (each.home != stream)
      continue;
    const auto &pending = state.of<Order>().pending;
    const auto use = llvm::find_if(llvm::reverse(pending), [&](const Access &access) {
      return access.use->footprint.buffer == each.block &&
             !llvm::binary_search(access.followers, stream);
    });
    if (use != pending.rend())
      Streams(context, state)
          .enqueue({each.site.isValid() ? each.site : use->use->site, stream},
                   touchOf({each.block}, Mode::Free, each.guard));
  }
  llvm::erase_if(freed, [&](const Freed &each) { return each.home == stream; });
}

} // namespace streamtidy::engine::python
