// Lowers statements and the declarations of variables.

#include "frontend/FunctionLowering.h"

using namespace clang;

namespace streamtidy::frontend {

using ir::BlockId;
using ir::Opcode;
using ir::Operand;

void FunctionLowering::lower(const Stmt *statement) {
  // Each exit repeats the cleanups that it passes, so generated code could grow without bound.
  constexpr size_t MostInstructions = 2'000'000;
  if (builder.instructionCount() > MostInstructions)
    isBroken = true;
  else if (const auto *expression = dyn_cast_or_null<Expr>(statement))
    lowerFullExpression(expression);
  else if (statement)
    runWithSufficientStackSpace([] {}, [&] { dispatch(*statement); });
}

void FunctionLowering::dispatch(const Stmt &statement) {
  const At at(*this, statement.getBeginLoc());
  switch (statement.getStmtClass()) {
  case Stmt::NullStmtClass:
    return;
  case Stmt::CompoundStmtClass:
    return lowerBlock(cast<CompoundStmt>(statement));
  case Stmt::DeclStmtClass:
    for (const Decl *each : cast<DeclStmt>(statement).decls())
      if (const auto *variable = dyn_cast<VarDecl>(each))
        declare(*variable);
    return;
  case Stmt::AttributedStmtClass:
    return lower(cast<AttributedStmt>(statement).getSubStmt());
  case Stmt::IfStmtClass:
    return lowerIf(cast<IfStmt>(statement));
  case Stmt::WhileStmtClass:
  case Stmt::ForStmtClass:
  case Stmt::CXXForRangeStmtClass:
    return lowerLoop(statement);
  case Stmt::DoStmtClass:
    return lowerDo(cast<DoStmt>(statement));
  case Stmt::SwitchStmtClass:
    return lowerSwitch(cast<SwitchStmt>(statement));
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    if (const auto block = caseBlocks.find(cast<SwitchCase>(&statement)); block != caseBlocks.end())
      builder.enter(block->second);
    return lower(cast<SwitchCase>(statement).getSubStmt());
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
    isBroken |= compat::hasLabelTarget(statement);
    return jumpOut(isa<BreakStmt>(statement) ? breakTarget : continueTarget);
  case Stmt::LabelStmtClass: {
    JumpTarget &target = labelTarget(cast<LabelStmt>(statement).getDecl());
    target.scope = cleanups.current();
    builder.enter(target.block);
    return lower(cast<LabelStmt>(statement).getSubStmt());
  }
  case Stmt::GotoStmtClass:
    gotos.push_back({{builder.newBlock(), cleanups.current()},
                     cast<GotoStmt>(statement).getLabel(),
                     builder.location});
    return builder.jump(gotos.back().from.block);
  case Stmt::IndirectGotoStmtClass:
    noteUnknown(statement);
    builder.emit(Opcode::Abort);
    return;
  case Stmt::ReturnStmtClass:
    return lowerReturn(cast<ReturnStmt>(statement));
  case Stmt::CoreturnStmtClass: {
    const auto &ending = cast<CoreturnStmt>(statement);
    if (ending.getOperand() && ending.getOperand()->getType()->isVoidType() &&
        !isa<InitListExpr>(ending.getOperand()))
      lower(ending.getOperand());
    lower(ending.getPromiseCall());
    return emitReturn({});
  }
  case Stmt::CXXTryStmtClass: {
    const auto &guarded = cast<CXXTryStmt>(statement);
    return lowerTry(guarded, [&] { lower(guarded.getTryBlock()); }, /*rethrows=*/false);
  }
  case Stmt::GCCAsmStmtClass:
    return lowerAsm(cast<AsmStmt>(statement));
  case Stmt::CapturedStmtClass:
    return lowerScoped(cast<CapturedStmt>(statement).getCapturedStmt());
  default:
    // An OpenMP region is read as one thread would run it.
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(&statement))
      return lowerScoped(directive->hasAssociatedStmt() ? directive->getRawStmt() : nullptr);
    noteUnknown(statement);
  }
}

void FunctionLowering::lowerScoped(const Stmt *statement) {
  if (!statement)
    return;
  const Cleanups::Scope scope = cleanups.current();
  lower(statement);
  popScope(scope, *statement);
}

void FunctionLowering::popScope(Cleanups::Scope scope, const Stmt &statement) {
  if (cleanups.current() == scope)
    return;
  const At at(*this, statement.getEndLoc());
  cleanups.popTo(scope);
}

static void noteDeadCalls(ir::Function &function, size_t firstSite) {
  for (const ir::Block &block : function.blocks)
    for (const ir::Instruction &call : block.instructions)
      if (call.opcode == Opcode::Call && call.index >= firstSite &&
          call.operands[0].kind == Operand::Kind::Function)
        function.deadCalls.push_back(
            {static_cast<ir::FunctionId>(call.operands[0].value), call.location});
}

void FunctionLowering::lowerBlock(const CompoundStmt &block) {
  const Cleanups::Scope scope = cleanups.current();
  bool hasReturned = false;
  for (const Stmt *statement : block.body()) {
    const size_t firstSite = function.callSites.size();
    lower(statement);
    if (hasReturned && !isa<SwitchCase, LabelStmt>(statement))
      noteDeadCalls(function, firstSite);
    hasReturned = isa<ReturnStmt>(statement);
  }
  popScope(scope, block);
}

void FunctionLowering::lowerFullExpression(const Expr *expression) {
  const Cleanups::Scope scope = cleanups.current();
  evaluate(expression);
  popScope(scope, *expression);
}

void FunctionLowering::lowerCondition(const Expr *condition, BlockId yes, BlockId no) {
  const Cleanups::Scope scope = cleanups.current();
  const BlockId whenTrue = builder.newBlock(), whenFalse = builder.newBlock();
  branchOn(condition, whenTrue, whenFalse);
  builder.moveTo(whenTrue);
  jumpOut({yes, scope});
  builder.moveTo(whenFalse);
  jumpOut({no, scope});
  cleanups.reset(scope);
}

void FunctionLowering::jumpOut(JumpTarget target) {
  cleanups.emitDownTo(target.scope);
  if (target.block == ir::None)
    builder.emit(Opcode::Abort);
  else
    builder.jump(target.block);
}

FunctionLowering::JumpTarget &FunctionLowering::labelTarget(const LabelDecl *label) {
  JumpTarget &target = labels[label];
  if (target.block == ir::None)
    target.block = builder.newBlock();
  return target;
}

void FunctionLowering::lowerIf(const IfStmt &statement) {
  if (statement.isConsteval())
    return lowerScoped(statement.isNegatedConsteval() ? statement.getThen() : statement.getElse());
  const Cleanups::Scope scope = cleanups.current();
  lower(statement.getInit());
  lower(statement.getConditionVariableDeclStmt());
  const std::optional<int64_t> chosen =
      statement.isConstexpr() ? constantValue(*statement.getCond(), context) : std::nullopt;
  if (chosen) {
    lowerScoped(*chosen ? statement.getThen() : statement.getElse());
  } else {
    const BlockId then = builder.newBlock(), otherwise = builder.newBlock();
    const BlockId end = builder.newBlock();
    lowerCondition(statement.getCond(), then, otherwise);
    builder.moveTo(then);
    lowerScoped(statement.getThen());
    builder.jump(end);
    builder.moveTo(otherwise);
    lowerScoped(statement.getElse());
    builder.enter(end);
  }
  popScope(scope, statement);
}

void FunctionLowering::lowerLoop(const Stmt &loop) {
  const Cleanups::Scope scope = cleanups.current();
  if (const auto *plain = dyn_cast<WhileStmt>(&loop)) {
    lowerIterations(plain->getConditionVariableDeclStmt(), plain->getCond(), nullptr,
                    plain->getBody(), nullptr);
  } else if (const auto *counted = dyn_cast<ForStmt>(&loop)) {
    lower(counted->getInit());
    lowerIterations(counted->getConditionVariableDeclStmt(), counted->getCond(), nullptr,
                    counted->getBody(), counted->getInc());
  } else {
    const auto &range = cast<CXXForRangeStmt>(loop);
    lower(range.getInit());
    lower(range.getRangeStmt());
    lower(range.getBeginStmt());
    lower(range.getEndStmt());
    isBroken |= !range.getCond();
    lowerIterations(nullptr, range.getCond(), range.getLoopVarStmt(), range.getBody(),
                    range.getInc());
  }
  popScope(scope, loop);
}

void FunctionLowering::lowerIterations(const Stmt *conditionVariable, const Expr *condition,
                                       const Stmt *loopVariable, const Stmt *body,
                                       const Expr *step) {
  const BlockId head = builder.newBlock(), inside = builder.newBlock(), next = builder.newBlock();
  const BlockId leave = builder.newBlock(), end = builder.newBlock();
  const Cleanups::Scope outer = cleanups.current();
  builder.enter(head);
  lower(conditionVariable);
  if (condition)
    lowerCondition(condition, inside, leave);
  else
    builder.jump(inside);
  builder.moveTo(leave);
  jumpOut({end, outer});

  const Cleanups::Scope inner = cleanups.current();
  const llvm::SaveAndRestore breaking(breakTarget, {end, outer});
  const llvm::SaveAndRestore continuing(continueTarget, {next, inner});
  builder.moveTo(inside);
  lower(loopVariable);
  lower(body);
  if (body)
    popScope(inner, *body);
  builder.enter(next);
  lower(step);
  cleanups.popTo(outer);
  builder.jump(head);
  builder.moveTo(end);
}

void FunctionLowering::lowerDo(const DoStmt &loop) {
  const BlockId head = builder.newBlock(), next = builder.newBlock(), end = builder.newBlock();
  const Cleanups::Scope scope = cleanups.current();
  builder.enter(head);
  {
    const llvm::SaveAndRestore breaking(breakTarget, {end, scope});
    const llvm::SaveAndRestore continuing(continueTarget, {next, scope});
    lowerScoped(loop.getBody());
  }
  builder.enter(next);
  lowerCondition(loop.getCond(), head, end);
  builder.moveTo(end);
}

Operand FunctionLowering::matchesCase(Operand value, const CaseStmt &label) {
  const Operand low = evaluate(label.getLHS());
  if (!label.getRHS())
    return compare(Opcode::Equal, value, low);
  const Operand isAbove = compare(Opcode::LessEqual, low, value);
  const Operand isBelow = compare(Opcode::LessEqual, value, evaluate(label.getRHS()));
  return compare(Opcode::BitAnd, isAbove, isBelow);
}

void FunctionLowering::lowerSwitch(const SwitchStmt &statement) {
  const Cleanups::Scope scope = cleanups.current();
  lower(statement.getInit());
  lower(statement.getConditionVariableDeclStmt());
  const Cleanups::Scope inner = cleanups.current();
  const Operand value = evaluate(statement.getCond());
  cleanups.popTo(inner);

  std::vector<const SwitchCase *> cases;
  for (const SwitchCase *each = statement.getSwitchCaseList(); each;
       each = each->getNextSwitchCase())
    cases.push_back(each);
  const BlockId end = builder.newBlock();
  BlockId fallback = end;
  for (const SwitchCase *each : llvm::reverse(cases)) {
    const BlockId block = caseBlocks[each] = builder.newBlock();
    if (isa<DefaultStmt>(each)) {
      fallback = block;
      continue;
    }
    const At at(*this, each->getKeywordLoc());
    const BlockId next = builder.newBlock();
    builder.branch(matchesCase(value, *cast<CaseStmt>(each)), block, next);
    builder.moveTo(next);
  }
  if (fallback == end && statement.isAllEnumCasesCovered())
    builder.emit(Opcode::Abort);
  else
    builder.jump(fallback);

  const llvm::SaveAndRestore breaking(breakTarget, {end, inner});
  lowerScoped(statement.getBody());
  builder.enter(end);
  popScope(scope, statement);
}

void FunctionLowering::lowerReturn(const ReturnStmt &statement) {
  if (const auto inPlace = resultVariables.find(statement.getNRVOCandidate());
      inPlace != resultVariables.end())
    return emitReturn({}, inPlace->second);

  const Cleanups::Scope scope = cleanups.current();
  const QualType type = declaration ? declaration->getReturnType() : context.VoidTy;
  Operand value;
  if (statement.getRetValue() && isAggregate(type))
    construct(resultAddress(), statement.getRetValue());
  else if (statement.getRetValue())
    value = evaluate(statement.getRetValue());
  else if (!type->isVoidType() && !isAggregate(type))
    value = unknown(type);
  emitReturn(type->isVoidType() ? Operand() : value);
  cleanups.reset(scope);
}

void FunctionLowering::lowerTry(const CXXTryStmt &statement,
                                llvm::function_ref<void()> lowerGuarded, bool rethrows) {
  const Cleanups::Scope scope = cleanups.current();
  const BlockId dispatcher = builder.newBlock(), end = builder.newBlock();
  cleanups.pushHandler(dispatcher);
  lowerGuarded();
  cleanups.popTo(scope);
  builder.jump(end);

  builder.moveTo(dispatcher);
  for (unsigned index = 0; index < statement.getNumHandlers(); ++index) {
    const CXXCatchStmt &handler = *statement.getHandler(index);
    const At at(*this, handler.getCatchLoc());
    const BlockId taken = builder.newBlock(), next = builder.newBlock();
    Operand matches = Operand::constant(1);
    if (handler.getExceptionDecl())
      matches = builder.compute(
          Opcode::ExceptionMatches, {},
          typeOf(handler.getCaughtType().getNonReferenceType().getUnqualifiedType()));
    builder.branch(matches, taken, next);
    builder.moveTo(taken);
    lowerHandler(handler, rethrows);
    builder.jump(end);
    builder.moveTo(next);
  }
  const BlockId outer = cleanups.unwindTarget();
  builder.emit(Opcode::Unwind).target = outer;
  builder.moveTo(end);
}

void FunctionLowering::lowerHandler(const CXXCatchStmt &handler, bool rethrows) {
  const Operand exception = builder.compute(Opcode::BeginCatch, {}, typeOf(context.VoidPtrTy));
  if (const VarDecl *variable = handler.getExceptionDecl()) {
    const QualType type = variable->getType();
    if (type->isReferenceType())
      store(newVariable(*variable), exception, type);
    else
      variables[variable] = exception;
  }
  lower(handler.getHandlerBlock());
  if (rethrows) {
    const BlockId outer = cleanups.unwindTarget();
    builder.emit(Opcode::Throw).target = outer;
  }
}

void FunctionLowering::lowerAsm(const AsmStmt &statement) {
  const Cleanups::Scope scope = cleanups.current();
  for (unsigned index = 0; index < statement.getNumInputs(); ++index)
    evaluate(statement.getInputExpr(index));
  for (unsigned index = 0; index < statement.getNumOutputs(); ++index) {
    const Expr *output = statement.getOutputExpr(index);
    const Operand address = evaluate(output);
    if (isAggregate(output->getType()))
      copyBytes(address, unknown(context.VoidPtrTy), output->getType());
    else
      store(address, unknown(output->getType()), output->getType());
  }
  cleanups.popTo(scope);
}

Operand FunctionLowering::newVariable(const VarDecl &variable) {
  const Operand address =
      builder.newLocal({variable.isImplicit() ? "" : variable.getNameAsString(),
                        typeOf(variable.getType()), unit.sources.location(variable.getLocation())});
  return variables[&variable] = address;
}

void FunctionLowering::initializeVariable(const VarDecl &variable, Operand address) {
  const Cleanups::Scope scope = cleanups.current();
  auto outer = std::exchange(extendedTemporaries, {});
  initialize(address, variable.getType(), variable.getInit());
  cleanups.popTo(scope);
  for (const auto &[temporary, type] : std::exchange(extendedTemporaries, std::move(outer)))
    pushDestruction(temporary, type);
}

void FunctionLowering::declareStatic(const VarDecl &variable) {
  if (!needsGuard(variable))
    return;
  const Operand guard = unit.guard(variable);
  builder.ifThen(compare(Opcode::Equal, load(guard, context.BoolTy), Operand::constant(0)), [&] {
    initializeVariable(variable, unit.global(variable));
    store(guard, Operand::constant(1), context.BoolTy);
  });
}

void FunctionLowering::declare(const VarDecl &variable) {
  const At at(*this, variable.getLocation());
  const QualType type = variable.getType();
  if (variable.isInvalidDecl() || type->containsErrors() || type->isUndeducedType()) {
    isBroken = true;
    return;
  }
  if (variable.hasGlobalStorage())
    return declareStatic(variable);

  const bool isResult = variable.isNRVOVariable() && isAggregate(type);
  const Operand address = isResult ? variables[&variable] = resultAddress() : newVariable(variable);
  if (variable.getInit())
    initializeVariable(variable, address);
  else if (!isAggregate(type))
    builder.store(address, {}, typeOf(type));
  pushDestruction(address, type);
  if (isResult)
    resultVariables[&variable] = cleanups.current();

  if (const auto *cleanup = variable.getAttr<CleanupAttr>(); cleanup && cleanup->getFunctionDecl())
    cleanups.push(
        [this, cleanup, address](Cleanups::Exit) { call(*cleanup->getFunctionDecl(), {address}); });
  if (const auto *decomposition = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl *binding : compat::flatBindings(*decomposition))
      if (const VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
}

} // namespace streamtidy::frontend
