// What is not known of Python code, and the findings that this keeps back.

#include "cuda/capture/Captures.h"
#include "cuda/order/Streams.h"
#include "python/Arrays.h"
#include "python/Runtime.h"

namespace streamtidy::engine::python {

void Arrays::watchOrder(State &state, llvm::function_ref<void()> order) {
  const auto before = llvm::map_to_vector<32>(state.of<Order>().pending, std::mem_fn(&Access::key));
  order();
  const std::vector<Access> &after = state.of<Order>().pending;
  for (const uint32_t serial : before)
    if (!std::ranges::binary_search(after, serial, {}, &Access::key))
      ordered.insert({serial, 0});
  for (const Access &access : after)
    for (const Value follower : access.followers)
      if (follower != access.use->stream)
        ordered.insert({access.key(), follower.id});
}

void Arrays::forgetAll(State &state) {
  watchOrder(state, [&] { context.tell(&Domain::forget, state); });
  Captures(context, state).doubt();
}

bool Arrays::reachesHandle(State &state, const Arguments &arguments) {
  return llvm::any_of(
      reach(state, llvm::map_to_vector(arguments.list, std::mem_fn(&Argument::value))),
      [&](uint32_t id) {
        return objects.hasClass(Value{id}, StreamClass) || objects.hasClass(Value{id}, EventClass);
      });
}

bool Arrays::withhold(State &state, llvm::ArrayRef<Value> given, bool mayWait, bool mayEndCapture) {
  std::vector<Access> &pending = state.of<Order>().pending;
  const size_t before = pending.size();
  const llvm::DenseSet<uint32_t> reached = reach(state, given);
  bool hasArray = false, hasHandle = false;
  for (const uint32_t id : reached) {
    const Value value{id};
    hasArray |= objects.isArray(value);
    hasHandle |= objects.hasClass(value, StreamClass) || objects.hasClass(value, EventClass);
    mayWait |= values.kind(value) == Kind::Function &&
               context.program.info(values[value].number).summary & Waits;
    if (values.kind(value) == Kind::Object || objects.sortOf(value) == Sort::Array)
      keep(value);
  }
  for (const Value value : given)
    for (const Value leaf : objects.leaves(value))
      if (objects.sortOf(leaf) == Sort::Handle)
        objects[leaf].isHandedOut = true;
  if (mayWait) {
    forgetAll(state);
    return before > 0;
  }
  if (hasHandle || mayEndCapture)
    Captures(context, state).doubt();
  watchOrder(state, [&] {
    llvm::erase_if(pending, [&](const Access &access) {
      // Code that is given a tensor may ask for its value, which completes a download.
      return isAmong(access.use->footprint.buffer, reached) ||
             (hasArray && sideOf(access.use->footprint.buffer) == Side::Pinned) ||
             llvm::any_of(access.followers,
                          [&](Value follower) { return isAmong(follower, reached); });
    });
  });
  return pending.size() < before;
}

void Arrays::noteProduct(State &state, Site site, Value result) {
  const Value stream = runtime.currentStream(state);
  if (site.isValid() && values.kind(stream) == Kind::Object &&
      !Captures(context, state).isActive() &&
      llvm::any_of(objects.of(result).sources,
                   [&](Value given) { return objects.mayBeArray(given); }))
    products.push_back({&Streams(context, state).mark({site, stream}), result});
}

void Arrays::onEnqueue(State &state, const Operation &, llvm::ArrayRef<Touch>) {
  conditions[Machine::of(context).order.uses.size()].assign(state.constraints.facts().begin(),
                                                            state.constraints.facts().end());
}

/// Whether the use is waited for on other paths, under a condition that may be the very one under
/// which the wait is needed: `if point == self.copy_point: ...`, `if point == self.sync_point:
/// ...`.
bool Arrays::mayGoWithWait(const Use &earlier, const Use &later) const {
  // A wait for the device now and then, as for a log, is not what keeps a block from being reused.
  if (later.mode == Mode::Free)
    return ordered.contains({earlier.serial, later.stream->id});
  if (!wasOrdered(earlier, later.stream))
    return false;
  // A stream from outside may be the other one whenever the wait is skipped.
  const auto isKnown = [&](std::optional<Value> stream) {
    return stream && (values.kind(*stream) == Kind::Object || values.kind(*stream) == Kind::Hidden);
  };
  if (!isKnown(earlier.stream) || !isKnown(later.stream))
    return true;
  const auto conditionsOf = [&](const Use &use) -> const auto & {
    return std::prev(conditions.upper_bound(use.serial))->second;
  };
  return !llvm::all_of(conditionsOf(earlier), [&](const Fact &test) {
    return llvm::is_contained(conditionsOf(later), test);
  });
}

bool Arrays::excuses(const Access &earlier, const Use &later) {
  const Use &use = *earlier.use;
  const Value block = use.footprint.buffer;
  if (!overlap(use.footprint.start, later.footprint.start))
    return true;
  const bool lacksOnlyRecord = earlier.nearMiss.wait.isValid() && wasOrdered(use, later.stream);
  if (!earlier.guard.empty() && (lacksOnlyRecord || mayGoWithWait(use, later))) {
    context.concede("a wait that only some paths make is taken to be deliberate");
    return true;
  }
  // An attribute that was given up is created anew by `if self.stream is None: ...`.
  if (const llvm::StringRef name = values.traits(*use.stream).name;
      later.stream && name.starts_with("self.") && !name.contains('[') &&
      name == values.traits(*later.stream).name)
    return true;
  if (later.mode == Mode::Free) {
    const Object &object = objects.of(block);
    if (!object.recordedOn.empty() && llvm::any_of(object.recordedOn, [&](Value known) {
          return known == use.stream || values.is(known, Vague);
        }))
      return true;
  }
  if (use.serial < boundary && later.mode != Mode::Free && !countsAcrossCalls(use, later))
    return true;
  if (objects.isArray(block))
    return false;
  doubtedRaces.emplace_back(&use, later);
  return true;
}

void Arrays::settleDoubts() {
  std::set<std::pair<std::optional<Value>, std::optional<Value>>> reported;
  for (const auto &[earlier, later] : doubtedRaces)
    if (objects.isArray(later.footprint.buffer) &&
        reported.emplace(std::minmax(earlier->stream, later.stream)).second)
      notify(context, &Listener::onRace, Race{*earlier, later});
  doubtedRaces.clear();
}

} // namespace streamtidy::engine::python
