// Lowers one function. `ir/Dynamic.h` describes the result.

#pragma once

#include "frontend/python/ModuleLowering.h"
#include "ir/Builder.h"
#include "ir/Dynamic.h"

namespace streamtidy::frontend::python {

class FunctionLowering {
public:
  FunctionLowering(ModuleLowering &unit, Scope &scope, ir::Function &function)
      : unit(unit), scope(scope), function(function), builder(function) {}

  void lowerBody();
  void lowerInitializer(const Node &assignment);

private:
  using Operand = ir::Operand;
  using Operation = ir::dynamic::Operation;

  /// An operand of an operation, with the code that it came from.
  struct Argument {
    Argument(Operand value, const Node *node = nullptr) : value(value), node(node) {}
    Operand value;
    const Node *node;
  };

  /// What must run when control leaves a `with` or a `try`, or where a loop goes on.
  struct Region {
    std::function<void()> cleanUp;
    ir::BlockId landing = ir::None;
    ir::BlockId breakTarget = ir::None;
    ir::BlockId continueTarget = ir::None;
  };

  // FunctionLowering.cpp: frames, variables and operations.
  Operand emit(Operation operation, const Node &at, llvm::ArrayRef<Argument> arguments,
               llvm::StringRef name = "");
  Operand text(llvm::StringRef characters) { return unit.string("'" + characters); }
  Operand none() { return unit.string(ir::dynamic::NoneName); }
  Operand unknown() { return builder.unknown(ir::dynamic::ObjectType); }
  Operand unknownConstruct(const Node &node);
  Operand load(Operand address) { return builder.load(address, ir::dynamic::ObjectType); }
  void store(Operand address, Operand value) {
    builder.store(address, value, ir::dynamic::ObjectType);
  }
  Operand offsetFrom(Operand base, int64_t offset);
  int64_t newSlot(int64_t bytes = ir::dynamic::WordSize);
  Operand slot(int64_t offset) { return offsetFrom(Operand::reg(0), offset); }
  std::optional<Operand> addressOf(llvm::StringRef name);
  std::optional<Symbol> resolve(const Node &node);
  Operand valueOf(const Symbol &symbol, const Node &at);
  Operand loadName(const Node &name);
  void storeName(const Node &name, Operand value);
  void bindParameters();
  ir::BlockId landing() const;
  void leave(Operand result);

  // LowerStatements.cpp
  void lowerBlock(const Node &block);
  void lowerStatement(const Node &node);
  void lowerIf(const Node &node);
  void lowerLoop(const Node &node);
  void lowerWith(llvm::ArrayRef<Node> items, const Node &body);
  void lowerTry(const Node &node);
  void lowerHandlers(const Node &node, ir::BlockId after);
  void lowerMatch(const Node &node);
  void lowerRaise(const Node &node);
  void lowerJump(const Node &node);
  void lowerDelete(const Node &target);
  void protect(const std::function<void()> &cleanUp, llvm::function_ref<void()> body);
  void runCleanUps(size_t depth);
  Operand lowerAssignment(const Node &node);
  void lowerUpdate(const Node &node);
  void assign(const Node &target, Argument value);

  // LowerExpressions.cpp
  Operand lower(const Node &node);
  Argument argument(const Node &node) { return {lower(node), &node}; }
  void branchOn(const Node &condition, ir::BlockId then, ir::BlockId otherwise,
                bool suitsZero = false);
  bool suitsZero(const Node &code) const;
  Operand choose(llvm::function_ref<void(ir::BlockId, ir::BlockId)> test,
                 llvm::function_ref<Operand()> then, llvm::function_ref<Operand()> otherwise);
  Operand lowerNumber(const Node &node);
  Operand lowerString(const Node &node);
  Operand lowerBoolean(const Node &node);
  Operand lowerComparison(llvm::ArrayRef<Node> parts, Argument left, bool isTested);
  void addArguments(llvm::ArrayRef<Node> written, std::vector<Argument> &arguments);
  Operand lowerCall(const Node &node);
  Operand lowerList(const Node &at, llvm::ArrayRef<Node> items);
  Operand lowerDictionary(const Node &node);
  Argument lowerIndex(const Node &subscript);
  Operand lowerSlice(const Node &node);
  Operand lowerComprehension(const Node &node);
  void lowerClauses(const Node &comprehension, llvm::ArrayRef<Node> clauses, Operand result);
  void forEach(Argument iterable, llvm::function_ref<void(Operand)> body);
  Operand lowerYield(const Node &node);
  void suspend(Operand value);
  Operand lowerClosure(const Node &definition);

  ModuleLowering &unit;
  Scope &scope;
  ir::Function &function;
  ir::Builder builder;
  int64_t frameSize = ir::dynamic::LocalsOffset;
  std::vector<Region> regions;
  llvm::StringMap<int64_t> comprehensionVariables;
  std::vector<ir::BlockId> resumptions;
};

} // namespace streamtidy::frontend::python
