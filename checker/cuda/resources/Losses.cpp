// A resource has an owner as long as anything that outlives the invocation can reach it.

#include "cuda/resources/Losses.h"

#include "cuda/Listener.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

constexpr unsigned MostSidesTried = 4;

auto &held(auto &state) { return state.template of<HeldResources>().all; }
bool isSuccess(const State &state) { return !state.hasFailed && !state.isUnwinding; }

bool hasReleasingDestructor(const Program &program, const ir::Function &method) {
  const llvm::StringRef record = program.pointee(method.parameters[0].type).name;
  return llvm::any_of(llvm::enumerate(program.module.functions), [&](const auto &entry) {
    const ir::Function &function = entry.value();
    const uint8_t summary = program.info(entry.index()).summary;
    return function.kind == ir::Function::Kind::Destructor && summary & IsTracked &&
           summary & Waits && program.pointee(function.parameters[0].type).name == record;
  });
}

class LossSearch {
public:
  LossSearch(Context &context, const Return &left, Value self, States &exits, Fates &fates,
             NewestObjects &newest)
      : context(context), values(context.values), left(left), self(self), exits(exits),
        fates(fates), newest(newest) {}

  void run() {
    for (State &state : exits)
      lost.push_back(takeLost(state));
    // A mapping that the successful path through one `return` gives up too lives on by its address.
    llvm::DenseSet<std::pair<uint32_t, const ir::Instruction *>> givenUp;
    for (auto [state, lostHere] : llvm::zip(exits, lost))
      for (const Resource &resource : lostHere)
        if (isSuccess(state) && isAtKeptAddress(resource))
          givenUp.insert({resource.handle.id, state.exit.instruction});
    for (auto [state, lostHere] : llvm::zip(exits, lost))
      for (const Resource &resource : lostHere)
        if (state.isUnwinding || !givenUp.contains({resource.handle.id, state.exit.instruction}))
          announce(state, resource);
  }

private:
  void announce(State &state, const Resource &resource) {
    const Fate fate = fates.lookup(resource.handle.id);
    if (!fate.isOnlyLent(resource))
      return;
    const bool isKept = keptBySuccess.contains(resource.handle.id);
    Loss loss{resource, left.frame, exits, isKept || fate.settledAt != Value{}};
    for (auto [other, lostThere] : llvm::zip(exits, lost))
      if ((isKept || fate.isSettledOnSuccess) && isSuccess(other) &&
          llvm::none_of(lostThere, [&](const Resource &r) { return r.key() == resource.key(); }))
        loss.carefulExits.push_back(&other);
    notify(context, &Listener::onLoss, state, loss);
  }

  bool outlivesInvocation(Value base) const {
    const Traits &traits = values.traits(base);
    if (values.kind(base) == Kind::Hidden)
      return false;
    return values.kind(base) != Kind::Object || base < left.born || traits.space == Space::Static ||
           traits.hasEscaped;
  }

  /// A mapping or a registration is undone by whoever has its address. A caller that passed the
  /// address in takes that on when the call succeeds, but knows nothing of it when the call fails.
  bool isOwnedByAddress(const State &state, const Owners &reach, Value address) const {
    const Value base = values.base(address);
    const Traits &traits = values.traits(base);
    const bool isObject = values.kind(base) == Kind::Object;
    if (isObject && base >= left.born)
      return reach.contains(base);
    if (!isObject && !(traits.isParameter && traits.isPointer))
      return false;
    return isSuccess(state) ||
           llvm::any_of(state.memory.objects(), [&](const Memory::Entry &object) {
             return values.kind(object.base) != Kind::Hidden &&
                    llvm::any_of(*object.cells,
                                 [&](const Cell &cell) { return cell.value == address; });
           });
  }

  bool isAtKeptAddress(const Resource &resource) const {
    return resource.releaseKey != resource.handle &&
           values.kind(values.base(resource.releaseKey)) == Kind::Initial;
  }

  bool isOwned(const State &state, const Owners &reach, const Resource &resource) const {
    return reach.contains(resource.handle) || (resource.releaseKey != resource.handle &&
                                               isOwnedByAddress(state, reach, resource.releaseKey));
  }

  Owners reachOfOwners(State &state) {
    context.steps += state.memory.objects().size() / 2;
    Owners reach(values, state, newest, left.born);
    reach.add(state.returned);
    if (left.destination && !state.isUnwinding)
      reach.add(*left.destination);
    if (state.isUnwinding)
      reach.add(state.exception.address);
    // The search ends once every new resource has an owner, which is most often a new object.
    llvm::ArrayRef<Resource> open = held(state);
    for (const Memory::Entry &object : llvm::reverse(state.memory.objects())) {
      open = open.drop_while([&](const Resource &resource) {
        return resource.handle < left.born || reach.contains(resource.handle);
      });
      if (open.empty())
        break;
      if (outlivesInvocation(object.base))
        reach.add(object.base);
    }
    Storage storage(context, state);
    for (const Resource &resource : held(state))
      if (const Value owned = storage.hidden("owns", {resource.handle});
          state.memory.find(owned) &&
          (resource.handle < left.born || isOwned(state, reach, resource)))
        reach.add(storage.load(owned));
    return reach;
  }

  bool isOwnedUnder(State side, const Resource &resource, const Guard &guard) {
    for (const Literal literal : guard)
      if (!side.constraints.assume(values, literal.choice, literal.side))
        return true;
    const auto bases = llvm::map_to_vector(side.memory.objects(), [](auto &e) { return e.base; });
    for (const Value base : bases)
      if (llvm::any_of(*side.memory.find(base), [&](const Cell &c) { return isMerged(c); }))
        for (Cell &cell : side.memory.edit(base))
          cell.value = settle(context, side, cell.value);
    side.returned = settle(context, side, side.returned);
    return isOwned(side, reachOfOwners(side), resource);
  }

  bool isMerged(const Cell &cell) const { return values.kind(cell.value) == Kind::Select; }

  bool mayBe(Value value, Value handle) const {
    const Node &node = values[value];
    return node.kind == Kind::Select
               ? mayBe(node.operand(1), handle) || mayBe(node.operand(2), handle)
               : value == handle;
  }

  /// Error paths merge, and only those that got further have stored the resource:
  /// `for (int n : sizes) { TRY(cudaMalloc(&p, n)); TRY(clear(p)); buffers.push_back(p); }`.
  std::optional<Guard> findSideWithoutOwner(const State &state, const Resource &resource) {
    if (resource.failedAt == Value{})
      return std::nullopt;
    unsigned tried = 0;
    for (const Memory::Entry &object : state.memory.objects()) {
      for (const Cell &cell : *object.cells) {
        if (values.kind(object.base) == Kind::Hidden || !isMerged(cell) ||
            !mayBe(cell.value, resource.handle))
          continue;
        for (auto &[value, side] : variants(context, state, cell.value)) {
          // An earlier choice may be a guess, such as whether a map had the key already.
          llvm::erase_if(side, [&](Literal literal) { return literal.choice < resource.failedAt; });
          Guard guard = bothGuards(resource.guard, side);
          if (value == resource.handle || side.empty() || !mayHold(context, state, guard))
            continue;
          if (!isOwnedUnder(state, resource, guard))
            return guard;
          if (++tried == MostSidesTried)
            return std::nullopt;
        }
      }
    }
    return std::nullopt;
  }

  /// `if (!isSupported()) return false;` is a failure without a status. It counts if the resource
  /// is always there, since the answer might otherwise tell the caller that it is not.
  bool refuses(const State &state, const Resource &resource) const {
    using TypeKind = ir::Type::Kind;
    const ir::TypeId type = context.functionAt(left.frame).returnType;
    const std::optional<int64_t> result = values.asConstant(state.returned);
    if (!result || !resource.guard.empty() || exits.size() < 2)
      return false;
    const TypeKind kind = context.program.type(type).kind;
    return kind == TypeKind::Bool      ? *result == 0
           : kind == TypeKind::Integer ? *result < 0
                                       : context.program.isStatus(type) && *result != 0;
  }

  /// A class that will release what a method stores in it did not give that away before.
  void noteKept(const State &state, const Resource &resource) {
    keptBySuccess.insert(resource.handle.id);
    if (resource.loans.empty() || self == Value{})
      return;
    Owners members(values, state);
    members.add(self);
    if (members.contains(resource.handle) &&
        hasReleasingDestructor(context.program, context.functionAt(left.frame)))
      fates[resource.handle.id].borrowers.insert(resource.loans.begin(), resource.loans.end());
  }

  std::vector<Resource> takeLost(State &state) {
    if (held(state).empty() || held(state).back().handle < left.born)
      return {};
    const Owners reach = reachOfOwners(state);
    std::vector<Resource> found;
    std::vector<Resource> kept;
    for (const Resource &resource : held(state)) {
      const bool isNew = resource.handle >= left.born;
      (isNew && !isOwned(state, reach, resource) ? found : kept).push_back(resource);
    }
    for (Resource &resource : kept) {
      if (resource.handle < left.born || resource.isLostOnOneSide)
        continue;
      if (isSuccess(state)) {
        resource.isRefused |= refuses(state, resource);
        noteKept(state, resource);
      } else if (std::optional<Guard> side = findSideWithoutOwner(state, resource)) {
        resource.isLostOnOneSide = true;
        found.emplace_back(resource).guard = std::move(*side);
      }
    }
    held(state) = std::move(kept);
    return found;
  }

  Context &context;
  Values &values;
  const Return &left;
  Value self;
  States &exits;
  Fates &fates;
  NewestObjects &newest;
  std::vector<std::vector<Resource>> lost; ///< For each exit.
  llvm::DenseSet<uint32_t> keptBySuccess;
};

} // namespace

void findLosses(Context &context, const Return &left, Value self, States &exits, Fates &fates,
                NewestObjects &newest) {
  LossSearch(context, left, self, exits, fates, newest).run();
}

} // namespace streamtidy::engine
