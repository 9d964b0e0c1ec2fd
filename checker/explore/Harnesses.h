// The callers that are made up for library code.

#pragma once

#include "explore/Profile.h"
#include "explore/Stage.h"

namespace streamtidy::engine {

/// Runs the exported functions that are not in `judged` as if called from elsewhere, and profiles
/// them.
void runExports(Stage &stage, const std::set<ir::FunctionId> &judged, Profiles &profiles);

/// Plugs into a run what fills `Stage::givenStream`.
void watchGivenStreams(Stage &stage, Context &context);

/// Runs each function that leaves out a stream which it has, apart from its long callees.
void runOmitters(Stage &stage);

/// Runs exported functions during a capture, where the module shows that it expects one.
void runDuringCaptures(Stage &stage, const Profiles &profiles);

/// Runs the sequences of calls whose profiles show that one may trip over what another left.
void runLifeCycles(Stage &stage, Profiles &profiles);

/// Moves each owner of a handle, and destroys both objects.
void runMoves(Stage &stage);

} // namespace streamtidy::engine
