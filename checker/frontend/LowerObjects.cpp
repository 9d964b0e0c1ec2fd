// Lowers the making and unmaking of objects: initializers, temporaries, `new`, `delete` and
// `throw`.

#include "frontend/FunctionLowering.h"

using namespace clang;

namespace streamtidy::frontend {

using ir::Opcode;
using ir::Operand;

/// `new[]` keeps the count of elements that need destruction in front of them.
static constexpr int64_t ArrayCookieSize = 8;

static bool isPlainAllocator(const FunctionDecl *function) {
  return !function || function->isReplaceableGlobalAllocationFunction();
}

static bool doesNothing(const Expr *value) {
  const auto *construction = dyn_cast_or_null<CXXConstructExpr>(value);
  return !value || isa<NoInitExpr>(value) ||
         (construction && construction->getNumArgs() == 0 &&
          construction->getConstructor()->isTrivial() &&
          !construction->requiresZeroInitialization());
}

Operand FunctionLowering::newTemporary(QualType type) {
  return builder.newLocal({"", typeOf(type), builder.location});
}

bool FunctionLowering::needsDestruction(QualType type) const {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!laidOut(record) || record->hasTrivialDestructor())
    return false;
  // These are everywhere, and their destructors do nothing that a check could see.
  const StringRef name =
      record->isInStdNamespace() && record->getIdentifier() ? record->getName() : "";
  return name != "basic_string" && name != "allocator";
}

void FunctionLowering::forRange(Operand begin, Operand end,
                                llvm::function_ref<void(Operand)> body) {
  builder.forRange(begin, end, typeOf(context.LongTy), typeOf(context.BoolTy), body);
}

void FunctionLowering::destroyArray(Operand first, QualType element, Operand count) {
  const ir::TypeId number = typeOf(context.LongTy);
  const Operand last = builder.binary(Opcode::Subtract, count, Operand::constant(1), number);
  forRange(Operand::constant(0), count, [&](Operand done) {
    destroy(elementAddress(first, builder.binary(Opcode::Subtract, last, done, number), element),
            element);
  });
}

void FunctionLowering::buildElements(Operand first, QualType element, Operand begin, Operand end,
                                     llvm::function_ref<void(Operand, Operand)> build) {
  forRange(begin, end, [&](Operand index) {
    const Cleanups::Scope scope = cleanups.current();
    if (needsDestruction(element))
      cleanups.push([this, first, element, begin, index](Cleanups::Exit exit) {
        if (exit == Cleanups::Exit::Unwinding)
          destroyArray(elementAddress(first, begin, element), element,
                       builder.binary(Opcode::Subtract, index, begin, typeOf(context.LongTy)));
      });
    build(elementAddress(first, index, element), index);
    cleanups.popTo(scope);
  });
}

void FunctionLowering::destroy(Operand address, QualType type) {
  if (!needsDestruction(type))
    return;
  if (const ConstantArrayType *array = context.getAsConstantArrayType(type))
    return destroyArray(address, array->getElementType(), Operand::constant(array->getZExtSize()));
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record)
    return;
  if (const CXXDestructorDecl *destructor = record->getDestructor()) {
    call(*destructor, {address});
    return;
  }
  // Clang declares an implicit destructor only once some code needs it.
  const Cleanups::Scope scope = cleanups.current();
  pushMemberDestruction(address, *record);
  cleanups.popTo(scope);
}

void FunctionLowering::pushDestruction(Operand address, QualType type) {
  if (type->isReferenceType())
    return;
  cleanups.push([this, address, type](Cleanups::Exit exit) {
    // In a huge function, ending every register at every exit would take quadratic time.
    constexpr size_t ManyInstructions = 20'000;
    if (exit == Cleanups::Exit::Normal && !isAggregate(type) &&
        builder.instructionCount() > ManyInstructions && !builder.isAddressTaken(address))
      return;
    destroy(address, type);
    builder.emit(Opcode::EndLifetime, {address}, typeOf(type));
  });
}

ir::Register FunctionLowering::pushUntilDone(std::function<void()> action) {
  const ir::TypeId boolean = typeOf(context.BoolTy);
  const ir::Register isPending = builder.newFlag(boolean);
  builder.assign(isPending, Operand::constant(1), boolean);
  cleanups.push([this, isPending, action = std::move(action)](Cleanups::Exit exit) {
    if (exit == Cleanups::Exit::Unwinding)
      builder.ifThen(Operand::reg(isPending), action);
  });
  return isPending;
}

Operand FunctionLowering::materialize(const Expr *value, QualType type, StorageDuration duration) {
  const bool isStatic = duration == SD_Static || duration == SD_Thread;
  const Operand address = isStatic ? allocate(sizeOf(type), type) : newTemporary(type);
  initialize(address, type, value);
  if (isStatic)
    return address;
  if (duration == SD_Automatic && !isConditional) {
    extendedTemporaries.emplace_back(address, type);
  } else if (duration == SD_Automatic) {
    // Not knowing whether it was built, leave it alive.
  } else if (isConditional && needsDestruction(type)) {
    const ir::TypeId boolean = typeOf(context.BoolTy);
    const ir::Register isBuilt = builder.newFlag(boolean);
    builder.assign(isBuilt, Operand::constant(1), boolean);
    cleanups.push([this, isBuilt, boolean, address, type](Cleanups::Exit) {
      builder.ifThen(Operand::reg(isBuilt), [&] {
        builder.assign(isBuilt, Operand::constant(0), boolean);
        destroy(address, type);
        builder.emit(Opcode::EndLifetime, {address}, typeOf(type));
      });
    });
  } else {
    pushDestruction(address, type);
  }
  return address;
}

void FunctionLowering::copyBytes(Operand target, Operand source, QualType type) {
  if (const uint64_t size = unit.types.dataSize(type))
    builder.emit(Opcode::CopyBytes, {target, source, Operand::constant(size)}, typeOf(type));
}

void FunctionLowering::zero(Operand address, QualType type) {
  if (!isAggregate(type))
    store(address, Operand::constant(0), type);
  else if (const uint64_t size = unit.types.dataSize(type))
    builder.emit(Opcode::ZeroBytes, {address, Operand::constant(size)}, typeOf(type));
}

Operand FunctionLowering::allocate(Operand bytes, QualType type, bool isZeroed) {
  return builder.compute(Opcode::Allocate, {bytes, Operand::constant(isZeroed)},
                         typeOf(context.getPointerType(type)));
}

void FunctionLowering::initialize(Operand address, QualType type, const Expr *value) {
  if (isAggregate(type))
    construct(address, value);
  else if (!isa_and_nonnull<NoInitExpr>(value))
    store(address, evaluate(value), type);
}

void FunctionLowering::initializeField(Operand object, const FieldDecl &field, const Expr *value) {
  if (doesNothing(value))
    return;
  const bool isDefault = isa<CXXDefaultInitExpr>(value);
  const llvm::SaveAndRestore ownObject(self, isDefault ? object : self);
  const llvm::SaveAndRestore noCapture(capturedThis, isDefault ? nullptr : capturedThis);
  if (isAggregate(field.getType()))
    return construct(fieldAddress(object, field), value);
  const Operand scalar = evaluate(value);
  storeTo(fieldAddress(object, field), scalar, field.getType(),
          field.isBitField() ? &field : nullptr);
}

void FunctionLowering::construct(Operand address, const Expr *value) {
  if (!isUsable(value))
    return;
  runWithSufficientStackSpace([] {},
                              [&] {
                                if (const Expr *inner = unwrap(*value))
                                  return construct(address, inner);
                                const At at(*this, value->getBeginLoc());
                                dispatchAggregate(address, *value);
                              });
}

void FunctionLowering::dispatchAggregate(Operand address, const Expr &value) {
  const QualType type = value.getType();
  if (const auto *literal = dyn_cast<StringLiteral>(&value))
    return constructString(address, *literal);
  if (value.isGLValue())
    return copyBytes(address, evaluate(&value), type);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&value))
    return constructWith(address, *construction);
  if (const auto *invocation = dyn_cast<CallExpr>(&value)) {
    lowerCall(*invocation, address);
    return;
  }
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(&value))
    return lowerConditional(*choice, [&](const Expr *arm) { construct(address, arm); });
  if (const auto *conversion = dyn_cast<CastExpr>(&value))
    if (llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion},
                           conversion->getCastKind()))
      return construct(address, conversion->getSubExpr());
  if (const auto *binary = dyn_cast<BinaryOperator>(&value); binary && binary->isCommaOp()) {
    evaluate(binary->getLHS());
    return construct(address, binary->getRHS());
  }

  if (const auto *binary = dyn_cast<BinaryOperator>(&value);
      binary && binary->getOpcode() == BO_Cmp)
    return store(address, lowerThreeWay(*binary), context.SignedCharTy);

  switch (value.getStmtClass()) {
  case Stmt::InitListExprClass:
  case Stmt::CXXParenListInitExprClass:
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type))
      return constructList(address, value, array->getElementType(),
                           Operand::constant(array->getZExtSize()));
    if (const auto *list = dyn_cast<InitListExpr>(&value))
      return constructRecord(address, type, list->inits(), list->getInitializedFieldInUnion());
    return constructRecord(address, type, cast<CXXParenListInitExpr>(value).getInitExprs(),
                           cast<CXXParenListInitExpr>(value).getInitializedFieldInUnion());
  case Stmt::DesignatedInitUpdateExprClass:
    construct(address, cast<DesignatedInitUpdateExpr>(value).getBase());
    return construct(address, cast<DesignatedInitUpdateExpr>(value).getUpdater());
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
    return zero(address, type);
  case Stmt::NoInitExprClass:
    return;
  case Stmt::LambdaExprClass:
    return constructClosure(address, cast<LambdaExpr>(value));
  case Stmt::ArrayInitLoopExprClass:
    return constructByLoop(address, cast<ArrayInitLoopExpr>(value));
  case Stmt::CXXStdInitializerListExprClass:
    return constructInitializerList(address, cast<CXXStdInitializerListExpr>(value));
  case Stmt::StmtExprClass:
    lowerStatementExpression(cast<StmtExpr>(value), address);
    return;
  case Stmt::CXXInheritedCtorInitExprClass: {
    std::vector<Operand> arguments = {address};
    for (ir::Register index = 1; index < function.parameters.size(); ++index)
      arguments.push_back(Operand::reg(index));
    call(*cast<CXXInheritedCtorInitExpr>(value).getConstructor(), arguments);
    return;
  }
  default:
    if (const Operand source = dispatchValue(value); source.isPresent())
      copyBytes(address, source, type);
  }
}

void FunctionLowering::constructString(Operand address, const StringLiteral &literal) {
  const uint64_t size =
      std::min<uint64_t>(literal.getByteLength(), sizeOf(literal.getType()).value);
  zero(address, literal.getType());
  if (size > 0)
    builder.emit(Opcode::CopyBytes,
                 {address, unit.string(literal.getBytes()), Operand::constant(size)},
                 typeOf(literal.getType()));
}

void FunctionLowering::constructClosure(Operand address, const LambdaExpr &lambda) {
  unit.addLambda(lambda);
  for (auto [field, value] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    initializeField(address, *field, value);
}

void FunctionLowering::constructWith(Operand address, const CXXConstructExpr &construction) {
  const CXXConstructorDecl &constructor = *construction.getConstructor();
  const QualType type = construction.getType();
  if (construction.isElidable())
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(
            construction.getArg(0)->IgnoreParenNoopCasts(context));
        temporary && context.hasSameUnqualifiedType(temporary->getType(), type))
      return construct(address, temporary->getSubExpr());

  if (construction.requiresZeroInitialization())
    zero(address, type);
  if (constructor.isTrivial()) {
    if (construction.getNumArgs() > 0)
      copyBytes(address, evaluate(construction.getArg(0)), type);
    return;
  }
  const ConstantArrayType *array = context.getAsConstantArrayType(type);
  if (!array)
    return callConstructor(address, construction);
  const Operand count = Operand::constant(context.getConstantArrayElementCount(array));
  constructEach(address, construction, count);
}

void FunctionLowering::constructEach(Operand address, const CXXConstructExpr &construction,
                                     Operand count) {
  const QualType element = context.getBaseElementType(construction.getType());
  buildElements(address, element, Operand::constant(0), count,
                [&](Operand slot, Operand) { callConstructor(slot, construction); });
}

void FunctionLowering::constructRecord(Operand address, QualType type,
                                       ArrayRef<const Expr *> values,
                                       const FieldDecl *unionMember) {
  const RecordDecl *record = laidOut(type->getAsRecordDecl());
  if (!record)
    return;
  if (record->isUnion()) {
    zero(address, type);
    if (unionMember && !values.empty())
      initializeField(address, *unionMember, values.front());
    return;
  }
  std::vector<ir::Register> pending;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      if (!values.empty())
        construct(baseAddress(address, *derived, base), compat::consumeFront(values));
  for (const FieldDecl *field : record->fields()) {
    if (field->isUnnamedBitField() || values.empty())
      continue;
    initializeField(address, *field, compat::consumeFront(values));
    if (!values.empty() && needsDestruction(field->getType()))
      pending.push_back(pushUntilDone(
          [this, address, field] { destroy(fieldAddress(address, *field), field->getType()); }));
  }
  for (ir::Register flag : pending)
    builder.assign(flag, Operand::constant(0), typeOf(context.BoolTy));
}

void FunctionLowering::constructList(Operand address, const Expr &list, QualType element,
                                     Operand count) {
  if (const auto *braced = dyn_cast<InitListExpr>(&list))
    return constructArray(address, element, count, braced->inits(), braced->getArrayFiller());
  const auto &parenthesized = cast<CXXParenListInitExpr>(list);
  constructArray(address, element, count, parenthesized.getInitExprs(),
                 parenthesized.getArrayFiller());
}

/// Whether an initializer only writes zeroes.
static bool isAllZero(const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return llvm::all_of(list->inits(), isAllZero) &&
           (!list->hasArrayFiller() || isAllZero(list->getArrayFiller()));
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value))
    return construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial();
  return isa<ImplicitValueInitExpr>(value);
}

void FunctionLowering::constructArray(Operand address, QualType element, Operand count,
                                      ArrayRef<const Expr *> values, const Expr *filler) {
  // No check depends on the tail of a big table of numbers.
  constexpr size_t LongestTable = 256;
  const bool isTruncated = values.size() > LongestTable && element.isTriviallyCopyableType(context);
  if (isTruncated)
    values = values.take_front(LongestTable);
  const ir::TypeId number = typeOf(context.LongTy);
  const Operand done = Operand::constant(values.size());
  const bool mustUndo = !values.empty() && needsDestruction(element);
  const ir::Register built = mustUndo ? builder.newFlag(number) : ir::None;
  const auto noteBuilt = [&](int64_t elements) {
    if (mustUndo)
      builder.assign(built, Operand::constant(elements), number);
  };
  if (mustUndo)
    cleanups.push([this, address, element, built](Cleanups::Exit exit) {
      if (exit == Cleanups::Exit::Unwinding)
        destroyArray(address, element, Operand::reg(built));
    });
  for (auto [index, value] : llvm::enumerate(values)) {
    initialize(elementAddress(address, Operand::constant(index), element), element, value);
    noteBuilt(index + 1);
  }
  const bool hasRest = count != done && (isTruncated || !doesNothing(filler));
  const bool runsFiller = hasRest && !isTruncated && !isAllZero(filler);
  if (runsFiller)
    buildElements(address, element, done, count,
                  [&](Operand slot, Operand) { initialize(slot, element, filler); });
  noteBuilt(0);
  if (!hasRest || runsFiller)
    return;
  const Operand rest = elementAddress(address, done, element);
  const Operand bytes =
      builder.binary(Opcode::Multiply, builder.binary(Opcode::Subtract, count, done, number),
                     sizeOf(element), number);
  if (isTruncated)
    builder.emit(Opcode::CopyBytes, {rest, unknown(context.VoidPtrTy), bytes}, typeOf(element));
  else
    builder.emit(Opcode::ZeroBytes, {rest, bytes}, typeOf(element));
}

void FunctionLowering::constructByLoop(Operand address, const ArrayInitLoopExpr &loop) {
  const Operand source = evaluate(loop.getCommonExpr()->getSourceExpr());
  if (loop.getType().isTriviallyCopyableType(context))
    return copyBytes(address, source, loop.getType());
  opaqueValues[loop.getCommonExpr()] = source;
  const QualType element = loop.getSubExpr()->getType();
  const Operand count = Operand::constant(loop.getArraySize().getZExtValue());
  buildElements(address, element, Operand::constant(0), count, [&](Operand slot, Operand index) {
    const llvm::SaveAndRestore current(arrayIndex, index);
    initialize(slot, element, loop.getSubExpr());
  });
}

void FunctionLowering::constructInitializerList(Operand address,
                                                const CXXStdInitializerListExpr &list) {
  const ConstantArrayType *array = context.getAsConstantArrayType(list.getSubExpr()->getType());
  const Operand first = evaluate(list.getSubExpr());
  for (const FieldDecl *field : list.getType()->getAsRecordDecl()->fields())
    store(fieldAddress(address, *field),
          field->getType()->isPointerType() ? first : Operand::constant(array->getZExtSize()),
          field->getType());
}

Operand FunctionLowering::lowerNew(const CXXNewExpr &expression) {
  const QualType type = expression.getAllocatedType();
  const FunctionDecl *allocator = expression.getOperatorNew();
  const bool isPlacement = allocator && allocator->isReservedGlobalPlacementOperator();
  const bool hasCookie = expression.isArray() && needsDestruction(type) && !isPlacement;
  const ir::TypeId number = typeOf(context.getSizeType());
  const Operand count =
      expression.getArraySize() ? evaluate(*expression.getArraySize()) : Operand::constant(1);
  const Operand cookie = Operand::constant(hasCookie ? ArrayCookieSize : 0);
  std::vector<Operand> arguments = {builder.binary(
      Opcode::Add, builder.binary(Opcode::Multiply, count, sizeOf(type), number), cookie, number)};
  if (expression.passAlignment())
    arguments.push_back(unknown(context.getSizeType()));
  for (const Expr *argument : expression.placement_arguments())
    arguments.push_back(evaluate(argument));

  Operand block = arguments.back();
  if (!isPlacement)
    block = isPlainAllocator(allocator) ? allocate(arguments.front(), type)
                                        : call(*allocator, arguments);
  if (hasCookie)
    store(block, count, context.getSizeType());
  const Operand address = addBytes(block, cookie);
  if (isPlacement || !isAggregate(type) || doesNothing(expression.getInitializer())) {
    initializeNew(address, expression, count);
    return address;
  }
  const ir::Register pending = pushUntilDone([this, block, type, &expression] {
    deallocate(block, type, expression.getOperatorDelete());
  });
  initializeNew(address, expression, count);
  builder.assign(pending, Operand::constant(0), typeOf(context.BoolTy));
  return address;
}

void FunctionLowering::initializeNew(Operand address, const CXXNewExpr &expression, Operand count) {
  const QualType type = expression.getAllocatedType();
  const Expr *value = expression.getInitializer();
  if (doesNothing(value))
    return;
  if (!expression.isArray())
    return initialize(address, type, value);
  if (isa<InitListExpr, CXXParenListInitExpr>(value) && !unwrap(*value))
    return constructList(address, *value, type, count);
  if (isAllZero(value))
    return constructArray(address, type, count, {}, value);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value))
    return constructEach(address, *construction, count);
  construct(address, value);
}

void FunctionLowering::deallocate(Operand address, QualType type, const FunctionDecl *deallocator) {
  if (isPlainAllocator(deallocator)) {
    builder.emit(Opcode::Deallocate, {address}, typeOf(type));
    return;
  }
  std::vector<Operand> arguments = {address};
  for (const ParmVarDecl *parameter : deallocator->parameters().drop_front())
    arguments.push_back(
        unknown(isAggregate(parameter->getType()) ? context.VoidPtrTy : parameter->getType()));
  call(*deallocator, arguments);
}

void FunctionLowering::deleteObject(Operand address, QualType type,
                                    const FunctionDecl *deallocator) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const CXXDestructorDecl *destructor = laidOut(record) ? record->getDestructor() : nullptr;
  if (destructor && destructor->isVirtual() && !record->isEffectivelyFinal())
    call(*destructor, {address}, {}, /*isVirtual=*/true);
  else
    destroy(address, type);
  deallocate(address, type, deallocator);
}

void FunctionLowering::lowerDelete(const CXXDeleteExpr &expression) {
  const QualType type = expression.getDestroyedType();
  const FunctionDecl *deallocator = expression.getOperatorDelete();
  const Operand address = evaluate(expression.getArgument());
  if (!needsDestruction(type) && isPlainAllocator(deallocator))
    return deallocate(address, type, deallocator);
  builder.ifThen(isNonZero(address), [&] {
    if (!expression.isArrayForm() || !needsDestruction(type))
      return deleteObject(address, type, deallocator);
    const Operand block = addBytes(address, Operand::constant(-ArrayCookieSize));
    destroyArray(address, type, load(block, context.getSizeType()));
    deallocate(block, type, deallocator);
  });
}

void FunctionLowering::lowerThrow(const CXXThrowExpr &expression) {
  std::vector<Operand> operands;
  ir::TypeId thrown = ir::None;
  if (const Expr *value = expression.getSubExpr()) {
    const QualType type = value->getType().getUnqualifiedType();
    operands.push_back(allocate(sizeOf(type), type));
    initialize(operands.front(), type, value);
    thrown = typeOf(type);
  }
  const ir::BlockId target = cleanups.unwindTarget();
  builder.emit(Opcode::Throw, std::move(operands), thrown).target = target;
}

} // namespace streamtidy::frontend
