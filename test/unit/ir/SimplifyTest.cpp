// Tests the builder's folding, and the pass that promotes locals and tidies blocks.

#include "Example.h"

#include <gtest/gtest.h>

namespace streamtidy::ir {
namespace {

struct Simplify : testing::Test, Example {};

TEST(Fold, LeavesUndefinedOperationsAlone) {
  EXPECT_EQ(fold(Opcode::Divide, 7, 2), 3);
  EXPECT_EQ(fold(Opcode::Divide, 7, 0), std::nullopt);
  EXPECT_EQ(fold(Opcode::Remainder, INT64_MIN, -1), std::nullopt);
  EXPECT_EQ(fold(Opcode::ShiftLeft, 1, 64), std::nullopt);
}

TEST(Fold, HonoursSignedness) {
  EXPECT_EQ(fold(Opcode::Less, -1, 5), 1);
  EXPECT_EQ(fold(Opcode::Less, -1, 5, /*isUnsigned=*/true), 0);
}

TEST_F(Simplify, KeepsAParameterInItsRegister) {
  const Operand n = local("n");
  builder.store(n, Operand::reg(0), Int);
  const Operand value = builder.load(n, Int);
  builder.emit(Opcode::EndLifetime, {n}, Int);
  builder.emit(Opcode::Return, {value});
  EXPECT_EQ(finish(), "b0:\n  return %n.0\n");
  EXPECT_TRUE(function.locals.empty());
}

TEST_F(Simplify, KeepsTheOldValueOfAVariableThatChanges) {
  const Operand x = local("x");
  builder.store(x, {}, Int);
  const Operand before = builder.load(x, Int);
  builder.store(x, Operand::constant(1), Int);
  builder.emit(Opcode::Return, {before});
  EXPECT_EQ(finish(), "b0:\n"
                      "  %x.2 = unknown : int\n"
                      "  %3 = move %x.2 : int\n"
                      "  %x.2 = move 1 : int\n"
                      "  return %3\n");
}

TEST_F(Simplify, LeavesEscapedAndVolatileLocalsInMemory) {
  const Operand escaped = local("escaped"), changing = local("changing");
  builder.store(escaped, {}, Int);
  callG(escaped);
  builder.emit(Opcode::Return, {builder.load(changing, Int, /*isVolatile=*/true)});
  EXPECT_EQ(finish(), "b0:\n"
                      "  call g(&escaped.0)\n"
                      "  %2 = load volatile &changing.1 : int\n"
                      "  return %2\n");
}

TEST_F(Simplify, DropsTheArmThatAConstantRulesOut) {
  builder.ifThenElse(
      Operand::constant(0), [&] { callG(Operand::constant(1)); },
      [&] { callG(Operand::constant(2)); });
  builder.emit(Opcode::Return);
  EXPECT_EQ(finish(), "b0:\n  call g(2)\n  return\n");
  EXPECT_EQ(function.callSites.size(), 1U);
}

TEST_F(Simplify, DropsAnUnwindBlockWithNothingToDo) {
  const BlockId unwind = builder.newBlock();
  callG(Operand::constant(1), unwind);
  builder.emit(Opcode::Return);
  builder.moveTo(unwind);
  builder.emit(Opcode::Unwind);
  EXPECT_EQ(finish(), "b0:\n  call g(1)\n  return\n");
}

TEST_F(Simplify, KeepsAnEmptyEndlessLoop) {
  const BlockId first = builder.newBlock(), second = builder.newBlock();
  builder.enter(first);
  builder.enter(second);
  builder.jump(first);
  EXPECT_EQ(finish(), "b0:\n  jump to b1\nb1:\n  jump to b1\n");
}

} // namespace
} // namespace streamtidy::ir
