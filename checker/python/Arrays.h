// Tensors and arrays: their views, the work that touches them, and when their memory is freed.
//
// This is also the listener that keeps back the races which Python's unknowns cannot support.

#pragma once

#include "cuda/Listener.h"
#include "python/Objects.h"

#include <map>

namespace streamtidy::engine::python {

class Runtime;

class Arrays : public Listener {
public:
  Arrays(Context &context, Runtime &runtime);

  /// Keeps values alive that only the engine or a caller's registers hold.
  class Pin {
  public:
    Pin(Arrays &arrays, llvm::ArrayRef<Value> held, const State *registers = nullptr);
    Pin(const Pin &) = delete;
    ~Pin() { arrays.pinned.resize(size); }

  private:
    Arrays &arrays;
    size_t size;
  };

  /// What an operator does to its operands, and what it gives.
  struct Work {
    Operation operation;
    llvm::SmallVector<Argument, 4> reads;
    llvm::SmallVector<Argument, 2> writes;
    bool makesResult = false;
    bool writesResult = true;
    Side side = Side::LikeArguments; ///< Of the result.
    std::optional<Value> like;       ///< What stands for the arguments in that.
    bool blocks = false;
  };

  /// What an unseen callee returned on a side stream.
  struct Product {
    const Use *marker;
    Value result;
  };

  /// The operation that is running may be on numbers.
  bool isTentative = false;
  /// Asked about each race with a use from before this serial number, whether it counts.
  uint32_t boundary = 0;
  std::function<bool(const Use &earlier, const Use &later)> countsAcrossCalls;
  std::vector<Product> products;

  // Views.cpp
  /// A view of all elements, in a layout that `how` and the operands tell from others.
  Value view(Value array, llvm::StringRef how, llvm::ArrayRef<Value> operands = {});
  Value part(Value array, Value first, Value count);
  Value index(State &state, Value array, Value index);
  Side sideOf(Value array) const;
  bool isOnDeviceInCapture(Value array) const;
  /// The view whose memory the array has now. That is itself, until `.data` is assigned.
  Value storageOf(State &state, Value array);
  void replaceStorage(State &state, Value array, Value replacement);
  /// The arrays among the arguments and in their lists, each with the guard under which it is one.
  llvm::SmallVector<std::pair<Argument, Guard>, 4> expand(State &state,
                                                          llvm::ArrayRef<Argument> arguments);

  // Work.cpp
  Touch touchOf(const Argument &array, Mode mode, const Guard &guard = {});
  Value operate(State &state, const Work &work);
  /// Without a target, it makes one on `side`. Gives the target.
  Value copy(State &state, const Operation &operation, std::optional<Argument> target, Side side,
             const Argument &source, bool blocks);
  /// Gives its event, unless it blocks the stream.
  std::optional<Value> runCollective(State &state, Work work, bool isAsynchronous);
  void runKernel(State &state, const Operation &operation, Value kernel,
                 const Arguments &arguments);
  void accessFromHost(State &state, Site site, const Argument &array, Mode mode);

  // Lifetimes.cpp
  /// Frees the arrays that nothing refers to any more. Without a site, a function has returned.
  void collect(State &state, Site site);
  /// Code out of view holds it from now on.
  void keep(Value value);
  /// A caller holds it, and does nothing with it.
  void hold(Value value) { kept.push_back(value); }
  /// `isOrdered`: the free is work on the stream, as with `cudaFreeAsync`.
  void freeStorage(State &state, Site site, const Argument &array, std::optional<Value> stream,
                   bool isOrdered);
  void recordStream(State &state, const Argument &array, Value stream);
  /// The allocator of this stream hands out a block, which may be any that it got back.
  void reuseBlocks(State &state, Value stream);
  /// An entry point has returned, and its caller allocates.
  void reuseBlocksAfterwards(State &state);
  /// An attribute that owned the array's memory has been given something else.
  void disown(State &state, Site site, Value array);
  /// All that the values lead to.
  llvm::DenseSet<uint32_t> reach(State &state, llvm::ArrayRef<Value> roots, bool onlyOwned = false);
  /// All that the program can still name.
  llvm::DenseSet<uint32_t> reachAll(State &state);
  bool isAmong(Value value, const llvm::DenseSet<uint32_t> &reached) const;
  void merge(Join &join, State &mine, const State &theirs) override;
  void split(State &state) override;

  // Doubts.cpp
  /// Gives up what an unseen callee may order or keep. Returns whether there was any work.
  bool withhold(State &state, llvm::ArrayRef<Value> given, bool mayWait, bool mayEndCapture);
  using Listener::withhold;
  bool reachesHandle(State &state, const Arguments &arguments);
  void forgetAll(State &state);
  /// Runs something that may order work, and notes what it did order.
  void watchOrder(State &state, llvm::function_ref<void()> order);
  void noteProduct(State &state, Site site, Value result);
  /// Whether any path has ordered the use before the stream, or before the host.
  bool wasOrdered(const Use &use, std::optional<Value> stream) const {
    return ordered.contains({use.serial, 0}) ||
           (stream && ordered.contains({use.serial, stream->id}));
  }
  void onEnqueue(State &state, const Operation &, llvm::ArrayRef<Touch>) override;
  bool excuses(const Access &earlier, const Use &later) override;
  /// Reports the races on values that have turned out to be arrays.
  void settleDoubts();

private:
  bool overlap(Value a, Value b) const;
  Value makeArray(State &state, const Operation &operation, Side side);
  /// It may be the host's, and so may what it was computed from.
  void markAsHosts(Value array);
  void waitOnHost(State &state, const Operation &operation, bool isCertain);

  void release(State &state, Site site, Value block, std::optional<Value> stream);
  bool isRecorded(State &state, Value block, Value stream);
  void thinOut(State &state);
  bool mayGoWithWait(const Use &earlier, const Use &later) const;

  Runtime &runtime;
  Objects &objects;
  std::vector<Value> pinned;
  std::vector<Value> kept;
  std::optional<Value> collectiveStream;
  uint32_t releases = 0;
  size_t liveObjects = 0;
  /// The uses that some path has ordered before a stream, or before the host, which is 0.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> ordered;
  /// The conditions under which each operation ran, by the serial number of its first use.
  std::map<uint32_t, std::vector<Fact>> conditions;
  std::deque<std::pair<const Use *, Use>> doubtedRaces;
};

} // namespace streamtidy::engine::python
