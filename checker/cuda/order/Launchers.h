// Unseen callees that have the shape of `void scale(float *out, const float *in, cudaStream_t)`.

#pragma once

#include "symex/Domain.h"

namespace streamtidy::engine {

/// It takes one stream and device buffers, and has no way to hand a result to the host or to order
/// another stream.
bool isLauncher(Context &context, State &state, const Unseen &unseen);

} // namespace streamtidy::engine
