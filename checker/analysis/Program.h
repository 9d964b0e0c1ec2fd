// A module bound to its models, with what can be known of each function without running it.

#pragma once

#include "analysis/BlockOrder.h"
#include "analysis/CallGraph.h"
#include "analysis/CallTargets.h"
#include "models/ModelSet.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <memory>
#include <mutex>

namespace streamtidy::engine {

using enum models::EffectSummary;

struct FunctionInfo {
  const models::FunctionModel *model = nullptr; ///< Stands in for the body.
  const models::Effect *duringCapture = nullptr;
  uint8_t summary = 0;
  bool hasCaller = false;
  bool hasCallerInItsFile = false;
  bool isAddressTaken = false;
  bool isOverridden = false;
  /// A logger or a setting in a linked program, whose name says more than its body.
  bool isOpaque = false;
};

/// `a::B::run` is `run`.
llvm::StringRef unqualified(llvm::StringRef name);

class Interface;

/// Threads may share its `const` methods after `fillCaches`.
class Program {
public:
  Program(const ir::Module &module, const models::ModelSet &models);
  ~Program();

  const ir::Module &module;
  const models::ModelSet &models;
  const CallGraph callGraph;
  const CallTargets callTargets;
  const bool hasBrokenFunctions;
  struct Tally {
    uint64_t times = 0;
    size_t hidden = 0;
  };
  /// The guesses and limits of the runs over this module: by reason, then by place.
  mutable llvm::DenseMap<std::tuple<const char *, ir::FunctionId, const ir::Instruction *>, Tally>
      concessions;
  /// What Context::concede records. Without an instruction, it is about the whole function.
  void concede(llvm::StringLiteral reason, ir::FunctionId id, const ir::Instruction *instruction,
               size_t hidden) const {
    const std::scoped_lock lock(mutex);
    Tally &tally = concessions[{reason.data(), id, instruction}];
    tally = {tally.times + 1, std::max(tally.hidden, hidden)};
  }
  /// For a limit that keeps a function from being run, so that there is no context.
  void concede(llvm::StringLiteral reason, ir::FunctionId id) const {
    concede(reason, id, nullptr, operationsUnder(id));
  }
  /// The stream operations in the function and in all that it may call.
  size_t operationsUnder(ir::FunctionId id) const;

  /// Computes now what is asked for too often to be locked.
  void fillCaches() const;

  const ir::Function &function(ir::FunctionId id) const { return module.functions[id]; }
  const FunctionInfo &info(ir::FunctionId id) const { return infos[id]; }
  const Interface &interface() const { return *outside; }
  /// Whether a function of the module has a model with such an effect.
  bool uses(models::Effect::Kind kind) const { return usedEffects.contains(kind); }
  /// Whether other files of a linked program can call it.
  bool isLinked(const ir::Function &function) const;
  bool isReadFromBody(ir::FunctionId id) const {
    return function(id).hasBody() && !infos[id].isOpaque;
  }
  const BlockOrder &blockOrder(ir::FunctionId id) const;
  uint8_t summary(const ir::Function &function, const ir::Instruction &instruction) const;
  const models::FunctionModel *modelOfPointer(llvm::StringRef name) const;
  /// Mistakes in users' models that only show against this module, as `file:line:column: cause`.
  llvm::ArrayRef<std::string> modelErrors() const { return misfits; }

  /// Whether the name has one of the words that `names.yaml` lists for the role.
  bool isNamed(llvm::StringRef name, llvm::StringRef role) const {
    return models.names().has(name, role);
  }
  /// `name` is qualified. A function that gives a string joins or flushes only text.
  bool isNamedLikeWait(llvm::StringRef name, ir::TypeId result = ir::None) const;
  bool isLogger(const ir::Function &function) const;

  /// A void type for ir::None.
  const ir::Type &type(ir::TypeId id) const;
  const ir::Type &pointee(ir::TypeId id) const { return type(type(id).element); }
  bool isStream(ir::TypeId id) const { return has(id, models::TypeRole::Stream); }
  /// The class or a reference to it.
  bool isStreamWrapper(ir::TypeId id) const { return has(id, models::TypeRole::StreamWrapper); }
  /// A context or handle that a model says holds its caller's stream, or a reference to one.
  bool isStreamHolder(ir::TypeId id) const { return has(id, models::TypeRole::StreamHolder); }
  /// Its taker runs under a framework's current stream.
  bool isTensor(ir::TypeId id) const { return has(id, models::TypeRole::Tensor); }
  bool isPointerWrapper(ir::TypeId id) const { return has(id, models::TypeRole::PointerWrapper); }
  /// Whether the pattern names the type, or a base or template argument of it at any depth.
  bool isBuiltOn(ir::TypeId id, llvm::StringRef pattern) const;
  /// A pointer, or an integer that holds an address.
  bool isAddress(ir::TypeId id) const { return has(id, models::TypeRole::Address); }
  /// A pointer to data, as opposed to a handle, a descriptor or a string.
  bool isBuffer(ir::TypeId id) const { return has(id, models::TypeRole::Element); }
  bool isHandle(ir::TypeId id) const;
  /// The type itself if it is a handle, or the handle that a record of one word holds; else None.
  ir::TypeId handleIn(ir::TypeId id) const;
  /// An enumeration that is named like an error code.
  bool isStatus(ir::TypeId id) const;

  using Instructions = llvm::DenseSet<const ir::Instruction *>;
  /// Until the next call of this, the program is read as if these calls waited for nothing.
  void deleteWait(const Instructions &calls, const FunctionSet &holders);
  bool isDeletedWait(const ir::Instruction &call) const { return deletedWait.contains(&call); }

  /// Whether the global keeps the value that its initializer gave it.
  bool isConstant(ir::GlobalId id) const { return constantGlobals[id]; }

private:
  bool has(ir::TypeId id, models::TypeRole role) const;
  uint8_t rolesOf(const ir::Type &type) const;
  void bindModels();
  void propagateSummaries();
  void findSettings();
  void inferPools();
  void findConstantGlobals();

  std::vector<FunctionInfo> infos;
  std::unique_ptr<Interface> outside;
  std::set<models::Effect::Kind> usedEffects;
  std::vector<std::string> misfits;
  std::vector<bool> constantGlobals;
  Instructions deletedWait;
  FunctionSet withoutWaits;           ///< Those that had no other.
  mutable std::recursive_mutex mutex; ///< For the maps.
  mutable llvm::DenseMap<ir::FunctionId, size_t> operationCounts;
  mutable std::vector<std::optional<uint8_t>> typeRoles;
  mutable std::vector<std::unique_ptr<BlockOrder>> blockOrders;
  mutable llvm::StringMap<const models::FunctionModel *> pointerModels;
};

} // namespace streamtidy::engine
