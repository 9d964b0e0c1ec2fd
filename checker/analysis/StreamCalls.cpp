// Projects wrap their waits, and the wrapper's one wait says nothing about each place that needs
// it.

#include "analysis/StreamCalls.h"

#include <llvm/ADT/SetVector.h>

namespace streamtidy::engine {
namespace {

using EffectKind = models::Effect::Kind;
using models::Key;

const models::FunctionModel *modelAt(const Program &program, const ir::Function &function,
                                     const ir::Instruction &call) {
  if (call.opcode != ir::Opcode::Call)
    return nullptr;
  const ir::FunctionId callee = directCallee(call);
  return callee == ir::None ? program.modelOfPointer(function.callSites[call.index].pointerName)
                            : program.info(callee).model;
}

llvm::StringRef calleeName(const Program &program, const ir::Function &function,
                           const ir::Instruction &call) {
  const ir::FunctionId callee = directCallee(call);
  return callee == ir::None ? function.callSites[call.index].pointerName
                            : program.function(callee).name;
}

class WaitFinder {
public:
  explicit WaitFinder(const Program &program) : program(program) {}

  bool isWaitCall(const ir::Function &function, const ir::Instruction &call) {
    const models::FunctionModel *model = modelAt(program, function, call);
    if (!model)
      return call.opcode == ir::Opcode::Call && directCallee(call) != ir::None &&
             isWrapper(directCallee(call));
    // Models also give waits to calls that only may wait, such as `cudnnFindAlgorithm`.
    const auto isCertain = [](const models::Effect &effect) {
      return effect.kind == EffectKind::Wait
                 ? effect.find(Key::Event) || effect.find(Key::ForStream)
                 : !effect.find(Key::Always);
    };
    return !model->effects.empty() && llvm::all_of(model->effects, isWait) &&
           (llvm::all_of(model->effects, isCertain) ||
            program.isNamed(unqualified(calleeName(program, function, call)), "wait"));
  }

  /// As `void sync(cudaStream_t stream) { CHECK(cudaStreamSynchronize(stream)); }`.
  bool isWrapper(ir::FunctionId id) {
    if (!(program.info(id).summary & Waits))
      return false;
    if (const auto [known, isNew] = wrappers.try_emplace(id, false); !isNew)
      return known->second;
    const ir::Function &function = program.function(id);
    const ir::Type::Kind result = program.type(function.returnType).kind;
    if (!isHostCode(function) || !program.isNamedLikeWait(function.name) ||
        (result != ir::Type::Kind::Void && result != ir::Type::Kind::Bool &&
         !program.isStatus(function.returnType)))
      return false;
    unsigned waits = 0;
    bool doesMore = false;
    forEachInstruction(function, [&](const ir::Instruction &call) {
      const models::FunctionModel *model = modelAt(program, function, call);
      if (isWaitCall(function, call))
        ++waits;
      else if (model)
        doesMore |= isStreamOperation(program, function, call) ||
                    model->has(EffectKind::HostCopy) || model->has(EffectKind::Release);
      else
        doesMore |= program.summary(function, call) & IsTracked;
    });
    return wrappers[id] = waits == 1 && !doesMore;
  }

private:
  const Program &program;
  llvm::DenseMap<ir::FunctionId, bool> wrappers;
};

} // namespace

bool isWait(const models::Effect &effect) {
  return effect.kind == EffectKind::Wait || effect.kind == EffectKind::HostWait;
}

bool isStreamOperation(const Program &program, const ir::Function &function,
                       const ir::Instruction &instruction) {
  const models::FunctionModel *model = modelAt(program, function, instruction);
  if (!model)
    return instruction.opcode == ir::Opcode::Launch;
  return llvm::any_of(model->effects, [](const models::Effect &effect) {
    const bool isOnStream = effect.find(Key::Stream) && effect.kind != EffectKind::ReadFlags &&
                            effect.kind != EffectKind::CaptureStatus &&
                            effect.kind != EffectKind::UnsafeInCapture;
    return !effect.find(Key::Always) &&
           (isOnStream || isWait(effect) || effect.kind == EffectKind::Query ||
            effect.kind == EffectKind::Copy || effect.kind == EffectKind::Fill);
  });
}

std::map<ir::Location, WaitCall> findWaits(const Program &program) {
  WaitFinder finder(program);
  std::map<ir::Location, WaitCall> waits;
  for (const auto &[id, function] : llvm::enumerate(program.module.functions)) {
    const FunctionInfo &info = program.info(id);
    if (!isUserCode(function) || info.model || !(info.summary & Waits))
      continue;
    forEachInstruction(function, [&](const ir::Instruction &call) {
      if (!call.location.isValid() || !finder.isWaitCall(function, call))
        return;
      WaitCall &wait = waits[call.location];
      wait.callee = models::withoutVariantSuffixes(calleeName(program, function, call));
      wait.holders.insert(id);
      wait.instructions.insert(&call);
      wait.isWrapped |= info.hasCaller && finder.isWrapper(id);
    });
  }
  return waits;
}

size_t Program::operationsUnder(ir::FunctionId id) const {
  const std::scoped_lock lock(mutex);
  const auto [known, isNew] = operationCounts.try_emplace(id);
  llvm::SmallSetVector<ir::FunctionId, 16> reached;
  if (isNew)
    reached.insert(id);
  for (size_t next = 0; next < reached.size(); ++next) {
    const ir::Function &body = function(reached[next]);
    forEachInstruction(body, [&](const ir::Instruction &call) {
      if (isStreamOperation(*this, body, call))
        ++known->second;
      else if (const ir::FunctionId callee = directCallee(call);
               callee != ir::None && !infos[callee].model && infos[callee].summary & IsTracked)
        reached.insert(callee);
    });
  }
  return known->second;
}

void Program::deleteWait(const Instructions &calls, const FunctionSet &holders) {
  for (const ir::FunctionId id : std::exchange(withoutWaits, {}))
    infos[id].summary |= Waits;
  deletedWait = calls;
  for (const ir::FunctionId id : callGraph.withCallers(holders))
    if ((infos[id].summary & (Waits | CallsPointer)) == Waits && !infos[id].model) {
      infos[id].summary &= ~Waits;
      withoutWaits.insert(id);
    }
  const auto stillWaits = [&](ir::FunctionId id) {
    bool waits = false;
    forEachInstruction(function(id), [&](const ir::Instruction &instruction) {
      waits |= summary(function(id), instruction) & Waits;
    });
    infos[id].summary |= waits ? Waits : 0;
    return waits;
  };
  while (std::erase_if(withoutWaits, stillWaits) > 0) {
  }
}

} // namespace streamtidy::engine
