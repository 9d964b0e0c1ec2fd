// The life-cycle harness: a class's methods, or C functions that share a context or globals, called
// one after another.
//
// A race between two calls is held against the library only if its caller could not be expected to
// prevent it. `start`, `wait`, `result` is a protocol.

#include "analysis/Interface.h"
#include "cuda/order/Streams.h"
#include "explore/Harnesses.h"

namespace streamtidy::engine {
namespace {

using Id = ir::FunctionId;
using FunctionKind = ir::Function::Kind;
using Sequence = llvm::SmallVector<Id, 4>;

constexpr size_t MostWaiters = 8;

/// Notes the races of the last call with what earlier ones left pending.
class Probe : public Listener {
public:
  using Listener::Listener;

  FrameId lastCall = ir::None;
  std::vector<std::pair<Use, Use>> races;

  void onRace(const Race &race) override {
    if (lastCall != ir::None && race.earlier.site.frame < lastCall)
      races.emplace_back(race.earlier, race.later);
  }
};

/// Another thread's waits do not hold this one back, so its uses of device variables stay pending.
class OtherThread : public Listener {
public:
  using Listener::Listener;

  void onEnqueue(State &, const Operation &operation, llvm::ArrayRef<Touch> touches) override {
    for (const Touch &touch : touches)
      if (touch.mode != Mode::Read && touch.guard.empty() &&
          isDeviceGlobal(values, touch.footprint.buffer) &&
          values.kind(*operation.stream) == Kind::Symbol)
        last = {operation, touch};
  }

  void overlap(State &state) {
    Machine::of(context).order.forget(state);
    if (const auto use = last)
      Streams(context, state).enqueue(use->first, use->second);
  }

private:
  std::optional<std::pair<Operation, Touch>> last;
};

class LifeCycles {
public:
  LifeCycles(Stage &stage, Profiles &profiles)
      : stage(stage), program(stage.program), interface(program.interface()), profiles(profiles),
        exported(llvm::to_vector(
            llvm::make_filter_range(llvm::seq<Id>(program.module.functions.size()),
                                    [&](Id id) { return interface.isExported(id); }))) {}

  void run() {
    std::vector<Id> functions;
    std::set<ir::Location> places;
    for (const auto &[id, profile] : profiles)
      if (profile.returns && isCalledBlindly(id))
        functions.push_back(id);
    for (const Id first : functions) {
      if (kindOf(first) == FunctionKind::Destructor ||
          !places.insert(program.function(first).location).second || !isReplayed(first))
        continue;
      // Most functions leave nothing behind, and need not be paired with all the others.
      if (profiles.at(first).leavesAnything()) {
        auto group = llvm::to_vector(
            llvm::make_filter_range(functions, [&](Id other) { return areRelated(first, other); }));
        if (!profiles.at(first).leftPending.empty())
          addPlainMethods(first, group);
        for (const Id second : group)
          if (kindOf(second) != FunctionKind::Constructor && mayGoOn(first))
            tryPair(first, second, group);
        trySetUp(first, group);
      }
      tryTwoStreams(first);
    }
  }

private:
  FunctionKind kindOf(Id id) const { return program.function(id).kind; }
  bool isReplayed(Id first) const {
    return !stage.replay ||
           (llvm::any_of(stage.replay->functions, [&](Id id) { return areRelated(first, id); }) &&
            mayGoOn(first));
  }
  /// Choosing among the pairs of a thousand functions takes long even if none is run.
  bool mayGoOn(Id first) const {
    return !stage.replay || stage.replay->mayRun(++stage.steps, first);
  }
  /// A caller in view shows the order in which it is meant to be called, and a bug of its own
  /// would show in every sequence.
  bool isCalledBlindly(Id id) const {
    return interface.isExported(id) && kindOf(id) != FunctionKind::Lambda &&
           (kindOf(id) != FunctionKind::Plain || !program.info(id).hasCaller) &&
           !stage.audience.hasOrderingFindings(id);
  }
  std::string nameOf(Id id) const {
    return "'" + unqualified(program.function(id).name).str() + "'";
  }
  std::string after(Id first, Id second) const {
    return "when " + nameOf(second) + " is called " +
           (first == second ? "again" : "after " + nameOf(first));
  }

  /// The class of a method, or the first struct that a function is pointed to; ir::None if neither.
  ir::TypeId contextOf(Id id) const {
    for (const ir::Parameter &parameter : program.function(id).parameters)
      if (program.type(parameter.type).kind == ir::Type::Kind::Pointer &&
          program.pointee(parameter.type).kind == ir::Type::Kind::Record &&
          !program.isHandle(parameter.type) && !interface.isStreamOrWrapper(parameter.type))
        return parameter.type;
    return ir::None;
  }

  bool areRelated(Id a, Id b) const {
    const ir::Function &first = program.function(a);
    const ir::Function &second = program.function(b);
    if (!first.hasThis && !second.hasThis)
      return first.location.file == second.location.file;
    const auto fieldsOf = [&](Id id) { return interface.record(contextOf(id)).fields; };
    return first.hasThis && second.hasThis &&
           interface.record(contextOf(a)).name == interface.record(contextOf(b)).name &&
           fieldsOf(a) == fieldsOf(b);
  }

  /// A method that only reads a result has had no run of its own. One that is also `__device__`
  /// may be meant for an object in device memory.
  void addPlainMethods(Id first, llvm::SmallVectorImpl<Id> &group) {
    const llvm::StringRef object = interface.record(contextOf(first)).name;
    for (const Id id : exported)
      if (!object.empty() && !(program.info(id).summary & IsTracked) &&
          program.function(id).side == ir::Function::Side::Host &&
          interface.record(contextOf(id)).name == object && areRelated(first, id) &&
          isCalledBlindly(id) && profileOf(id).returns)
        group.push_back(id);
  }

  /// The functions that a caller might put between two calls, to order them.
  Sequence waitersBetween(Id first, Id second) {
    const auto [known, isNew] = waitersAfter.try_emplace(first);
    if (isNew)
      known->second = findWaiters(first);
    Sequence waiters = known->second;
    llvm::erase(waiters, second);
    return waiters;
  }

  Sequence findWaiters(Id first) {
    Sequence waiters;
    for (const Id id : exported) {
      if (id == first || !(program.info(id).summary & Waits) || kindOf(id) != FunctionKind::Plain ||
          !areRelated(first, id))
        continue;
      const Profile &profile = profileOf(id);
      if (!profile.returns || (profile.waits && !profile.releases))
        waiters.push_back(id);
    }
    return waiters;
  }

  const Profile &profileOf(Id id) {
    if (const auto known = profiles.find(id); known != profiles.end())
      return known->second;
    Harness harness(stage);
    harness.context.add<Profiler>(profiles[id]);
    harness.call(id);
    return profiles[id];
  }

  bool hasUnseenMethods(Id id) const {
    return program.function(id).hasThis && interface.hasUnseenMethods(contextOf(id));
  }

  /// Whether the last call races with an earlier one; if asked, only beyond a caller's control.
  bool races(const Sequence &calls, bool onlyBeyondCaller = false) {
    Harness harness(stage);
    Probe &probe = harness.context.add<Probe>();
    if (!llvm::all_of(llvm::drop_end(calls), [&](Id id) { return harness.call(id); }))
      return false;
    probe.lastCall = harness.context.invocations.size();
    harness.call(calls.back());
    return llvm::any_of(probe.races, [&](const auto &race) {
      return !onlyBeyondCaller ||
             isBeyondCaller(harness.context, calls.front(), race.first, race.second);
    });
  }

  void show(const Sequence &calls, uint8_t topics, std::string assumption) {
    Harness harness(stage);
    harness.show(topics);
    const bool isReached =
        llvm::all_of(llvm::drop_end(calls), [&](Id id) { return harness.call(id); });
    harness.assume(calls.back(), std::move(assumption));
    if (isReached)
      harness.call(calls.back());
  }

  /// Whether only the library can name the stream.
  bool isHidden(const Context &context, Id owner, Value stream) const {
    const ir::TypeId object = contextOf(owner);
    const std::optional<Value> home = context.fields.homeOf(stream);
    const std::optional<FieldKey> key = home ? context.fields.keyOf(*home) : std::nullopt;
    if (!key)
      return false;
    if (key->isGlobal)
      return !program.module.globals[key->id].isExternal;
    if (!program.function(owner).hasThis)
      return streamTraits(context, stream).isOwn;
    return !interface.takesStream(object) && !interface.exposesStream(object, true);
  }

  /// A caller that has a stream is expected to wait for it before it asks for a result, but cannot
  /// know that the host is about to overwrite the object's own memory.
  bool isBeyondCaller(Context &context, Id first, const Use &earlier, const Use &later) const {
    Values &values = context.values;
    const Value buffer = earlier.footprint.buffer;
    const std::optional<FieldKey> key = context.fields.keyOf(
        context.fields.homeOf(buffer).value_or(values.add(buffer, earlier.footprint.start)));
    const bool isOwn = key && (key->isGlobal ? !program.module.globals[key->id].isExternal
                                             : program.function(first).hasThis &&
                                                   (!program.module.fields[key->id].isPublic ||
                                                    values.traits(buffer).space != Space::Unknown));
    const auto isDefault = [&](const Use &use) { return values.kind(*use.stream) == Kind::Hidden; };
    const bool isEarlierHidden = isHidden(context, first, *earlier.stream);
    if (!later.stream)
      return isEarlierHidden ? isOwn || !program.function(first).hasThis
                             : isOwn && (later.mode == Mode::Write || isDefault(earlier));
    const auto isNonBlocking = [&](const Use &use) {
      return streamTraits(context, *use.stream).blocking == Blocking::No;
    };
    if (isDefault(earlier))
      return isOwn && isNonBlocking(later);
    return isEarlierHidden &&
           (isDefault(later) ? isNonBlocking(earlier) : isHidden(context, first, *later.stream));
  }

  bool mayRace(Id first, Id second) const {
    const Profile &later = profiles.at(second);
    return llvm::any_of(profiles.at(first).leftPending, [&](const auto &left) {
      const auto used = later.used.find(left.first);
      return used != later.used.end() && left.second.mayRaceWith(used->second);
    });
  }

  bool isLibrarysRace(Id first, Id second) {
    if (stage.isStrict)
      return races({first, second});
    if (hasUnseenMethods(first))
      program.concede("a method without a body here may order two calls", first, nullptr, 1);
    if (hasUnseenMethods(first) || !races({first, second}, true))
      return false;
    // Nobody expects to have to wait for a constructor.
    const Sequence waiters =
        kindOf(first) == FunctionKind::Constructor ? Sequence{} : waitersBetween(first, second);
    if (waiters.size() > MostWaiters)
      program.concede("two calls race, but too many methods might order them to try each", second,
                      nullptr, 1);
    return waiters.size() <= MostWaiters &&
           llvm::all_of(waiters, [&](Id waiter) { return races({first, waiter, second}); });
  }

  void tryPair(Id first, Id second, llvm::ArrayRef<Id> group) {
    const Profile &earlier = profiles.at(first);
    const Profile &later = profiles.at(second);
    const auto meet = [](const std::set<FieldKey> &a, const std::set<FieldKey> &b) {
      return llvm::any_of(a, [&](const FieldKey &key) { return b.contains(key); });
    };
    if (mayRace(first, second) && isLibrarysRace(first, second))
      show({first, second}, Races, after(first, second));
    if (earlier.leavesCapture && later.endsCapture && first != second && !hasUnseenMethods(first) &&
        waitersBetween(first, second).empty())
      show({first, second}, CaptureRules, after(first, second));
    if (kindOf(second) == FunctionKind::Destructor && !program.info(first).hasCaller &&
        meet(earlier.destroyed, later.destroyed))
      show({first, second}, Handles, "when the object is destroyed after " + nameOf(first));
    if (!earlier.beginsCapture || !earlier.endsCapture)
      return;
    if (later.launchesGraph)
      show({first, second}, GraphMemory, after(first, second));
    if (kindOf(second) != FunctionKind::Destructor && later.creates &&
        meet(earlier.captured, later.freed))
      for (const Id third : group)
        if (profiles.at(third).launchesGraph)
          show({first, second, third}, GraphMemory, after(first, third) + " and " + nameOf(second));
  }

  /// Library handles work on the streams that the object's set-up gave them.
  void trySetUp(Id first, llvm::ArrayRef<Id> group) {
    const ir::Type &object = interface.record(contextOf(first));
    const auto sharesObject = [&](Id id) {
      return interface.record(contextOf(id)).name == object.name;
    };
    const Profile &profile = profiles.at(first);
    if (object.name.empty() || !profile.creates || hasUnseenMethods(first) ||
        (program.function(first).hasThis ? kindOf(first) != FunctionKind::Constructor
                                         : profile.enqueues))
      return;
    Sequence setUp{first};
    for (const Id id : group)
      if (id != first && sharesObject(id) && profiles.at(id).setsStream &&
          !profiles.at(id).enqueues && !profiles.at(id).creates)
        setUp.push_back(id);
    if (setUp.size() == 1 && !profile.setsStream)
      return;
    for (const Id id : group) {
      if (llvm::is_contained(setUp, id) || !sharesObject(id) || !profiles.at(id).enqueues ||
          kindOf(id) != FunctionKind::Plain)
        continue;
      Sequence calls = setUp;
      calls.push_back(id);
      show(calls, Races, after(setUp.back(), id));
    }
  }

  /// Taking a stream suggests that calls on different streams are independent. Many libraries mean
  /// one call at a time, so this is strict.
  void tryTwoStreams(Id id) {
    const Profile &profile = profiles.at(id);
    if (!stage.isStrict || !profile.usesDeviceGlobal || profile.locks ||
        interface.isApplication() ||
        llvm::none_of(program.function(id).parameters, [&](const ir::Parameter &each) {
          return interface.isStreamOrWrapper(each.type);
        }))
      return;
    Harness harness(stage);
    OtherThread &other = harness.context.add<OtherThread>();
    harness.show(Races);
    const bool returns = harness.call(id);
    for (State &state : harness.paths())
      other.overlap(state);
    harness.assume(id, "when " + nameOf(id) + " is called for two streams at once");
    if (returns)
      harness.call(id, true);
  }

  Stage &stage;
  const Program &program;
  const Interface &interface;
  Profiles &profiles;
  llvm::SmallVector<Id> exported;
  std::map<Id, Sequence> waitersAfter;
};

} // namespace

void runLifeCycles(Stage &stage, Profiles &profiles) { LifeCycles(stage, profiles).run(); }

} // namespace streamtidy::engine
