// A resource has an owner as long as anything that outlives the invocation can reach it.

#include "engine/Resources.h"

#include "engine/Paths.h"
#include "engine/Storage.h"

namespace streamtidy::engine {
namespace {

constexpr size_t MostHeld = 128;

/// The last invocation around the site that is a destructor or is named for releasing; else 0.
/// Whatever fails in there is a failed release of what was acquired before.
FrameId innermostRelease(const Context &context, Site site) {
  for (; site.isValid(); site = context.invocations[site.frame].call) {
    const ir::Function &function = context.functionAt(site.frame);
    if (function.kind == ir::Function::Kind::Destructor ||
        hasWord(unqualified(function.name), {"free", "destroy", "release", "dealloc"}))
      return site.frame;
  }
  return 0;
}

class LeakSearch {
public:
  LeakSearch(Context &context, FrameId frame, Value born, std::optional<Value> destination,
             States &exits)
      : context(context), values(context.values), frame(frame), born(born),
        destination(destination), exits(exits) {}

  void run() {
    std::vector<std::vector<Resource>> lost(exits.size());
    for (auto [state, lostHere] : llvm::zip(exits, lost))
      lostHere = takeLost(state);
    // A mapping that the successful path through one `return` gives up too lives on by its address.
    llvm::DenseSet<std::pair<uint32_t, const ir::Instruction *>> givenUp;
    for (auto [state, lostHere] : llvm::zip(exits, lost))
      for (const Resource &resource : lostHere)
        if (!state.hasFailed && !state.isUnwinding && isAtKeptAddress(resource))
          givenUp.insert({resource.handle.id, state.exit.instruction});
    for (auto [state, lostHere] : llvm::zip(exits, lost))
      for (const Resource &resource : lostHere)
        if ((state.isUnwinding ||
             !givenUp.contains({resource.handle.id, state.exit.instruction})) &&
            isLeak(state, resource))
          report(state, resource);
  }

private:
  bool outlivesInvocation(Value base) const {
    const Traits &traits = values.traits(base);
    if (values.kind(base) == Kind::Hidden)
      return false;
    return values.kind(base) != Kind::Object || base < born || traits.space == Space::Static ||
           traits.hasEscaped;
  }

  /// A mapping or a registration is undone by whoever has its address. A caller that passed the
  /// address in takes that on when the call succeeds, but knows nothing of it when the call fails.
  bool isOwnedByAddress(const State &state, const Reach &reach, Value address) const {
    const Value base = values.base(address);
    const Traits &traits = values.traits(base);
    const bool isObject = values.kind(base) == Kind::Object;
    if (isObject && base >= born)
      return reach.contains(base);
    if (!isObject && !(traits.isParameter && traits.isPointer))
      return false;
    return (!state.hasFailed && !state.isUnwinding) ||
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

  bool isOwned(const State &state, const Reach &reach, const Resource &resource) const {
    return reach.contains(resource.handle) || (resource.releaseKey != resource.handle &&
                                               isOwnedByAddress(state, reach, resource.releaseKey));
  }

  std::vector<Resource> takeLost(State &state) {
    if (state.held.empty() || state.held.back().handle < born)
      return {};
    context.steps += state.memory.objects().size() / 2;
    Reach reach(context, state, Reach::Through::Memory);
    reach.add(state.returned);
    if (destination && !state.isUnwinding)
      reach.add(*destination);
    if (state.isUnwinding)
      reach.add(state.exception.address);
    for (const Memory::Entry &object : state.memory.objects())
      if (outlivesInvocation(object.base))
        reach.add(object.base);
    Storage storage(context, state);
    for (const Resource &resource : state.held)
      if (const Value owned = storage.hidden("owns", {resource.handle});
          state.memory.find(owned) && (resource.handle < born || isOwned(state, reach, resource)))
        reach.add(storage.load(owned));
    std::vector<Resource> lost;
    llvm::erase_if(state.held, [&](const Resource &resource) {
      if (resource.handle < born)
        return false;
      if (!isOwned(state, reach, resource)) {
        lost.push_back(resource);
        return true;
      }
      if (!state.hasFailed && !state.isUnwinding)
        keptBySuccess.insert(resource.handle.id);
      return false;
    });
    return lost;
  }

  /// False, a null pointer or a code other than zero, where another exit returns something else.
  bool returnsFailure(const State &state, const Constraints &path) const {
    const ir::Type &type = context.program.type(context.functionAt(frame).returnType);
    const bool isCode = type.kind == ir::Type::Kind::Integer || type.kind == ir::Type::Kind::Enum;
    if (!isCode && type.kind != ir::Type::Kind::Bool && type.kind != ir::Type::Kind::Pointer)
      return false;
    const std::optional<int64_t> result = path.exactly(values, state.returned);
    return result && (*result != 0) == isCode && llvm::any_of(exits, [&](const State &other) {
             return !other.isUnwinding && other.returned != values.constant(*result);
           });
  }

  bool isLeak(const State &state, const Resource &resource) {
    if (!context.settled.contains(resource.handle.id) &&
        !keptBySuccess.contains(resource.handle.id))
      return false;
    const bool isOwnFailure = resource.step == values.traits(resource.status).origin &&
                              state.constraints.exactly(values, resource.status) != 0;
    if (isOwnFailure)
      return false;
    const std::optional<Constraints> path = witness(context, state, resource.guard);
    if (!path || restsOnGuess(context, *path, resource.handle))
      return false;
    if (resource.hasStepFailed || state.isUnwinding || returnsFailure(state, *path))
      return true;
    // An early `return` from a function that reports nothing, after a call's answer.
    const bool isLastReturn = llvm::none_of(exits, [&](const State &other) {
      return !other.isUnwinding &&
             other.exit.instruction->location > state.exit.instruction->location;
    });
    const ir::Type &type = context.program.type(context.functionAt(frame).returnType);
    const bool hasCode = type.kind != ir::Type::Kind::Void && !type.isAggregate();
    return resource.step.isValid() && !isLastReturn &&
           (!hasCode || !path->exactly(values, state.returned));
  }

  void report(State &state, const Resource &resource) {
    Storage storage(context, state);
    const bool isCurrent = storage.load(storage.hidden("context")) == resource.handle;
    context.observer.onLeak(context,
                            {resource, frame, state.isUnwinding ? resource.thrown : state.exit,
                             state.isUnwinding, isCurrent});
  }

  Context &context;
  Values &values;
  FrameId frame;
  Value born;
  std::optional<Value> destination;
  States &exits;
  llvm::DenseSet<uint32_t> keptBySuccess;
};

} // namespace

void Resources::acquire(Resource resource) {
  // No later loop could be shown to release what stands for many iterations' resources.
  if (context.summaryDepth > 0)
    return;
  if (state.held.size() >= MostHeld)
    state.held.erase(state.held.begin());
  state.held.push_back(std::move(resource));
}

void Resources::release(Value key, llvm::StringRef releaser) {
  // One address may name a range, its mapping and its registration: the call tells which.
  auto named = llvm::find_if(llvm::reverse(state.held), [&](const Resource &resource) {
    return resource.releaseKey == key && releaser.contains(resource.releaser);
  });
  if (named == state.held.rend())
    named = llvm::find_if(llvm::reverse(state.held), [&](const Resource &resource) {
      return resource.handle == key || resource.releaseKey == key;
    });
  const std::optional<Value> handle =
      named == state.held.rend() ? std::nullopt : std::optional(named->handle);
  const auto mayBeMeant = [&](const Resource &resource) {
    if (key == Value{} && resource.releaseKey == resource.handle)
      return false;
    return values.is(key, Vague) || values[key].choiceCount > 0 ||
           llvm::is_contained(values.traits(key).candidates, resource.handle) ||
           (resource.releaseKey != resource.handle && releaser.contains(resource.releaser));
  };
  llvm::erase_if(state.held, [&](const Resource &resource) {
    if (handle ? resource.handle != handle : !mayBeMeant(resource))
      return false;
    context.settled.insert(resource.handle.id);
    return true;
  });
}

bool Resources::handOn(const Reach &reach) {
  for (Value atom : reach.atoms())
    if (values.kind(atom) == Kind::Object && values.traits(atom).space != Space::Stack)
      values.editTraits(atom).hasEscaped = true;
  const size_t before = state.held.size();
  llvm::erase_if(state.held, [&](const Resource &resource) {
    if (!reach.contains(resource.handle) && !reach.contains(resource.releaseKey))
      return false;
    context.settled.insert(resource.handle.id);
    return true;
  });
  return state.held.size() != before;
}

void Resources::noteFailure(Value status) {
  const auto kind = static_cast<StatusKind>(values[status].number);
  const FrameId releasing = kind == StatusKind::Release
                                ? ir::None
                                : innermostRelease(context, values.traits(status).origin);
  llvm::erase_if(state.held, [&](const Resource &resource) {
    // The last error may be the acquisition's own, and after a failed release little can be done.
    const bool isLateNullTest = values.traits(status).home && resource.handle > status;
    return resource.status == status || isLateNullTest ||
           (releasing > resource.acquired.frame && !resource.hasStepFailed) ||
           (kind == StatusKind::LastError &&
            state.constraints.exactly(values, resource.status) != 0);
  });
  for (Resource &resource : state.held) {
    if (!resource.hasStepFailed)
      resource.step = values.traits(status).origin;
    resource.hasStepFailed = true;
  }
}

void Resources::noteDecision(Value condition) {
  if (state.held.empty())
    return;
  const std::optional<Value> answer = values.findAtom(condition, [&](Value atom) {
    return values.kind(atom) != Kind::Object && values.traits(atom).origin.isValid();
  });
  for (Resource &resource : state.held)
    if (answer && !resource.hasStepFailed && *answer > resource.handle)
      resource.step = values.traits(*answer).origin;
}

void checkLeaks(Context &context, FrameId frame, Value born, std::optional<Value> destination,
                States &exits) {
  const auto holdsNew = [&](const State &state) {
    return !state.held.empty() && state.held.back().handle >= born;
  };
  if (context.functionAt(frame).name != "main" && llvm::any_of(exits, holdsNew))
    LeakSearch(context, frame, born, destination, exits).run();
}

} // namespace streamtidy::engine
