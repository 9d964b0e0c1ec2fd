// Counts what the runs over a module make of the user's stream operations and waits.

#pragma once

#include "analysis/StreamCalls.h"
#include "checks/Analysis.h"
#include "explore/Stage.h"

namespace streamtidy {

struct Census {
  /// Where the runs met one wait, on paths where nothing had failed.
  struct Meetings {
    FunctionSet roots;   ///< The functions that an entry point or a harness began with.
    FunctionSet entries; ///< The entry points in which it had something to wait for.
    bool hasWork = false;
  };

  explicit Census(const engine::Program &program);

  void attend(engine::Context &context, engine::RunId run);
  std::vector<StreamOperation> operations() const;

  const engine::Program &program;
  const std::map<ir::Location, engine::WaitCall> waits;
  std::map<ir::Location, Meetings> meetings;
  /// The calls that some run made with streams that it knew.
  llvm::DenseSet<const ir::Instruction *> followed;
  llvm::DenseMap<ir::FunctionId, uint64_t> stepsOfEntries;
  std::mutex mutex; ///< Runs may count at the same time.
};

} // namespace streamtidy
