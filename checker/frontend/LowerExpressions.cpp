// Lowers the expressions that give a scalar or an address, other than operators and calls.

#include "frontend/FunctionLowering.h"

using namespace clang;

#include <bit>
#include <cmath>

namespace streamtidy::frontend {

using ir::Opcode;
using ir::Operand;

namespace {

/// An integer that compares with others of its kind as the number does.
Operand orderedConstant(double number) {
  const auto magnitude = std::bit_cast<int64_t>(std::fabs(number));
  return Operand::constant(number < 0 ? -magnitude : magnitude);
}

/// Where a bit-field lies in its byte. One that spans bytes is given the next byte to itself.
struct Bits {
  explicit Bits(const FieldDecl &field) {
    if (laidOut(field.getParent()) && !field.isInvalidDecl()) {
      shift = field.getASTContext().getFieldOffset(&field) % 8;
      width = compat::bitWidth(field);
    }
  }
  bool fitsInByte() const { return shift + width <= 8; }
  int64_t mask() const { return (int64_t(1) << width) - 1; }

  unsigned shift = 0;
  unsigned width = 8;
};

bool namesConstant(const Expr &place) {
  const ValueDecl *named = nullptr;
  if (const auto *reference = dyn_cast<DeclRefExpr>(place.IgnoreParens()))
    named = reference->getDecl();
  else if (const auto *member = dyn_cast<MemberExpr>(place.IgnoreParens()))
    named = member->getMemberDecl();
  const auto *variable = dyn_cast_or_null<VarDecl>(named);
  return variable && !isa<ParmVarDecl>(variable) && place.getType().isConstQualified();
}

SourceLocation placeOf(const Expr &expression) {
  const auto *binary = dyn_cast<BinaryOperator>(&expression);
  return binary && !binary->isAssignmentOp() ? binary->getOperatorLoc() : expression.getBeginLoc();
}

} // namespace

Operand FunctionLowering::intrinsic(ir::Intrinsic which, std::vector<Operand> operands,
                                    QualType type) {
  return builder.compute(Opcode::Unknown, std::move(operands), typeOf(type), uint32_t(which));
}

Operand FunctionLowering::load(Operand address, QualType type) {
  const bool isVolatile = type.isVolatileQualified() || type->isAtomicType();
  return builder.load(address, typeOf(type.getUnqualifiedType()), isVolatile);
}

void FunctionLowering::store(Operand address, Operand value, QualType type) {
  const bool isVolatile = type.isVolatileQualified() || type->isAtomicType();
  if (!value.isPresent())
    value = unknown(type);
  builder.store(address, value, typeOf(type.getUnqualifiedType()), isVolatile);
}

Operand FunctionLowering::compare(Opcode opcode, Operand a, Operand b) {
  return builder.binary(opcode, a, b, typeOf(context.BoolTy));
}

Operand FunctionLowering::isNonZero(Operand value) {
  return compare(Opcode::NotEqual, value, Operand::constant(0));
}

Operand FunctionLowering::addBytes(Operand address, Operand bytes) {
  return builder.binary(Opcode::Add, address, bytes, typeOf(context.VoidPtrTy));
}

Operand FunctionLowering::elementAddress(Operand first, Operand index, QualType element) {
  const Operand bytes =
      builder.binary(Opcode::Multiply, index, strideOf(element), typeOf(context.LongTy));
  return builder.binary(Opcode::Add, first, bytes, typeOf(context.getPointerType(element)));
}

Operand FunctionLowering::strideOf(QualType element) {
  if (element->isVariableArrayType())
    return unknown(context.LongTy);
  return Operand::constant(std::max<uint64_t>(unit.types.size(element), 1));
}

Operand FunctionLowering::fieldAddress(Operand object, const FieldDecl &field) {
  const QualType type = field.getType()->isReferenceType() ? context.VoidPtrTy : field.getType();
  return builder.compute(Opcode::FieldAddress, {object}, typeOf(context.getPointerType(type)),
                         unit.types.field(field));
}

Operand FunctionLowering::baseAddress(Operand object, const CXXRecordDecl &derived,
                                      const CXXBaseSpecifier &base) {
  return builder.compute(Opcode::FieldAddress, {object},
                         typeOf(context.getPointerType(base.getType())),
                         unit.types.base(derived, base));
}

Operand FunctionLowering::loadFrom(Operand address, const Expr &place) {
  const FieldDecl *bitField = place.getSourceBitField();
  if (!bitField)
    return load(address, place.getType());
  const Bits bits(*bitField);
  if (!bits.fitsInByte())
    return load(addBytes(address, Operand::constant(bits.shift != 0)), context.UnsignedCharTy);
  const ir::TypeId type = typeOf(place.getType());
  const Operand shifted = builder.binary(Opcode::ShiftRight, load(address, context.UnsignedCharTy),
                                         Operand::constant(bits.shift), type);
  return builder.binary(Opcode::BitAnd, shifted, Operand::constant(bits.mask()), type);
}

void FunctionLowering::storeTo(Operand address, Operand value, QualType type,
                               const FieldDecl *bitField) {
  if (!bitField)
    return store(address, value, type);
  const Bits bits(*bitField);
  const QualType byte = context.UnsignedCharTy;
  if (!bits.fitsInByte())
    return store(addBytes(address, Operand::constant(bits.shift != 0)), value, byte);
  auto apply = [&](Opcode opcode, Operand a, int64_t b) {
    return builder.binary(opcode, a, Operand::constant(b), typeOf(byte));
  };
  const Operand others =
      apply(Opcode::BitAnd, load(address, byte), 0xff & ~(bits.mask() << bits.shift));
  const Operand own =
      apply(Opcode::ShiftLeft, apply(Opcode::BitAnd, value, bits.mask()), bits.shift);
  store(address, builder.binary(Opcode::BitOr, others, own, typeOf(byte)), byte);
}

bool FunctionLowering::isUsable(const Expr *expression) {
  const bool usable = expression && !expression->getType().isNull() &&
                      !expression->containsErrors() && !expression->isTypeDependent() &&
                      !expression->isValueDependent();
  isBroken |= !usable;
  return usable;
}

const Expr *FunctionLowering::unwrap(const Expr &expression) {
  switch (expression.getStmtClass()) {
  case Stmt::ParenExprClass:
    return cast<ParenExpr>(expression).getSubExpr();
  case Stmt::ExprWithCleanupsClass: // The statements know where their full expressions end.
    return cast<ExprWithCleanups>(expression).getSubExpr();
  case Stmt::CXXBindTemporaryExprClass: // Whoever provides the storage destroys the object.
    return cast<CXXBindTemporaryExpr>(expression).getSubExpr();
  case Stmt::ConstantExprClass:
    return cast<ConstantExpr>(expression).getSubExpr();
  case Stmt::CXXDefaultArgExprClass:
    return cast<CXXDefaultArgExpr>(expression).getExpr();
  case Stmt::CXXDefaultInitExprClass:
    return cast<CXXDefaultInitExpr>(expression).getExpr();
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return cast<SubstNonTypeTemplateParmExpr>(expression).getReplacement();
  case Stmt::GenericSelectionExprClass:
    return cast<GenericSelectionExpr>(expression).getResultExpr();
  case Stmt::ChooseExprClass:
    return cast<ChooseExpr>(expression).getChosenSubExpr();
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return cast<CXXRewrittenBinaryOperator>(expression).getSemanticForm();
  case Stmt::PackIndexingExprClass:
    return cast<PackIndexingExpr>(expression).getSelectedExpr();
  case Stmt::PredefinedExprClass:
    return cast<PredefinedExpr>(expression).getFunctionName();
  case Stmt::CompoundLiteralExprClass:
    return expression.isPRValue() ? cast<CompoundLiteralExpr>(expression).getInitializer()
                                  : nullptr;
  case Stmt::InitListExprClass: {
    const auto &list = cast<InitListExpr>(expression);
    const bool wrapsOne = list.getNumInits() == 1 && list.getInit(0) &&
                          (list.isTransparent() || list.isStringLiteralInit());
    return wrapsOne ? list.getInit(0) : nullptr;
  }
  case Stmt::UnaryOperatorClass: {
    const auto &unary = cast<UnaryOperator>(expression);
    return unary.getOpcode() == UO_Extension ? unary.getSubExpr() : nullptr;
  }
  default:
    return nullptr;
  }
}

Operand FunctionLowering::evaluate(const Expr *expression) {
  if (!isUsable(expression))
    return unknown(context.VoidPtrTy);
  if (isa<ConstantExpr>(expression) && expression->isPRValue())
    if (const std::optional<int64_t> value = constantValue(*expression, context))
      return Operand::constant(*value);
  Operand result;
  runWithSufficientStackSpace([] {},
                              [&] {
                                if (const Expr *inner = unwrap(*expression)) {
                                  result = evaluate(inner);
                                  return;
                                }
                                const At at(*this, placeOf(*expression));
                                if (expression->isPRValue() && isAggregate(expression->getType()) &&
                                    !isa<OpaqueValueExpr>(expression))
                                  result = materialize(expression, expression->getType(),
                                                       SD_FullExpression);
                                else
                                  result = dispatchValue(*expression);
                              });
  if (!result.isPresent() && !expression->getType()->isVoidType())
    return anyValue(*expression);
  return result;
}

Operand FunctionLowering::anyValue(const Expr &expression) {
  const QualType type = expression.getType();
  if (expression.isGLValue() || isAggregate(type))
    return unknown(context.getPointerType(type));
  return type->isVoidType() ? Operand() : unknown(type);
}

Operand FunctionLowering::constantOrUnknown(const Expr &expression) {
  const std::optional<int64_t> value = constantValue(expression, context);
  return value ? Operand::constant(*value) : anyValue(expression);
}

Operand FunctionLowering::valueAt(Operand address, const Expr &expression) {
  const bool wantsAddress = expression.isGLValue() || isAggregate(expression.getType()) ||
                            expression.getType()->isVoidType() ||
                            expression.getType()->isFunctionType();
  return wantsAddress ? address : loadFrom(address, expression);
}

Operand FunctionLowering::dispatchValue(const Expr &expression) {
  if (const auto *conversion = dyn_cast<CastExpr>(&expression))
    return lowerCast(*conversion);
  if (const auto *invocation = dyn_cast<CallExpr>(&expression))
    return lowerCall(*invocation, {});
  switch (expression.getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return lowerReference(*cast<DeclRefExpr>(expression).getDecl(), expression);
  case Stmt::MemberExprClass:
    return lowerMember(cast<MemberExpr>(expression));
  case Stmt::CXXThisExprClass:
    return thisPointer();
  case Stmt::ArraySubscriptExprClass:
    return lowerSubscript(cast<ArraySubscriptExpr>(expression));
  case Stmt::UnaryOperatorClass:
    return lowerUnary(cast<UnaryOperator>(expression));
  case Stmt::BinaryOperatorClass:
  case Stmt::CompoundAssignOperatorClass:
    return lowerBinary(cast<BinaryOperator>(expression));
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass:
    return lowerChoice(cast<AbstractConditionalOperator>(expression));
  case Stmt::IntegerLiteralClass:
    return Operand::constant(cast<IntegerLiteral>(expression).getValue().getLimitedValue());
  case Stmt::StringLiteralClass:
    return unit.string(cast<StringLiteral>(expression).getBytes());
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
    return Operand::constant(0);
  case Stmt::CharacterLiteralClass:
  case Stmt::CXXBoolLiteralExprClass:
  case Stmt::UnaryExprOrTypeTraitExprClass:
  case Stmt::OffsetOfExprClass:
  case Stmt::TypeTraitExprClass:
  case Stmt::ArrayTypeTraitExprClass:
  case Stmt::CXXNoexceptExprClass:
  case Stmt::SizeOfPackExprClass:
  case Stmt::ConceptSpecializationExprClass:
  case Stmt::RequiresExprClass:
  case Stmt::SourceLocExprClass:
    return constantOrUnknown(expression);
  case Stmt::FloatingLiteralClass:
    return orderedConstant(cast<FloatingLiteral>(expression).getValueAsApproximateDouble());
  case Stmt::ImaginaryLiteralClass:
  case Stmt::VAArgExprClass:
  case Stmt::CXXTypeidExprClass:
  case Stmt::AddrLabelExprClass:
  case Stmt::CXXPseudoDestructorExprClass:
    return anyValue(expression);
  case Stmt::InitListExprClass: // Empty, or of a complex number or a SIMD vector.
  case Stmt::ShuffleVectorExprClass:
  case Stmt::ConvertVectorExprClass:
  case Stmt::ExtVectorElementExprClass: {
    Operand last = Operand::constant(0);
    for (const Stmt *child : expression.children())
      last = evaluate(cast<Expr>(child));
    const QualType type = expression.getType();
    return type->isScalarType() && !type->isAnyComplexType() && isa<InitListExpr>(expression)
               ? last
               : anyValue(expression);
  }
  case Stmt::MaterializeTemporaryExprClass: {
    const auto &temporary = cast<MaterializeTemporaryExpr>(expression);
    return materialize(temporary.getSubExpr(), temporary.getSubExpr()->getType(),
                       temporary.getStorageDuration());
  }
  case Stmt::CompoundLiteralExprClass: {
    const auto &literal = cast<CompoundLiteralExpr>(expression);
    const QualType type = literal.getType();
    const Operand address =
        literal.isFileScope() ? allocate(sizeOf(type), type) : newTemporary(type);
    initialize(address, type, literal.getInitializer());
    return address;
  }
  case Stmt::OpaqueValueExprClass: {
    const auto &opaque = cast<OpaqueValueExpr>(expression);
    if (const auto bound = opaqueValues.find(&opaque); bound != opaqueValues.end())
      return bound->second;
    return opaque.getSourceExpr() ? evaluate(opaque.getSourceExpr()) : anyValue(expression);
  }
  case Stmt::ArrayInitIndexExprClass:
    return arrayIndex;
  case Stmt::StmtExprClass:
    return lowerStatementExpression(cast<StmtExpr>(expression), {});
  case Stmt::PseudoObjectExprClass:
    return lowerPseudoObject(cast<PseudoObjectExpr>(expression));
  case Stmt::AtomicExprClass:
    return lowerAtomic(cast<AtomicExpr>(expression));
  case Stmt::CoawaitExprClass:
  case Stmt::CoyieldExprClass:
    return lowerSuspension(cast<CoroutineSuspendExpr>(expression));
  case Stmt::CXXNewExprClass:
    return lowerNew(cast<CXXNewExpr>(expression));
  case Stmt::CXXDeleteExprClass:
    lowerDelete(cast<CXXDeleteExpr>(expression));
    return {};
  case Stmt::CXXThrowExprClass:
    lowerThrow(cast<CXXThrowExpr>(expression));
    return {};
  default:
    noteUnknown(expression);
    return anyValue(expression);
  }
}

/// Whoever resumes the coroutine may have waited for anything first.
Operand FunctionLowering::lowerSuspension(const CoroutineSuspendExpr &suspension) {
  const Operand awaiter = evaluate(suspension.getCommonExpr());
  opaqueValues[suspension.getOpaqueValue()] = awaiter;
  const CXXRecordDecl *record = suspension.getCommonExpr()->getType()->getAsCXXRecordDecl();
  if (!record || qualifiedName(*record) != "std::suspend_never")
    awaitThread(unknown(context.VoidPtrTy));
  return evaluate(suspension.getResumeExpr());
}

Operand FunctionLowering::thisPointer() {
  if (!capturedThis)
    return self;
  const Operand address = fieldAddress(self, *capturedThis);
  return capturedThis->getType()->isPointerType() ? load(address, capturedThis->getType())
                                                  : address;
}

Operand FunctionLowering::lowerReference(const ValueDecl &named, const Expr &expression) {
  if (const auto *enumerator = dyn_cast<EnumConstantDecl>(&named))
    return Operand::constant(toInt64(enumerator->getInitVal()));
  if (const auto *callable = dyn_cast<FunctionDecl>(&named))
    return unit.function(*callable);

  const auto *variable = dyn_cast<VarDecl>(&named);
  QualType type = named.getType();
  Operand address = variables.lookup(&named);
  if (const FieldDecl *capture = captures.lookup(&named); capture && !address.isPresent()) {
    address = fieldAddress(closure, *capture);
    type = capture->getType();
  } else if (const auto *binding = dyn_cast<BindingDecl>(&named)) {
    return evaluate(binding->getBinding());
  } else if (variable && variable->hasGlobalStorage()) {
    address = unit.global(*variable);
  } else if (!address.isPresent() && variable && variable->isConstexpr() && variable->getInit()) {
    // A lambda may read a constant of the enclosing function without capturing it.
    address = newTemporary(type);
    initialize(address, type, variable->getInit());
  }
  if (!address.isPresent())
    return anyValue(expression);
  return valueAt(type->isReferenceType() ? load(address, type) : address, expression);
}

Operand FunctionLowering::lowerMember(const MemberExpr &member) {
  const Operand object = evaluate(member.getBase());
  const auto *field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (!field)
    return lowerReference(*member.getMemberDecl(), member);
  const Operand address = fieldAddress(object, *field);
  return field->getType()->isReferenceType() ? load(address, field->getType())
                                             : valueAt(address, member);
}

Operand FunctionLowering::lowerSubscript(const ArraySubscriptExpr &subscript) {
  const Expr &base = *subscript.getBase();
  const Operand first = evaluate(&base);
  const Operand index = evaluate(subscript.getIdx());
  if (base.getType()->isVectorType() && base.isPRValue())
    return anyValue(subscript);
  return valueAt(elementAddress(first, index, subscript.getType()), subscript);
}

Operand FunctionLowering::convert(Operand value, QualType type, QualType from) {
  if (!ir::isConstant(value))
    return builder.compute(Opcode::Move, {value}, typeOf(type),
                           from.isNull() ? ir::None : typeOf(from));
  const uint64_t bits = unit.types.size(type) * 8;
  if (!type->isIntegralOrEnumerationType() || bits == 0 || bits >= 64)
    return value;
  return Operand::constant(type->isUnsignedIntegerOrEnumerationType()
                               ? value.value & int64_t(llvm::maskTrailingOnes<uint64_t>(bits))
                               : llvm::SignExtend64(value.value, bits));
}

Operand FunctionLowering::lowerBaseCast(const CastExpr &conversion) {
  const bool isDowncast = conversion.getCastKind() == CK_BaseToDerived;
  const QualType start = isDowncast ? conversion.getType() : conversion.getSubExpr()->getType();
  const CXXRecordDecl *derived =
      start->isPointerType() ? start->getPointeeCXXRecordDecl() : start->getAsCXXRecordDecl();
  Operand address = evaluate(conversion.getSubExpr());
  int64_t offset = 0;
  for (const CXXBaseSpecifier *step : conversion.path()) {
    // A path through a virtual base starts at that base's own derived class.
    const BasePath path = findBasePath(derived, step->getType()->getAsCXXRecordDecl());
    for (const auto &[owner, base] : path) {
      offset += unit.types.baseOffset(*owner, *base);
      if (!isDowncast)
        address = baseAddress(address, *owner, *base);
    }
    derived = step->getType()->getAsCXXRecordDecl();
  }
  if (!isDowncast)
    return address;
  return convert(addBytes(address, Operand::constant(-offset)),
                 start->isPointerType() ? start : context.getPointerType(start));
}

/// Taken to succeed: a new unknown pointer would make one object look like two.
Operand FunctionLowering::lowerDynamicCast(const CastExpr &conversion) {
  auto pointerType = [&](QualType type) {
    return type->isPointerType() ? type : context.getPointerType(type);
  };
  const QualType from = pointerType(conversion.getSubExpr()->getType()),
                 to = pointerType(conversion.getType());
  const Operand address = evaluate(conversion.getSubExpr());
  const std::optional<int64_t> offset =
      unit.types.dynamicOffset(from->getPointeeType(), to->getPointeeType());
  return offset ? convert(addBytes(address, Operand::constant(*offset)), to) : unknown(to);
}

Operand FunctionLowering::lowerRealCast(const CastExpr &conversion) {
  if (const std::optional<int64_t> value = constantValue(conversion, context))
    return Operand::constant(*value);
  const Operand number = evaluate(conversion.getSubExpr());
  if (ir::isConstant(number) && conversion.getCastKind() == CK_IntegralToFloating)
    return orderedConstant(static_cast<double>(number.value));
  // Negative, to stay apart from the numbers of the operators.
  return intrinsic(ir::Intrinsic::Real, {Operand::constant(-conversion.getCastKind()), number},
                   conversion.getType());
}

Operand FunctionLowering::read(const Expr &place) {
  if (namesConstant(place))
    if (const std::optional<int64_t> value = constantValue(place, context))
      return Operand::constant(*value);
  const Expr *bare = place.IgnoreParens();
  const auto *qualified = dyn_cast<ImplicitCastExpr>(bare);
  if (qualified && qualified->getCastKind() == CK_NoOp && !bare->getType().isVolatileQualified())
    return read(*qualified->getSubExpr());
  if (const auto *choice = dyn_cast<ConditionalOperator>(bare))
    return loadChoice(*choice);
  return loadFrom(evaluate(&place), place);
}

Operand FunctionLowering::lowerCast(const CastExpr &conversion) {
  const Expr &source = *conversion.getSubExpr();
  const QualType type = conversion.getType();
  switch (conversion.getCastKind()) {
  case CK_LValueToRValue:
    return isAggregate(type) ? evaluate(&source) : read(source);
  case CK_LValueToRValueBitCast:
    return valueAt(evaluate(&source), conversion);
  case CK_NoOp:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_AtomicToNonAtomic:
  case CK_NonAtomicToAtomic:
  case CK_AddressSpaceConversion:
  case CK_BaseToDerivedMemberPointer:
  case CK_DerivedToBaseMemberPointer:
  case CK_ReinterpretMemberPointer:
    return evaluate(&source);
  case CK_LValueBitCast:
    return convert(evaluate(&source), context.getPointerType(type));
  case CK_IntegralCast:
    return convert(evaluate(&source), type, source.getType());
  case CK_BitCast:
  case CK_IntegralToPointer:
  case CK_PointerToIntegral:
    return convert(evaluate(&source), type);
  case CK_NullToPointer:
  case CK_NullToMemberPointer:
    evaluate(&source);
    return Operand::constant(0);
  case CK_FloatingCast:
    return evaluate(&source);
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
    return lowerRealCast(conversion);
  case CK_FloatingToBoolean:
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return isNonZero(evaluate(&source));
  case CK_MemberPointerToBoolean:
    return source.getType()->isMemberFunctionPointerType() ? isNonZero(evaluate(&source))
                                                           : anyValue(conversion);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    return lowerBaseCast(conversion);
  case CK_Dynamic:
    return lowerDynamicCast(conversion);
  default: // To void, or among floating-point types.
    evaluate(&source);
    return anyValue(conversion);
  }
}

Operand FunctionLowering::lowerStatementExpression(const StmtExpr &expression,
                                                   Operand destination) {
  const CompoundStmt &block = *expression.getSubStmt();
  const llvm::SaveAndRestore unconditional(isConditional, false);
  const Cleanups::Scope scope = cleanups.current();
  Operand result;
  for (const Stmt *statement : block.body()) {
    const auto *value = dyn_cast<Expr>(statement);
    if (!value || statement != block.body_back())
      lower(statement);
    else if (destination.isPresent())
      construct(destination, value);
    else
      result = evaluate(value);
  }
  popScope(scope, block);
  return result;
}

Operand FunctionLowering::lowerPseudoObject(const PseudoObjectExpr &expression) {
  Operand result;
  for (const Expr *part : expression.semantics()) {
    const auto *opaque = dyn_cast<OpaqueValueExpr>(part);
    const Operand value = evaluate(opaque ? opaque->getSourceExpr() : part);
    if (opaque)
      opaqueValues[opaque] = value;
    if (part == expression.getResultExpr())
      result = value;
  }
  return result;
}

} // namespace streamtidy::frontend
