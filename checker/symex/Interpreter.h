// Runs a function on symbolic values, along all its paths at once, inlining its callees.
//
// Budgets count steps, never time, so results are the same on every machine.

#pragma once

#include "symex/Context.h"

namespace streamtidy::engine {

/// What the runs over one module learn about its functions.
struct Coverage {
  llvm::DenseSet<ir::FunctionId> entered;
  llvm::DenseSet<ir::FunctionId> finished; ///< They fitted a budget at least once.
  /// Their bodies outran a budget, and count as unseen for the rest of that entry point. Steps cost
  /// more in a large state, so later entry points skip only those that never finished.
  llvm::DenseSet<ir::FunctionId> tooCostly;
  /// How often each detached body has outrun its budget.
  llvm::DenseMap<ir::FunctionId, unsigned> overruns;
};

class Interpreter {
public:
  static constexpr uint64_t EntryBudget = 400'000;

  Interpreter(Context &context, Coverage &coverage) : context(context), coverage(coverage) {}

  Context &context;

  /// An unknown value for each parameter, named after it.
  llvm::SmallVector<Value, 6> unknownArguments(ir::FunctionId function);
  /// Returns the paths that leave the function, by a return or by an exception.
  States runEntry(ir::FunctionId function, llvm::ArrayRef<Value> arguments, State state = {},
                  uint64_t budget = EntryBudget);
  /// Runs a body apart from the path, on a budget of its own; false if that ran out.
  bool runDetached(ir::FunctionId function, llvm::ArrayRef<Value> arguments, Site site, Value since,
                   const State &state);
  /// For `Context::runOperation`, which finds the callee itself. Absent if the budget ran out.
  std::optional<States> runCallee(const Call &call, State state, uint64_t budget);
  unsigned depthOfLoops() const { return loopDepth; }

private:
  using Position = BlockOrder::Position;

  struct Loop {
    enum class Pass : uint8_t {
      Exact,
      Summary, ///< One iteration that stands for all the remaining ones.
      Leave,   ///< After that, only as far as the way out.
    };

    Position head;
    Position end;
    uint8_t summary;
    unsigned iteration = 0;
    bool isBoundKnown = true;
    bool hasUnknownBreak = false;
    Pass pass = Pass::Exact;
    uint64_t start = 0; ///< The step at which it began.
    Value counter;      ///< How many iterations came before the summary.
    /// The conditions of its exits, each with the iteration that first tested it.
    std::map<Value, unsigned> exitTests;
    /// The paths that run no iteration, until the others have shown what it waits for.
    std::vector<std::pair<ir::BlockId, State>> skipping;

    bool contains(Position position) const { return head <= position && position < end; }
    bool mayOrder() const { return summary & (Waits | CallsUnseen | CallsPointer); }
  };

  struct Frame {
    FrameId id;
    const ir::Function &function;
    const BlockOrder &order;
    uint64_t stepLimit;
    Frame *caller;
    std::vector<States> inbox; ///< The paths that wait at each block.
    States exits;
    llvm::SmallVector<Value, 8> locals;
    Loop *loop = nullptr;
    bool isAborted = false;
  };

  // Interpreter.cpp: blocks and instructions.
  void runBlocks(Frame &frame, Position begin, Position end);
  void runBlock(Frame &frame, Position position);
  void execute(Frame &frame, const ir::Instruction &instruction, States &states);
  /// `handles[k]` is one handle for each k, so that waiting for it is not waiting for them all.
  void splitOnElement(Frame &frame, const ir::Instruction &load, States &states);
  Value compute(Frame &frame, const ir::Instruction &instruction, State &state);
  void observe(Frame &frame, const ir::Instruction &instruction, Value &result, State &state);
  Value arithmetic(const ir::Instruction &instruction, Value a, Value b, State &state);
  Value intrinsic(const ir::Instruction &instruction, llvm::ArrayRef<Value> operands);
  Value load(Site site, Value address, State &state);
  void changeMemory(Frame &frame, const ir::Instruction &instruction, State &state);
  void leaveBlock(Frame &frame, Position position, const ir::Instruction &instruction, State state);
  void branch(Frame &frame, Position position, const ir::Instruction &instruction, State state);
  void send(Frame &frame, ir::BlockId target, State state);
  void unwind(Frame &frame, ir::BlockId target, State state);
  Value operand(Frame &frame, const State &state, ir::Operand operand);
  Value globalAddress(ir::GlobalId id);
  static void assign(State &state, ir::Register reg, Value value);

  // Loops.cpp
  void runLoop(Frame &frame, Position head);
  void runIteration(Frame &frame, Loop &loop);
  void summarize(Frame &frame, Loop &loop, llvm::ArrayRef<State> history);
  /// Whether a path may take this edge of a branch. `fork` is the condition, if it was open.
  bool admitLoopEdge(Frame &frame, Position from, Position to, Position other,
                     std::optional<Value> fork, State &state);
  /// Whether the branch leaves the loop on a condition that an earlier iteration tested.
  bool repeatsExitTest(Frame &frame, const ir::Instruction &branch, Value condition);
  /// Takes over a path that leaves the loop before its first iteration.
  void skipLoop(Frame &frame, ir::BlockId target, State state);
  /// In a summary, `it != end` means `it < end`: the loop has not run past its bound.
  Value asBoundTest(const Frame &frame, const ir::Instruction &branch, Value condition);
  void noteWrap(uint64_t slots);
  unsigned iterationLimit(const Loop &loop) const;

  // Calls.cpp
  void call(Frame &frame, const ir::Instruction &instruction, States &states);
  void launch(Frame &frame, const ir::Instruction &instruction, States &states);
  Call resolveCall(Frame &frame, const ir::Instruction &instruction, State &state,
                   bool &isTargetKnown);
  States dispatch(const Call &call, bool isTargetKnown, State state);
  bool isTooCostly(ir::FunctionId function) const;
  std::optional<uint64_t> budgetFor(const Call &call, const State &state) const;
  /// Absent if the budget ran out.
  std::optional<States> invoke(const Call &call, State state, uint64_t stepLimit);
  void finishInvocation(Frame &frame, const Call &call, Value born);

  // Threads.cpp
  States runThread(const Call &call, State state);

  Coverage &coverage;
  Frame *current = nullptr;
  unsigned callDepth = 0;
  unsigned loopDepth = 0;
  unsigned ringSize = 0; ///< The most slots that an index has gone round in the outermost loop.
  uint64_t detachedSteps = 0;
  llvm::DenseSet<ir::FunctionId> tooCostlyHere;
  llvm::DenseMap<ir::GlobalId, Value> globals;
  llvm::DenseSet<uint32_t> finishedThreads;
};

} // namespace streamtidy::engine
