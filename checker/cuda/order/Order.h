// The work that a path has enqueued and the host has not waited for.

#pragma once

#include "cuda/order/StreamTraits.h"
#include "cuda/order/Use.h"

namespace streamtidy::engine {

struct Order {
  // Each is sorted by key().
  std::vector<Access> pending;
  std::vector<Access> grouped; ///< Waiting for the end of a group of calls.
  std::vector<Access> freed;

  /// Streams that wait for a signal that may come from any work, even later work.
  std::vector<Value> blindStreams;
  /// Streams from outside whose flags the program has read, and is trusted to act on.
  std::vector<Value> inspectedStreams;
  unsigned groupDepth = 0;
};

class OrderDomain : public Domain {
public:
  using Domain::Domain;

  std::deque<Use> uses;
  std::map<Value, Operation> lastRecords; ///< On any path; only for explanations.
  /// The streams and events that were waited for or recorded on, on any path, each with its step.
  std::vector<std::pair<Value, uint64_t>> awaited;

  bool has(const State &state, Concern concern) const override;
  size_t countTracked(const State &state) const override {
    return state.of<Order>().pending.size();
  }
  bool canMerge(const State &a, const State &b) const override;
  void merge(Join &join, State &mine, const State &theirs) override;
  void split(State &state) override;
  void assume(State &state, Value condition, std::optional<Value> status) override;
  /// On an error path the program has other worries than order, and a failed wait causes no race.
  void fail(State &state, Value) override { forget(state); }
  void forget(State &state) override;
  void leaveLoop(State &state, Value condition, uint64_t start, bool isTied) override;
  void skipLoop(State &state, uint64_t start) override;
  void endThread(State &after, const State &before, Value thread) override;
  void joinThread(State &state, Value thread) override;
  bool withhold(State &state, const Unseen &unseen, const Reach &reach) override;
  void afterUnseen(State &state, const Unseen &unseen) override;
  bool access(State &state, const MemoryAccess &access) override;
  void poll(State &state, Value address, Value result) override;
  void endLifetime(State &state, Site site, Value pointer, llvm::StringRef text) override;

private:
  bool dropOrdered(State &state, const Unseen &unseen, const Reach &reach);
  void doubtLibraryStreams(State &state, const Call &call, const Reach &reach);
  void blurStreamsIn(State &state, Value object, ir::TypeId type);
};

} // namespace streamtidy::engine
