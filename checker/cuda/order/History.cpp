// A merged state no longer knows which side a finding lies on, so only what both did is drawn.

#include "cuda/order/History.h"

#include "cuda/order/Order.h"

namespace streamtidy::engine {
namespace {

struct Latest {
  History::Index index = 0;
};

} // namespace

History::Index History::latest(const State &state) { return state.of<Latest>().index; }

History::Index History::find(Site site, size_t serial) const {
  for (Index index = events.size() - 1; index > 0; --index)
    if (events[index].site == site && events[index].firstUse <= serial &&
        (events[index].stream || events[index].kind == Event::Kind::Call))
      return index;
  return 0;
}

std::vector<History::Index> History::dominators(Index first, Index last) const {
  // After `first`, only its descendants get a parent. Indices are in topological order, so one pass
  // of Cooper, Harvey and Kennedy's algorithm is enough.
  std::vector<Index> parents(std::max(first, last) + 1, ir::None);
  const auto meet = [&](Index a, Index b) {
    while (a != b)
      a > b ? a = parents[a] : b = parents[b];
    return a;
  };
  parents[0] = 0;
  for (Index index = 1; index < parents.size(); ++index)
    for (const Index previous : events[index].previous)
      if (parents[previous] != ir::None && (index <= first || previous >= first))
        parents[index] = parents[index] == ir::None ? previous : meet(parents[index], previous);
  std::vector<Index> chain;
  for (Index index = last >= first && parents[last] != ir::None ? last : first; index > 0;
       index = parents[index])
    chain.push_back(index);
  std::ranges::reverse(chain);
  return chain;
}

void History::add(State &state, Event::Kind kind, const Operation &operation,
                  std::optional<Value> subject) {
  const Index previous = std::exchange(state.of<Latest>().index, events.size());
  events.push_back(
      {operation, kind, subject, Machine::of(context).order.uses.size(), {previous, previous}});
}

void History::merge(Join &, State &mine, const State &theirs) {
  if (latest(mine) == latest(theirs))
    return;
  add(mine, Event::Kind::Merge, {});
  events.back().previous[1] = latest(theirs);
}

void History::beforeEffect(State &state, const Call &call, const models::Effect &effect) {
  isInEffect = true;
  if (!context.detachedSince && (models::schemaOf(effect.kind).summary & IsTracked) &&
      events[latest(state)].site != call.site)
    add(state, Event::Kind::Call, {call.site});
}

void History::onEnqueue(State &state, const Operation &work, llvm::ArrayRef<Touch>) {
  add(state, Event::Kind::Work, work);
}

void History::onRecord(State &state, const Operation &record, Value event) {
  add(state, Event::Kind::Record, record, event);
}

void History::onWait(State &state, const Operation &wait, std::optional<Value> timeline) {
  // That an unseen callee waits is only a guess.
  if (isInEffect)
    add(state, wait.stream ? Event::Kind::Wait : Event::Kind::HostWait, wait, timeline);
}

} // namespace streamtidy::engine
