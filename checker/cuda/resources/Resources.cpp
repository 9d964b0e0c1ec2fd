// Follows each resource from its acquisition until it is released or handed on.

#include "cuda/resources/Resources.h"

#include "cuda/resources/Losses.h"
#include "symex/Join.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

constexpr size_t MostHeld = 128;
constexpr size_t MostLoans = 8;

auto &held(auto &state) { return state.template of<HeldResources>().all; }

bool isReleasing(const Context &context, FrameId frame) {
  const ir::Function &function = context.functionAt(frame);
  return function.kind == ir::Function::Kind::Destructor ||
         context.program.isNamed(unqualified(function.name), "release");
}

/// The last invocation around the site that is a destructor or is named for releasing; else 0.
/// Whatever fails in there is a failed release of what was acquired before.
FrameId innermostRelease(const Context &context, Site site) {
  for (; site.isValid(); site = context.invocations[site.frame].call)
    if (isReleasing(context, site.frame))
      return site.frame;
  return 0;
}

/// Whether the callee is given just the handle, and nothing suggests that it keeps it.
bool mayOnlyBorrow(Context &context, const State &state, const Call &call, Value handle) {
  const Values &values = context.values;
  const llvm::StringRef name = unqualified(call.name);
  // `makeGuard(stream)`, `guard.reset(stream)` and `sizes[buffer] = n`.
  const bool isHolder =
      call.destination || (call.hasThis() && name != "operator()" &&
                           !context.program.pointee(call.argumentType(0)).isConst);
  return !isHolder && !state.hasFailed && !state.isUnwinding &&
         !context.program.isNamed(name, "release") && !context.program.isNamed(name, "keeper") &&
         llvm::any_of(call.arguments, [&](Value given) {
           return values.base(settle(context, state, given)) == handle;
         });
}

} // namespace

void ResourceDomain::acquire(State &state, Resource resource) {
  // No later loop could be shown to release what stands for many iterations' resources.
  if (context.summaryDepth > 0)
    return;
  if (held(state).size() >= MostHeld) {
    context.concede("too many resources are held, and the oldest is forgotten", 1);
    held(state).erase(held(state).begin());
  }
  held(state).push_back(std::move(resource));
}

void ResourceDomain::release(State &state, Value key, llvm::StringRef releaser) {
  // One address may name a range, its mapping and its registration: the call tells which.
  auto named = llvm::find_if(llvm::reverse(held(state)), [&](const Resource &resource) {
    return resource.releaseKey == key && releaser.contains(resource.releaser);
  });
  if (named == held(state).rend())
    named = llvm::find_if(llvm::reverse(held(state)), [&](const Resource &resource) {
      return resource.handle == key || resource.releaseKey == key;
    });
  const std::optional<Value> handle =
      named == held(state).rend() ? std::nullopt : std::optional(named->handle);
  const auto mayBeMeant = [&](const Resource &resource) {
    if (key == Value{} && resource.releaseKey == resource.handle)
      return false;
    return values.is(key, Vague) || values[key].choiceCount > 0 ||
           llvm::is_contained(values.traits(key).candidates, resource.handle) ||
           (resource.releaseKey != resource.handle && releaser.contains(resource.releaser));
  };
  llvm::erase_if(held(state), [&](const Resource &resource) {
    if (handle ? resource.handle != handle : !mayBeMeant(resource))
      return false;
    Fate &fate = noteSettled(state, resource);
    if (handle && mayHold(context, state, resource.guard)) {
      fate.isReleased = true;
      fate.borrowers.insert(resource.loans.begin(), resource.loans.end());
    }
    return true;
  });
}

Fate &ResourceDomain::noteSettled(const State &state, const Resource &resource) {
  Fate &fate = fates[resource.handle.id];
  fate.settledAt = values.fresh();
  fate.isSettledOnSuccess |= !state.hasFailed && !state.isUnwinding;
  return fate;
}

bool ResourceDomain::handOn(State &state, const Reach &reach, const Call *call) {
  for (Value atom : reach.atoms())
    if (values.kind(atom) == Kind::Object && values.traits(atom).space != Space::Stack)
      values.editTraits(atom).hasEscaped = true;
  bool isAny = false;
  llvm::erase_if(held(state), [&](Resource &resource) {
    if (!reach.contains(resource.handle) && !reach.contains(resource.releaseKey))
      return false;
    isAny = true;
    noteSettled(state, resource);
    if (!call || resource.loans.size() == MostLoans ||
        !mayOnlyBorrow(context, state, *call, resource.handle))
      return true;
    if (!llvm::is_contained(resource.loans, call->site.instruction))
      resource.loans.push_back(call->site.instruction);
    return false;
  });
  return isAny;
}

void ResourceDomain::fail(State &state, Value status) {
  const auto kind = static_cast<StatusKind>(values[status].number);
  const FrameId releasing = kind == StatusKind::Release
                                ? ir::None
                                : innermostRelease(context, values.traits(status).origin);
  llvm::erase_if(held(state), [&](const Resource &resource) {
    // The last error may be the acquisition's own, and after a failed release little can be done.
    const bool isLateNullTest = values.traits(status).home && resource.handle > status;
    return resource.status == status || isLateNullTest ||
           (releasing > resource.acquired.frame && !resource.hasStepFailed) ||
           (kind == StatusKind::LastError &&
            state.constraints.exactly(values, resource.status) != 0);
  });
  for (Resource &resource : held(state)) {
    if (!resource.hasStepFailed) {
      resource.step = values.traits(status).origin;
      resource.failedAt = values.fresh();
    }
    resource.hasStepFailed = true;
  }
}

void ResourceDomain::assume(State &state, Value condition, std::optional<Value> status) {
  if (status || !has(state, Concern::ErrorPath))
    return;
  const Value now = values.fresh();
  for (Resource &resource : held(state))
    resource.forkedAt = now;
  const std::optional<Value> answer = values.findAtom(condition, [&](Value atom) {
    return values.kind(atom) != Kind::Object && values.traits(atom).origin.isValid();
  });
  for (Resource &resource : held(state))
    if (answer && !resource.hasStepFailed && *answer > resource.handle)
      resource.step = values.traits(*answer).origin;
}

bool ResourceDomain::has(const State &state, Concern concern) const {
  if (concern != Concern::AnotherFailure)
    return concern == Concern::ErrorPath && !held(state).empty();
  return llvm::any_of(held(state),
                      [](const Resource &resource) { return !resource.hasStepFailed; });
}

void ResourceDomain::merge(Join &join, State &mine, const State &theirs) {
  join.mergeGuarded(held(mine), held(theirs));
}

void ResourceDomain::split(State &state) { dropContradicted(state, held(state)); }

void ResourceDomain::raise(State &state) {
  for (Resource &resource : held(state)) {
    resource.thrown = state.exception.thrown;
    if (resource.failedAt == Value{})
      resource.failedAt = values.fresh();
  }
}

void ResourceDomain::forget(State &state) { held(state).clear(); }

void ResourceDomain::enter(State &, const Call &call, FrameId frame) {
  if (call.hasThis() && !call.arguments.empty() &&
      context.program.info(call.calleeId).summary & Creates)
    objects[frame] = call.arguments[0];
}

void ResourceDomain::exit(States &exits, const Return &left) {
  // An owner that declines for a reason out of view is still the owner:
  // `~Buffer() { if (isRuntimeAlive()) cudaFree(data); }`.
  for (State &state : exits)
    llvm::erase_if(held(state), [&](const Resource &resource) {
      return resource.handle < left.born && resource.forkedAt >= left.born &&
             fateOf(resource).settledAt >= left.born && isReleasing(context, left.frame);
    });
  const auto holdsNew = [&](const State &state) {
    return !held(state).empty() && held(state).back().handle >= left.born;
  };
  if (context.functionAt(left.frame).name != "main" && llvm::any_of(exits, holdsNew))
    findLosses(context, left, objects.lookup(left.frame), exits, fates, newestObjects);
}

bool ResourceDomain::withhold(State &state, const Unseen &unseen, const Reach &reach) {
  // A status that the callee judges is from now on that callee's to report.
  for (Value given : unseen.call.arguments)
    if (values.kind(given) == Kind::Status &&
        llvm::any_of(held(state),
                     [&](const Resource &resource) { return resource.status == given; }))
      values.editTraits(given).origin = unseen.call.site;
  if (unseen.mayEndProcess)
    forget(state);
  return handOn(state, reach, &unseen.call);
}

Space spaceOf(Context &context, State &state, Value pointer) {
  const Values &values = context.values;
  const Value base = values.base(pointer);
  const Space space =
      values.kind(base) == Kind::String ? Space::Static : context.fields.spaceOf(base);
  if (space != Space::Unknown && !isPageable(space))
    return space;
  Storage storage(context, state);
  const Value pinned = storage.hidden("pinned", {base});
  if (storage.isFlagSet(pinned))
    return Space::Pinned;
  const bool mayBePinned = state.memory.find(pinned) && storage.load(pinned) != Value{};
  return mayBePinned ? Space::Unknown : space;
}

} // namespace streamtidy::engine
