// The caller that no file shows. Before the call it has enqueued work on its stream that uses the
// memory which the arguments reach, and after the call it enqueues more.
//
// That work is one marker, so the ordinary rules of order decide what follows it.

#pragma once

#include "cuda/Listener.h"

namespace streamtidy::engine {

class Contract : public Listener {
public:
  enum class Role : uint8_t {
    Callers, ///< With several, any may be the one.
    Default,
    Own, ///< The function or its object made it, and no caller can have it.
    Unknown,
  };

  explicit Contract(Context &context);

  /// `stream 's'`; empty if the function has no stream.
  const std::string &streamName() const { return name; }
  /// Also a stream that only the run finds in the arguments: `auto s = (cudaStream_t)handle;`
  const std::string &nameOfStreamInUse() const { return name.empty() ? foundName : name; }
  /// The address of the method's object.
  std::optional<Value> object() const { return self; }

  Role roleOf(Value stream) const;
  bool isFromArguments(Value value) const;
  bool isOnCallersMemory(const Touch &touch) const;
  /// Memory that the method's object had before the call, and that earlier calls may still use.
  bool isOnObjectsMemory(const Touch &touch) const;
  /// Whether work on the stream, under the guard, can overtake the caller's earlier work.
  bool isUnfenced(State &state, Value stream, const Guard &guard);
  /// Whether the caller's later work can overtake the access, once the function has returned.
  bool isUnjoined(State &state, const Access &access);
  /// Whether the path has waited for anything in so many words, as opposed to perhaps.
  bool hasWaited(const State &state) const;
  /// Whether the guard can hold while the caller's streams are created ones that need not block.
  bool holdsForCreatedStream(State &state, const Guard &guard) const;
  /// Whether the stream was made to wait for the caller's, which shows that it is another one.
  bool isForked(Value stream) const { return llvm::is_contained(forks, stream); }

  void enter(State &state, const Call &call, FrameId frame) override;
  void merge(Join &join, State &mine, const State &theirs) override;
  bool withhold(State &state, const Unseen &unseen, const Reach &reach) override;
  void onStream(State &state, Value stream) override;
  void beforeEffect(State &state, const Call &call, const models::Effect &effect) override;

private:
  void open(State &state, const Call &call, FrameId frame);
  bool mayChooseStream(ir::TypeId holder, bool isThis);
  bool isRootedIn(Value value, llvm::ArrayRef<Value> roots, unsigned depth = 0) const;
  bool isOnMemoryOf(const Touch &touch, llvm::ArrayRef<Value> roots) const;
  Value streamArgument(State &state, const Call &call, size_t index);
  void standForCaller(State &state, Value timeline);

  std::string name;
  std::string foundName;

  std::optional<Value> self;
  bool isStreamInObject = false;
  bool isStreamExposed = false;
  const Use *earlierWork = nullptr;
  llvm::SmallVector<Value, 8> arguments; ///< Without `this`.
  llvm::SmallVector<Value, 8> memoryRoots;
  llvm::SmallVector<Value, 2> callersStreams; ///< Those met so far.
  llvm::SmallVector<Value, 2> defaults;       ///< What omitted stream arguments turned out to be.
  llvm::SmallVector<Value, 2> forks;
};

} // namespace streamtidy::engine
