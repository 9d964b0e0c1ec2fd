// What each path has done with streams, so that a finding can be drawn.
//
// The events of all paths form one graph, in which a merge has two predecessors. A state only holds
// its latest event, so forking and merging cost next to nothing.

#pragma once

#include "cuda/Listener.h"

namespace streamtidy::engine {

class History : public Listener {
public:
  /// A later event has a greater index. 0 is the start of the run.
  using Index = uint32_t;

  struct Event : Operation {
    enum class Kind : uint8_t { Merge, Call, Work, Record, Wait, HostWait };

    Kind kind = Kind::Merge;
    std::optional<Value> subject; ///< What is recorded or awaited; absent for the whole device.
    size_t firstUse = 0;          ///< The serial of the next use that was made.
    std::array<Index, 2> previous{};
  };

  explicit History(Context &context) : Listener(context) { Machine::of(context).history = this; }

  const Event &operator[](Index index) const { return events[index]; }
  static Index latest(const State &state);
  /// The last thing that the site did, up to the use with that serial; 0 if it did nothing.
  Index find(Site site, size_t serial = SIZE_MAX) const;
  /// The events, in order, that lie on every path to `last` which goes through `first`.
  std::vector<Index> dominators(Index first, Index last) const;

  void merge(Join &join, State &mine, const State &theirs) override;
  void beforeEffect(State &state, const Call &call, const models::Effect &effect) override;
  void afterEffect(State &, const Call &, const models::Effect &) override { isInEffect = false; }
  void onEnqueue(State &state, const Operation &work, llvm::ArrayRef<Touch>) override;
  void onRecord(State &state, const Operation &record, Value event) override;
  void onWait(State &state, const Operation &wait, std::optional<Value> timeline) override;

private:
  void add(State &state, Event::Kind kind, const Operation &operation,
           std::optional<Value> subject = std::nullopt);

  std::vector<Event> events = std::vector<Event>(1);
  bool isInEffect = false;
};

} // namespace streamtidy::engine
