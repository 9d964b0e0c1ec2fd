// Lowers what surrounds a function's statements: parameters, captures, and the implicit work of
// constructors and destructors.

#include "frontend/FunctionLowering.h"

using namespace clang;

namespace streamtidy::frontend {

using ir::Opcode;
using ir::Operand;

bool isNoexcept(const FunctionDecl &function) {
  if (function.hasAttr<NoThrowAttr>())
    return true;
  const auto *prototype = function.getType()->getAs<FunctionProtoType>();
  if (!prototype)
    return false;
  const ExceptionSpecificationType kind = prototype->getExceptionSpecType();
  if (isUnresolvedExceptionSpec(kind) || kind == EST_Unparsed)
    return isa<CXXDestructorDecl>(function);
  return prototype->isNothrow();
}

FunctionLowering::At::At(FunctionLowering &lowering, SourceLocation where)
    : saved(lowering.builder.location) {
  if (lowering.isLocationPinned)
    return;
  if (const ir::Location location = lowering.unit.sources.location(where); location.isValid())
    lowering.builder.location = location;
}

FunctionLowering::FunctionLowering(ModuleLowering &unit, ir::Function &function)
    : unit(unit), context(unit.context), function(function), builder(function), cleanups(builder) {
  function.registerCount = function.parameters.size() + 1;
  builder.location = function.location;
  if (function.hasThis)
    self = Operand::reg(0);
}

bool FunctionLowering::lowerDefinition(const FunctionDecl &definition) {
  declaration = &definition;
  const auto *method = dyn_cast<CXXMethodDecl>(&definition);
  if (method && method->isLambdaStaticInvoker())
    return lowerStaticInvoker(*method);

  const Stmt *body = definition.getBody();
  const bool isImplicitDestructor = isa<CXXDestructorDecl>(definition) && definition.isDefaulted();
  if (definition.isDeleted() || definition.isDependentContext() ||
      (!definition.isThisDeclarationADefinition() && !isImplicitDestructor))
    return false;
  isBroken = definition.isInvalidDecl() || (method && method->getParent()->isInvalidDecl()) ||
             (!body && !definition.isDefaulted() && !definition.hasSkippedBody() &&
              !definition.hasDefiningAttr() && !definition.isLateTemplateParsed());
  if (isBroken)
    return true;
  if (!body && !isImplicitDestructor)
    return false;
  if (const auto *coroutine = dyn_cast_or_null<CoroutineBodyStmt>(body)) {
    newVariable(*coroutine->getPromiseDecl());
    body = coroutine->getBody();
  }

  if (function.isNoexcept) // An exception that gets this far ends the process.
    cleanups.pushHandler(builder.newBlock());
  bindParameters(definition);
  if (function.kind == ir::Function::Kind::Lambda)
    bindCaptures(*method);
  if (const auto *guarded = dyn_cast_or_null<CXXTryStmt>(body))
    lowerTry(
        *guarded, [&] { lowerBody(definition, guarded->getTryBlock()); },
        /*rethrows=*/isa<CXXConstructorDecl, CXXDestructorDecl>(definition));
  else
    lowerBody(definition, body);
  return true;
}

void FunctionLowering::bindParameters(const FunctionDecl &definition) {
  for (auto [index, parameter] : llvm::enumerate(definition.parameters())) {
    const Operand incoming = Operand::reg(index + function.hasThis);
    if (isAggregate(parameter->getType())) {
      variables[parameter] = incoming;
      continue;
    }
    const At at(*this, parameter->getLocation());
    const Operand address = newVariable(*parameter);
    store(address, incoming, parameter->getType().getUnqualifiedType());
    pushDestruction(address, parameter->getType());
  }
}

void FunctionLowering::bindCaptures(const CXXMethodDecl &callOperator) {
  FieldDecl *thisField = nullptr;
  if (function.hasThis)
    callOperator.getParent()->getCaptureFields(captures, thisField);
  capturedThis = thisField;
  closure = self;
}

void FunctionLowering::lowerBody(const FunctionDecl &definition, const Stmt *body) {
  const Cleanups::Scope scope = cleanups.current();
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    lowerConstructorPrologue(*constructor);
  if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&definition)) {
    storeVTables(*destructor->getParent());
    pushMemberDestruction(self, *destructor->getParent());
  }
  lower(body);
  if (body)
    if (const ir::Location end = unit.sources.location(body->getEndLoc()); end.isValid())
      builder.location = end;
  cleanups.popTo(scope);
}

void FunctionLowering::lowerConstructorPrologue(const CXXConstructorDecl &constructor) {
  const CXXRecordDecl &record = *constructor.getParent();
  const QualType type = compat::typeOf(&record);
  cleanups.push([this, type](Cleanups::Exit exit) {
    if (exit == Cleanups::Exit::Unwinding)
      builder.emit(Opcode::EndLifetime, {Operand::reg(0)}, typeOf(type));
  });
  for (const CXXCtorInitializer *initializer : constructor.inits())
    if (!initializer->isAnyMemberInitializer())
      lowerInitializer(record, *initializer);
  storeVTables(record);
  for (const CXXCtorInitializer *initializer : constructor.inits())
    if (initializer->isAnyMemberInitializer())
      lowerInitializer(record, *initializer);
}

void FunctionLowering::lowerInitializer(const CXXRecordDecl &record,
                                        const CXXCtorInitializer &initializer) {
  const At at(*this, initializer.getSourceLocation());
  const Cleanups::Scope scope = cleanups.current();
  Operand address = self;
  QualType type = compat::typeOf(&record);
  if (const FieldDecl *field = initializer.getAnyMember()) {
    if (const IndirectFieldDecl *indirect = initializer.getIndirectMember())
      for (const NamedDecl *step : indirect->chain().drop_back())
        address = fieldAddress(address, *cast<FieldDecl>(step));
    initializeField(address, *field, initializer.getInit());
    type = field->getType();
    if (needsDestruction(type))
      address = fieldAddress(address, *field);
  } else {
    if (initializer.isBaseInitializer()) {
      type = QualType(initializer.getBaseClass(), 0);
      const auto *base = llvm::find_if(record.bases(), [&](const CXXBaseSpecifier &each) {
        return context.hasSameUnqualifiedType(each.getType(), type);
      });
      if (base == record.bases_end()) // An indirect virtual base: the direct base builds it.
        return;
      address = baseAddress(self, record, *base);
    }
    construct(address, initializer.getInit());
  }
  cleanups.popTo(scope);
  extendedTemporaries.clear();
  if (needsDestruction(type))
    cleanups.push([this, address, type](Cleanups::Exit exit) {
      if (exit == Cleanups::Exit::Unwinding)
        destroy(address, type);
    });
}

void FunctionLowering::pushMemberDestruction(Operand object, const CXXRecordDecl &record) {
  if (record.isUnion())
    return;
  for (const CXXBaseSpecifier &base : record.bases())
    if (needsDestruction(base.getType()))
      cleanups.push([this, object, &record, &base](Cleanups::Exit) {
        destroy(baseAddress(object, record, base), base.getType());
      });
  for (const FieldDecl *field : record.fields())
    if (needsDestruction(field->getType()) && !field->isAnonymousStructOrUnion())
      cleanups.push([this, object, field](Cleanups::Exit) {
        destroy(fieldAddress(object, *field), field->getType());
      });
}

void FunctionLowering::storeVTables(const CXXRecordDecl &record) {
  for (const auto &[offset, table] : unit.vtables(record))
    store(addBytes(self, Operand::constant(offset)), table, context.VoidPtrTy);
}

bool FunctionLowering::lowerStaticInvoker(const CXXMethodDecl &invoker) {
  const FunctionDecl *target = invoker.getParent()->getLambdaCallOperator();
  if (const TemplateArgumentList *arguments = invoker.getTemplateSpecializationArgs()) {
    void *position = nullptr;
    target =
        target->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), position);
  }
  if (!target)
    return false;
  std::vector<Operand> arguments;
  if (!target->isStatic())
    arguments.push_back(newTemporary(compat::typeOf(invoker.getParent())));
  for (ir::Register index = 0; index < function.parameters.size(); ++index)
    arguments.push_back(Operand::reg(index));
  emitReturn(call(*target, arguments, resultAddress()));
  return true;
}

void FunctionLowering::emitReturn(Operand value, Cleanups::Scope skipped) {
  cleanups.emitDownTo(Cleanups::Outermost, skipped);
  ir::Instruction &instruction = builder.emit(Opcode::Return);
  if (value.isPresent())
    instruction.operands.push_back(value);
}

void FunctionLowering::resolveGotos() {
  for (const PendingGoto &pending : gotos) {
    const JumpTarget label = labelTarget(pending.label);
    builder.moveTo(pending.from.block);
    builder.location = pending.location;
    cleanups.reset(pending.from.scope);
    jumpOut({label.block, cleanups.commonAncestor(pending.from.scope, label.scope)});
  }
}

bool FunctionLowering::finish() {
  const bool isHost =
      function.side == ir::Function::Side::Host || function.side == ir::Function::Side::HostDevice;
  // What is left of a kernel still shows some of its accesses.
  if (isBroken && (isHost || builder.instructionCount() == 0)) {
    if (!function.isSystem && isHost)
      unit.addGap({ir::Gap::Kind::BrokenFunction, function.location, function.name});
    return false;
  }
  Operand value;
  if (declaration && declaration->isMain())
    value = Operand::constant(0);
  else if (declaration && !declaration->getReturnType()->isVoidType() &&
           !isAggregate(declaration->getReturnType()))
    value = unknown(declaration->getReturnType());
  emitReturn(value);
  resolveGotos();
  builder.finish();
  return true;
}

void FunctionLowering::noteUnknown(const Stmt &construct) {
  if (!function.isSystem)
    unit.addGap({ir::Gap::Kind::UnknownConstruct, unit.sources.location(construct.getBeginLoc()),
                 construct.getStmtClassName()});
}

} // namespace streamtidy::frontend
