// What all the paths of one entry point share.

#pragma once

#include "engine/Fields.h"
#include "engine/Observer.h"
#include "engine/Program.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace streamtidy::engine {

/// Collects what a kernel or a host function touches, while its body runs.
struct Recording {
  bool isKernel = false;
  Value kernel;
  Value since;                   ///< Objects from here on are its own.
  std::array<Value, 12> indices; ///< threadIdx, blockIdx, blockDim and gridDim.
  llvm::SmallVector<Dimension, 6> dimensions;
  Constraints atLaunch;
  std::vector<Touch> touches;
  std::map<Value, Value> signalReads;        ///< The buffer of each volatile or atomic read.
  llvm::SmallVector<Value, 1> polledBuffers; ///< A loop runs until such a read says so.
  bool signalsHost = false;
};

struct Context {
  Context(const Program &program, FieldFacts &facts, Observer &observer, bool isStrict = false)
      : program(program), observer(observer), isStrict(isStrict), fields(program, values, facts) {}

  const Program &program;
  Observer &observer;
  bool isStrict;
  /// The entry point is called from this module, out of the engine's sight, so its callers have
  /// already decided which of its streams block.
  bool hasHiddenCallers = false;

  Values values;
  Fields fields;
  Memory constants; ///< The globals that never change.
  std::deque<Choice> choices;
  std::deque<Use> uses;
  std::vector<Invocation> invocations;
  std::map<Value, GraphContents> graphs;  ///< By version; each path knows its graphs' versions.
  std::map<Value, Operation> lastRecords; ///< On any path; only for explanations.
  std::deque<Capture> endedCaptures;      ///< On any path; those that recorded events.
  /// Resources that some path released or handed on, and captures that some path ended.
  llvm::DenseSet<uint32_t> settled;
  /// The streams and events that were waited for or recorded on, in order and on any path.
  std::vector<Value> awaited;
  /// The unknown values that have bounded a loop, each with the first such loop's branch.
  llvm::DenseMap<uint32_t, Site> loopBounds;
  Recording *recording = nullptr;
  unsigned summaryDepth = 0; ///< How many running loops are in the iteration for all the rest.
  /// The oldest counter of the running loops that only compute.
  std::optional<Value> sweepingSince;

  uint64_t steps = 0;
  bool hasSpentBudget = false;
  llvm::StringMap<uint64_t> withholdingCallees;

  const ir::Function &functionAt(FrameId frame) const {
    return program.function(invocations[frame].function);
  }
};

} // namespace streamtidy::engine
