// Writes what makes, copies and compares std::string and std::string_view, and strcmp.
//
// The first word holds an Intrinsic::Text in place of the characters, so that a key or an option's
// name is one value wherever it is spelled. The other members stay without a body, and those that
// change the string lose the word.

#include "frontend/library/Synthesis.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

using ir::Operand;

/// As `strcmp`, of which only equality is followed.
bool giveOrder(Synthesis &body, Operand left, Operand right) {
  FunctionLowering &lowering = body.lowering;
  if (!left.isPresent() || !right.isPresent())
    return false;
  body.builder.ifThen(
      lowering.intrinsic(ir::Intrinsic::Differs, {left, right}, body.context.BoolTy), [&] {
        const Operand order = lowering.intrinsic(
            ir::Intrinsic::Real, {Synthesis::number(BO_Cmp), left, right}, body.context.IntTy);
        body.assume(order);
        body.give(order);
      });
  return body.give(Synthesis::number(0));
}

class StringWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool write() {
    const QualType type = compat::typeOf(&subject);
    if (!isString(type))
      return false;
    if (self.isPresent())
      arguments.insert(arguments.begin(), {self, type});
    if (isEquality())
      return writeComparison();
    if (!isa<CXXMethodDecl>(function) || !self.isPresent())
      return false;
    if (name == Constructor || name == "operator=" || name == "clear")
      return writeAssignment() && give(name == "operator=" ? self : Operand());
    if (isa<CXXConversionDecl>(function)) {
      storeText(lowering.resultAddress(), textOf(arguments[0]));
      return give();
    }
    if (name == "compare" && arguments.size() == 2)
      return giveOrder(*this, textOf(arguments[0]), textOf(arguments[1]));
    if (name != "size" && name != "length" && name != "empty")
      return false;
    const Operand length =
        lowering.intrinsic(ir::Intrinsic::Length, {textOf(arguments[0])}, context.getSizeType());
    return give(name == "empty" ? lowering.compare(ir::Opcode::Equal, length, number(0)) : length);
  }

private:
  bool writeAssignment() {
    if (standardName(arguments.back().type) == "allocator")
      arguments.pop_back();
    if (arguments.size() > 2)
      return false;
    const Operand text = arguments.size() == 2
                             ? textOf(arguments[1])
                             : lowering.intrinsic(ir::Intrinsic::Text, {lowering.unit.string("")},
                                                  context.getPointerType(context.CharTy));
    if (text.isPresent())
      storeText(self, text);
    return text.isPresent();
  }

  bool writeComparison() {
    const Operand left = textOf(arguments.front()), right = textOf(arguments.back());
    return left.isPresent() && right.isPresent() &&
           giveEquality(lowering.intrinsic(ir::Intrinsic::Differs, {left, right}, context.BoolTy),
                        number(0));
  }
};

} // namespace

bool writeStringOrder(FunctionLowering &lowering, const FunctionDecl &function) {
  Synthesis body(lowering);
  const auto text = [&](unsigned index) {
    return body.textOf(body.hold(Operand::reg(index), function.getParamDecl(index)->getType()));
  };
  if (function.getNumParams() != 2)
    return false;
  const Operand left = text(0);
  return giveOrder(body, left, text(1));
}

bool writeString(const Request &request) { return StringWriter(request).write(); }

} // namespace streamtidy::frontend
