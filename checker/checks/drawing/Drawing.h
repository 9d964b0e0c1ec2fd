// Draws a finding's operations, with the records and waits around them.

#pragma once

#include "checks/Finding.h"
#include "cuda/order/Use.h"
#include "symex/Context.h"

namespace streamtidy {

// Each is empty if the run keeps no history.

Diagram drawRace(const engine::Context &context, const engine::Race &race);

/// For work that does not follow what a caller enqueued before the call, or else for work that
/// what the caller enqueues after the call does not follow.
Diagram drawContract(const engine::Context &context, const engine::Use &use, bool isCallerEarlier);

/// For any other finding: where its operations ran, in the names of that invocation.
Diagram drawOperations(const engine::Context &context, engine::Site main,
                       llvm::ArrayRef<engine::Site> others, engine::FrameId seenFrom);

} // namespace streamtidy
