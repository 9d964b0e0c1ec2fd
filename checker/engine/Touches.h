// Turns loads, stores, kernel bodies and host functions into the buffers that they touch.

#pragma once

#include "engine/Context.h"

namespace streamtidy::engine {

class Interpreter;

/// An access by the running code: checked against pending work, or recorded for the kernel or host
/// function that makes it. False if the memory is the device's, whose contents are not tracked.
bool touchMemory(Context &context, State &state, Site site, Value address, Value bytes, Mode mode);

/// The result of a volatile or atomic read by a kernel or a host function.
Value readSignal(Context &context, Value address);

/// A loop that ends on such a result, and on no other data, waits for whoever sets it. A retry loop
/// compares it with an earlier read.
void noteLoopTest(Context &context, Value condition);

/// Host memory is freed or leaves its scope.
void releaseHostMemory(Context &context, State &state, Site site, Value pointer,
                       llvm::StringRef text = "");

/// Adds one touch for each buffer that the address may be in.
void addTouch(Context &context, const State &state, std::vector<Touch> &touches, Value address,
              Value bytes, Mode mode, llvm::StringRef text);

/// If the touch writes, what the host knew of those bytes no longer holds.
void noteWrittenOutOfView(Context &context, State &state, const Touch &touch, Site writer);

struct Launch {
  struct Argument {
    Value value;
    llvm::StringRef text;
  };

  Operation operation;
  Value kernel;
  std::optional<std::array<Value, 2>> shape; ///< The addresses of the grid's and the block's dim3.
  llvm::SmallVector<Argument, 8> arguments;
};

void enqueueKernel(Interpreter &interpreter, State &state, const Launch &launch);
void enqueueHostFunction(Interpreter &interpreter, State &state, const Operation &operation,
                         Value function, Value data, llvm::StringRef dataText);

} // namespace streamtidy::engine
