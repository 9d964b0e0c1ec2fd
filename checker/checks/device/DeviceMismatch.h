// The rule of stream-device-mismatch for the driver API.

#pragma once

#include "checks/Check.h"

namespace streamtidy {

inline constexpr llvm::StringLiteral MismatchName = "stream-device-mismatch";

/// An event is recorded on a stream of another context.
void watchContexts(engine::Context &context, Report &report);

} // namespace streamtidy
