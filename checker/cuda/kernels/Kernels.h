// Turns the bodies of kernels and host functions into the buffers that they touch.

#pragma once

#include "cuda/Machine.h"
#include "cuda/order/Use.h"

namespace streamtidy::engine {

/// Collects what a kernel or a host function touches, while its body runs.
struct Recording {
  bool isKernel = false;
  Value kernel;
  Site site;                     ///< Where it is enqueued.
  Value since;                   ///< Objects from here on are its own.
  std::array<Value, 12> indices; ///< threadIdx, blockIdx, blockDim and gridDim.
  llvm::SmallVector<Dimension, 6> dimensions;
  Constraints atLaunch;
  std::vector<Touch> touches;
  std::map<Value, Value> signalReads;        ///< The buffer of each volatile or atomic read.
  llvm::SmallVector<Value, 1> polledBuffers; ///< A loop runs until such a read says so.
  bool signalsHost = false;
};

class KernelDomain : public Domain {
public:
  using Domain::Domain;

  /// Null unless the body of a kernel or a host function is running.
  Recording *recording() const { return context.detachedSince ? innermost : nullptr; }
  /// False if the body was too long to run to its end.
  bool run(Interpreter &interpreter, const State &state, Site site, ir::FunctionId function,
           llvm::ArrayRef<Value> arguments, Recording &recording);
  /// False if the memory is the device's, whose contents are not tracked.
  bool touch(State &state, Site site, Value address, Value bytes, Mode mode);

  /// A loop that ends on the result of a volatile or atomic read, and on no other data, waits for
  /// whoever sets it. A retry loop compares it with an earlier read.
  void leaveLoop(State &state, Value condition, uint64_t start, bool isTied) override;
  void launch(State &state, Interpreter &interpreter, Value kernel, const Call &call) override;
  void afterUnseen(State &state, const Unseen &unseen) override;
  bool access(State &state, const MemoryAccess &access) override;
  void poll(State &state, Value address, Value result) override;
  void endLifetime(State &state, Site site, Value pointer, llvm::StringRef text) override;

private:
  Recording *innermost = nullptr;
};

/// Adds one touch for each buffer that the address may be in.
void addTouch(Context &context, const State &state, std::vector<Touch> &touches, Value address,
              Value bytes, Mode mode, llvm::StringRef text);

/// A functor, an iterator or a view is presumed to read the device memory that it points to.
void addHeldTouches(Context &context, const State &state, std::vector<Touch> &touches,
                    Value address, ir::TypeId type);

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
