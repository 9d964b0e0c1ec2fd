// Appends instructions to a function, folding operations on constants as it goes.

#pragma once

#include "ir/Module.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace streamtidy::ir {

inline bool isTerminator(Opcode opcode) { return opcode >= Opcode::Jump; }
inline bool isConstant(Operand operand) { return operand.kind == Operand::Kind::Constant; }

/// The value of a binary opcode on two constants, wrapped to 64 bits. Empty when it is undefined.
std::optional<int64_t> fold(Opcode opcode, int64_t a, int64_t b, bool isUnsigned = false);

class Builder {
public:
  /// Starts the body of `function`, whose registers so far are its parameters.
  explicit Builder(Function &function);

  /// Given to each new instruction.
  Location location;

  Register newRegister() { return function.registerCount++; }
  Operand newLocal(Variable variable);
  BlockId newBlock();
  /// A register that is zero on entry to the function.
  Register newFlag(TypeId type);

  BlockId currentBlock() const { return current; }
  /// Goes on in `block`, leaving the current one as it is.
  void moveTo(BlockId block) { current = block; }
  /// Falls through into `block` and goes on there.
  void enter(BlockId block);
  /// Whether the address of a local has been used, so far, other than to load or store.
  bool isAddressTaken(Operand local) const { return addressTaken[local.value]; }
  size_t instructionCount() const { return count; }

  /// What follows a terminator goes to a new, unreachable block. The reference is short-lived.
  Instruction &emit(Opcode opcode, std::vector<Operand> operands = {}, TypeId type = None);
  Operand compute(Opcode opcode, std::vector<Operand> operands, TypeId type, uint32_t index = None);
  Operand unknown(TypeId type) { return compute(Opcode::Unknown, {}, type); }
  Operand binary(Opcode opcode, Operand a, Operand b, TypeId type);
  void assign(Register target, Operand value, TypeId type);
  Operand load(Operand address, TypeId type, bool isVolatile = false);
  /// An absent `value` declares a local without initializing it; `simplify` resolves that.
  void store(Operand address, Operand value, TypeId type, bool isVolatile = false);
  /// Emits a Call or a Launch, which has a result when `resultType` is not None.
  Operand call(Opcode opcode, std::vector<Operand> operands, CallSite site, TypeId resultType);

  void jump(BlockId target) { emit(Opcode::Jump).target = target; }
  void branch(Operand condition, BlockId target, BlockId otherwise);
  void ifThen(Operand condition, llvm::function_ref<void()> then);
  void ifThenElse(Operand condition, llvm::function_ref<void()> then,
                  llvm::function_ref<void()> otherwise);
  /// Runs `body` for each index from `begin` up to, and without, `end`.
  void forRange(Operand begin, Operand end, TypeId indexType, TypeId boolType,
                llvm::function_ref<void(Operand)> body);

  /// Ends every block that is still open with Abort.
  void finish();

private:
  Function &function;
  BlockId current = 0;
  size_t count = 0;
  std::vector<bool> addressTaken;
  std::vector<Instruction> prologue;
};

} // namespace streamtidy::ir
