// The calls in the user's code that enqueue or order work, whether or not any run reaches them.

#pragma once

#include "analysis/Program.h"

#include <map>

namespace streamtidy::engine {

/// A wait as the user wrote it, with its instruction in each instance of a template.
struct WaitCall {
  std::string callee;
  FunctionSet holders;
  Program::Instructions instructions;
  /// It is all that its function does, so the calls to that function are counted in its place.
  bool isWrapped = false;
};

bool isWait(const models::Effect &effect);

/// A launch, or a modelled call that enqueues work, records an event or waits.
bool isStreamOperation(const Program &program, const ir::Function &function,
                       const ir::Instruction &instruction);

/// The calls whose only purpose is to wait. A copy or a free that also waits is not one.
std::map<ir::Location, WaitCall> findWaits(const Program &program);

} // namespace streamtidy::engine
