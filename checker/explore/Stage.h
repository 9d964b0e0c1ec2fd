// What all the runs over one module share, and one such run.

#pragma once

#include "cuda/Machine.h"
#include "symex/Interpreter.h"

#include <functional>
#include <set>

namespace streamtidy::engine {

using RunId = uint32_t;

/// The hazards that a run can show. A harness that makes calls up answers only for some.
enum Topic : uint8_t {
  Leaks = 1,
  Races = 2,
  CaptureRules = 4,
  Handles = 8,
  GraphMemory = 16,
  Contracts = 32,
  Callbacks = 64,
  OmittedStreams = 128,
  AllTopics = 255,
};

class Audience {
public:
  virtual ~Audience() = default;
  /// Plugs listeners into a run. A run may be repeated, and then only the last time counts.
  virtual void attend(Context &context, RunId run, uint8_t topics) = 0;
  /// Drops what the run has shown so far.
  virtual void discard(RunId run) = 0;
  /// Whether a finding rests on the order of work, and so on the facts about fields.
  virtual bool hasOrderingFindings(RunId run) const = 0;
};

/// The part of an exploration that a change to the program may alter, to be run again.
struct Replay {
  std::vector<ir::FunctionId> entries;
  FunctionSet roots;     ///< The functions that met the change when a run began with them.
  FunctionSet functions; ///< All that may meet it.
  /// Asked before each run, which begins with that function, with the steps that the replay has
  /// taken.
  std::function<bool(uint64_t steps, ir::FunctionId)> mayRun;
};

struct Stage {
  const Program &program;
  bool isStrict;
  Audience &audience;
  FieldFacts facts;
  Coverage coverage = Coverage();
  Observer bystander;
  uint64_t steps = 0;
  uint64_t harnessSteps = 0;
  RunId nextRun = program.module.functions.size(); ///< An entry point's own run has its id.
  /// The functions of which a harness was cut short, or not run, for its cost.
  std::set<ir::FunctionId> unfinished;
  const Replay *replay = nullptr; ///< Null the first time.
  /// The functions that some run has given a stream which need not block.
  FunctionSet givenStream;
  std::optional<FunctionSet> focus; ///< If set, no run begins with any other function.

  /// Takes over what an entry point's run has added to a copy.
  void learnFrom(const Stage &copy);
};

/// A caller that is made up: it calls exported functions in turn, on one path.
class Harness {
public:
  /// For one call, and for all the harnesses of a module.
  static constexpr uint64_t CallBudget = 60'000;
  static constexpr uint64_t ModuleBudget = 2'000'000;

  explicit Harness(Stage &stage) : Harness(stage, stage.bystander) {}
  Harness(Stage &stage, Observer &observer);
  ~Harness();

  Machine context;

  /// From now on the checks of these topics watch.
  void show(uint8_t topics);
  /// Forgets the findings so far, and notes on the later ones what the caller of `id` does.
  void assume(ir::FunctionId id, std::string text);
  /// Each call gets the same object, the same context structs and, unless told, the same stream.
  /// False if it did not return within the budget.
  bool call(ir::FunctionId id, bool hasNewStream = false);
  /// With these as its first arguments, and unknown ones for the rest.
  bool callOn(ir::FunctionId id, llvm::ArrayRef<Value> objects);
  States &paths() { return states; }

private:
  llvm::SmallVector<Value, 6> argumentsFor(ir::FunctionId id);
  bool enter(ir::FunctionId id, llvm::ArrayRef<Value> arguments);

  Stage &stage;
  Interpreter interpreter;
  std::optional<RunId> run;
  States states = States(1);
  llvm::StringMap<Value> shared; ///< By the name of the type.
  std::optional<Value> stream;
};

} // namespace streamtidy::engine
