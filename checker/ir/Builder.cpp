// Appends instructions to a function, folding operations on constants as it goes.

#include "ir/Builder.h"

#include "llvm/ADT/STLExtras.h"

namespace streamtidy::ir {

static bool isClosed(const Block &block) {
  return !block.instructions.empty() && isTerminator(block.instructions.back().opcode);
}

template <typename Number> static std::optional<int64_t> foldAs(Opcode opcode, Number a, Number b) {
  const uint64_t left = a, right = b;
  const bool canDivide = b != 0 && (int64_t(a) != INT64_MIN || int64_t(b) != -1);
  switch (opcode) {
  case Opcode::Add:
    return left + right;
  case Opcode::Subtract:
    return left - right;
  case Opcode::Multiply:
    return left * right;
  case Opcode::Divide:
    return canDivide ? std::optional<int64_t>(a / b) : std::nullopt;
  case Opcode::Remainder:
    return canDivide ? std::optional<int64_t>(a % b) : std::nullopt;
  case Opcode::BitAnd:
    return left & right;
  case Opcode::BitOr:
    return left | right;
  case Opcode::BitXor:
    return left ^ right;
  case Opcode::ShiftLeft:
    return right < 64 ? std::optional<int64_t>(left << right) : std::nullopt;
  case Opcode::ShiftRight:
    return right < 64 ? std::optional<int64_t>(a >> right) : std::nullopt;
  case Opcode::Equal:
    return a == b;
  case Opcode::NotEqual:
    return a != b;
  case Opcode::Less:
    return a < b;
  case Opcode::LessEqual:
    return a <= b;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> fold(Opcode opcode, int64_t a, int64_t b, bool isUnsigned) {
  return isUnsigned ? foldAs<uint64_t>(opcode, a, b) : foldAs<int64_t>(opcode, a, b);
}

Builder::Builder(Function &function) : function(function) { newBlock(); }

Operand Builder::newLocal(Variable variable) {
  function.locals.push_back(std::move(variable));
  addressTaken.push_back(false);
  return {Operand::Kind::Local, int64_t(function.locals.size() - 1)};
}

BlockId Builder::newBlock() {
  function.blocks.emplace_back();
  return function.blocks.size() - 1;
}

Register Builder::newFlag(TypeId type) {
  prologue.push_back({.opcode = Opcode::Move,
                      .result = newRegister(),
                      .type = type,
                      .location = function.location,
                      .operands = {Operand::constant(0)}});
  return prologue.back().result;
}

void Builder::enter(BlockId block) {
  jump(block);
  moveTo(block);
}

Instruction &Builder::emit(Opcode opcode, std::vector<Operand> operands, TypeId type) {
  if (isClosed(function.blocks[current]))
    current = newBlock();
  const bool accessesFirst =
      opcode == Opcode::Load || opcode == Opcode::Store || opcode == Opcode::EndLifetime;
  for (const Operand &operand : llvm::drop_begin(operands, accessesFirst))
    if (operand.kind == Operand::Kind::Local)
      addressTaken[operand.value] = true;
  ++count;
  return function.blocks[current].instructions.emplace_back(Instruction{
      .opcode = opcode, .type = type, .location = location, .operands = std::move(operands)});
}

Operand Builder::compute(Opcode opcode, std::vector<Operand> operands, TypeId type,
                         uint32_t index) {
  Instruction &instruction = emit(opcode, std::move(operands), type);
  instruction.index = index;
  instruction.result = newRegister();
  return Operand::reg(instruction.result);
}

Operand Builder::binary(Opcode opcode, Operand a, Operand b, TypeId type) {
  if (isConstant(a) && isConstant(b))
    if (std::optional<int64_t> value = fold(opcode, a.value, b.value))
      return Operand::constant(*value);
  if ((opcode == Opcode::Add || opcode == Opcode::Subtract) && b == Operand::constant(0))
    return a;
  if ((opcode == Opcode::Multiply || opcode == Opcode::Divide) && b == Operand::constant(1))
    return a;
  return compute(opcode, {a, b}, type);
}

void Builder::assign(Register target, Operand value, TypeId type) {
  emit(Opcode::Move, {value}, type).result = target;
}

Operand Builder::load(Operand address, TypeId type, bool isVolatile) {
  Instruction &instruction = emit(Opcode::Load, {address}, type);
  instruction.isVolatile = isVolatile;
  instruction.result = newRegister();
  return Operand::reg(instruction.result);
}

void Builder::store(Operand address, Operand value, TypeId type, bool isVolatile) {
  emit(Opcode::Store, {address, value}, type).isVolatile = isVolatile;
}

Operand Builder::call(Opcode opcode, std::vector<Operand> operands, CallSite site,
                      TypeId resultType) {
  const uint32_t index = function.callSites.size();
  function.callSites.push_back(std::move(site));
  if (resultType != None)
    return compute(opcode, std::move(operands), resultType, index);
  emit(opcode, std::move(operands)).index = index;
  return {};
}

void Builder::branch(Operand condition, BlockId target, BlockId otherwise) {
  if (isConstant(condition))
    return jump(condition.value != 0 ? target : otherwise);
  Instruction &instruction = emit(Opcode::Branch, {condition});
  instruction.target = target;
  instruction.otherwise = otherwise;
}

void Builder::ifThen(Operand condition, llvm::function_ref<void()> then) {
  ifThenElse(condition, then, [] {});
}

void Builder::ifThenElse(Operand condition, llvm::function_ref<void()> then,
                         llvm::function_ref<void()> otherwise) {
  const BlockId thenBlock = newBlock(), elseBlock = newBlock(), end = newBlock();
  branch(condition, thenBlock, elseBlock);
  moveTo(thenBlock);
  then();
  jump(end);
  moveTo(elseBlock);
  otherwise();
  enter(end);
}

void Builder::forRange(Operand begin, Operand end, TypeId indexType, TypeId boolType,
                       llvm::function_ref<void(Operand)> body) {
  const Register counter = newRegister();
  const Operand index = Operand::reg(counter);
  const BlockId head = newBlock(), inside = newBlock(), after = newBlock();
  assign(counter, begin, indexType);
  enter(head);
  branch(binary(Opcode::Less, index, end, boolType), inside, after);
  moveTo(inside);
  body(index);
  assign(counter, binary(Opcode::Add, index, Operand::constant(1), indexType), indexType);
  jump(head);
  moveTo(after);
}

void Builder::finish() {
  std::vector<Instruction> &entry = function.blocks.front().instructions;
  entry.insert(entry.begin(), prologue.begin(), prologue.end());
  for (Block &block : function.blocks)
    if (!isClosed(block))
      block.instructions.push_back({.opcode = Opcode::Abort, .location = location});
}

} // namespace streamtidy::ir
