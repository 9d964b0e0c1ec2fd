// Lowers calls, kernel launches and the builtins that need no call.

#include "frontend/FunctionLowering.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace streamtidy::frontend {

using ir::Opcode;
using ir::Operand;

namespace {

bool mayThrow(const FunctionDecl &callee) {
  const bool isDeviceOnly = callee.hasAttr<CUDADeviceAttr>() && !callee.hasAttr<CUDAHostAttr>();
  return !isNoexcept(callee) && !isDeviceOnly && !(callee.isExternC() && !callee.hasBody());
}

std::string pointerName(const Expr &callee) {
  const Expr *bare = callee.IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(bare); unary && unary->getOpcode() == UO_Deref)
    return pointerName(*unary->getSubExpr());
  if (const auto *reference = dyn_cast<DeclRefExpr>(bare))
    return reference->getDecl()->getNameAsString();
  if (const auto *member = dyn_cast<MemberExpr>(bare))
    return member->getMemberDecl()->getNameAsString();
  return {};
}

/// A message calls `std::forward<Args>(args)` just `args`.
const Expr *withoutMove(const Expr *argument) {
  const auto *call = dyn_cast<CallExpr>(argument->IgnoreParenImpCasts());
  const unsigned builtin = call ? call->getBuiltinCallee() : 0;
  return builtin == Builtin::BImove || builtin == Builtin::BIforward ? call->getArg(0) : argument;
}

ArrayRef<const Expr *> argumentsOf(const CallExpr &call) {
  return {call.getArgs(), call.getNumArgs()};
}

} // namespace

void FunctionLowering::setCallee(PendingCall &pending, const FunctionDecl &callee) {
  pending.callee = &callee;
  pending.operands.front() = unit.function(callee);
  pending.mayThrow = mayThrow(callee);
}

void FunctionLowering::addArgument(PendingCall &pending, Operand value, QualType type,
                                   const Expr *written) {
  ir::Argument argument{.type = typeOf(type)};
  argument.isDefault = isa_and_nonnull<CXXDefaultArgExpr>(written);
  if (written && !argument.isDefault && !function.isSystem && !function.isImplicit) {
    argument.text = unit.sources.text(*withoutMove(written));
    argument.range = unit.sources.range(written->getSourceRange());
  }
  pending.operands.push_back(value.isPresent() ? value : unknown(context.IntTy));
  pending.site.arguments.push_back(std::move(argument));
}

void FunctionLowering::addArguments(PendingCall &pending, ArrayRef<const Expr *> arguments) {
  for (const Expr *argument : arguments) {
    const llvm::SaveAndRestore pinned(isLocationPinned,
                                      isLocationPinned || isa<CXXDefaultArgExpr>(argument));
    const QualType type = argument->isGLValue()
                              ? context.getLValueReferenceType(argument->getType())
                              : argument->getType();
    addArgument(pending, evaluate(argument), type, argument);
  }
}

void FunctionLowering::setRanges(PendingCall &pending, const Expr &expression) {
  if (function.isSystem || function.isImplicit || isLocationPinned)
    return;
  pending.site.range = unit.sources.range(expression.getSourceRange());
}

Operand FunctionLowering::emitCall(PendingCall pending, QualType result) {
  if (!isAggregate(result))
    pending.site.destination = {};
  else if (!pending.site.destination.isPresent())
    pending.site.destination = newTemporary(result);
  if (pending.mayThrow && context.getLangOpts().CXXExceptions)
    pending.site.unwind = cleanups.unwindTarget();
  const bool isNoReturn = pending.callee && unit.header(pending.operands.front()).isNoReturn;
  const bool hasResult = !result->isVoidType() && !isAggregate(result);
  const Operand value =
      builder.call(Opcode::Call, std::move(pending.operands), std::move(pending.site),
                   hasResult ? typeOf(result) : ir::None);
  if (isNoReturn)
    builder.emit(Opcode::Abort);
  return value;
}

Operand FunctionLowering::call(const FunctionDecl &callee, ArrayRef<Operand> arguments,
                               Operand destination, bool isVirtual) {
  PendingCall pending;
  setCallee(pending, callee);
  const std::vector<ir::Parameter> &parameters = unit.header(pending.operands.front()).parameters;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    pending.operands.push_back(argument);
    pending.site.arguments.push_back(
        {.type = index < parameters.size() ? parameters[index].type : typeOf(context.IntTy)});
  }
  pending.site.destination = destination;
  pending.site.isVirtual = isVirtual;
  return emitCall(std::move(pending), callee.getReturnType());
}

Operand FunctionLowering::callPointer(Operand callee, ArrayRef<Operand> arguments, QualType result,
                                      Operand destination) {
  PendingCall pending;
  pending.operands.front() = callee;
  for (const Operand argument : arguments)
    addArgument(pending, argument, context.VoidPtrTy);
  pending.site.destination = destination;
  return emitCall(std::move(pending), result);
}

void FunctionLowering::awaitThread(Operand waiter) {
  builder.call(Opcode::Call, {waiter}, {.pointerName = "await"}, ir::None);
}

void FunctionLowering::callConstructor(Operand address, const CXXConstructExpr &construction) {
  PendingCall pending;
  addArgument(pending, address, construction.getConstructor()->getThisType());
  addArguments(pending, {construction.getArgs(), construction.getNumArgs()});
  setCallee(pending, *construction.getConstructor());
  setRanges(pending, construction);
  emitCall(std::move(pending), context.VoidTy);
}

void FunctionLowering::setMethod(PendingCall &pending, const CXXMethodDecl &method,
                                 const Expr &object, bool isQualified) {
  addArgument(pending, evaluate(&object), method.getThisType(), &object);
  setCallee(pending, method);
  if (!method.isVirtual() || isQualified)
    return;
  // An overrider in another class needs `this` adjusted, which the table does.
  const CXXMethodDecl *target = method.getDevirtualizedMethod(&object, /*IsAppleKext=*/false);
  pending.site.isVirtual = !declaresSameEntity(target, &method);
}

ArrayRef<const Expr *> FunctionLowering::lowerCallee(PendingCall &pending,
                                                     const CallExpr &expression) {
  const ArrayRef<const Expr *> arguments = argumentsOf(expression);
  const Expr &callee = *expression.getCallee()->IgnoreParens();
  const FunctionDecl *direct = expression.getDirectCallee();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(direct);
  const auto *member = dyn_cast<MemberExpr>(&callee);
  if (method && isa<CXXOperatorCallExpr>(expression) && !method->isExplicitObjectMemberFunction()) {
    if (method->isStatic())
      setCallee(pending, *method);
    else
      setMethod(pending, *method, *arguments.front(), /*isQualified=*/false);
    return arguments.drop_front();
  }
  if (const auto *bound = dyn_cast<BinaryOperator>(&callee); bound && bound->isPtrMemOp()) {
    addArgument(pending, evaluate(bound->getLHS()), context.VoidPtrTy, bound->getLHS());
    pending.operands.front() = evaluate(bound->getRHS());
  } else if (member && method && method->isImplicitObjectMemberFunction()) {
    setMethod(pending, *method, *member->getBase(), member->hasQualifier());
  } else if (direct) {
    if (const auto *viaObject = dyn_cast<MemberExpr>(callee.IgnoreImpCasts()))
      evaluate(viaObject->getBase());
    setCallee(pending, *direct);
  } else {
    pending.operands.front() = evaluate(&callee);
    pending.site.pointerName = pointerName(callee);
  }
  return arguments;
}

Operand FunctionLowering::lowerCall(const CallExpr &expression, Operand destination) {
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    lowerLaunch(*launch);
    return {};
  }
  if (isa<CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens()))
    return {};
  if (const FunctionDecl *callee = expression.getDirectCallee())
    if (const std::optional<Operand> value = lowerWithoutCall(expression, *callee))
      return *value;

  PendingCall pending;
  addArguments(pending, lowerCallee(pending, expression));
  setRanges(pending, expression);
  pending.site.destination = destination;
  const QualType type = expression.getType();
  return emitCall(std::move(pending),
                  expression.isGLValue() ? context.getLValueReferenceType(type) : type);
}

std::optional<Operand> FunctionLowering::lowerWithoutCall(const CallExpr &expression,
                                                          const FunctionDecl &callee) {
  const unsigned builtin = callee.getBuiltinID();
  if ((callee.isConstexpr() || builtin) && expression.isPRValue())
    if (const std::optional<int64_t> value = constantValue(expression, context))
      return Operand::constant(*value);
  if (builtin)
    return lowerBuiltin(expression, builtin);
  if (callee.isReplaceableGlobalAllocationFunction())
    return lowerBuiltin(expression, callee.getReturnType()->isVoidType()
                                        ? Builtin::BI__builtin_operator_delete
                                        : Builtin::BI__builtin_operator_new);

  const auto *method = dyn_cast<CXXMethodDecl>(&callee);
  if (!method || !method->isTrivial())
    return std::nullopt;
  const auto *memberCall = dyn_cast<CXXMemberCallExpr>(&expression);
  const Expr *object = memberCall ? memberCall->getImplicitObjectArgument() : expression.getArg(0);
  if (isa<CXXDestructorDecl>(method)) {
    evaluate(object);
    return Operand();
  }
  const Operand source = evaluate(argumentsOf(expression).back());
  const Operand target = evaluate(object);
  copyBytes(target, source, compat::typeOf(method->getParent()));
  return target;
}

std::optional<Operand> FunctionLowering::lowerBuiltin(const CallExpr &expression,
                                                      unsigned builtin) {
  switch (builtin) {
  case Builtin::BI__builtin_expect:
  case Builtin::BI__builtin_expect_with_probability:
  case Builtin::BI__builtin_unpredictable:
  case Builtin::BI__builtin_assume_aligned:
  case Builtin::BI__builtin_launder:
  case Builtin::BI__builtin_addressof:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof:
  case Builtin::BIas_const:
  case Builtin::BIforward:
  case Builtin::BIforward_like:
  case Builtin::BImove:
  case Builtin::BImove_if_noexcept:
    return evaluate(expression.getArg(0));
  case Builtin::BI__builtin_constant_p:
  case Builtin::BI__builtin_is_constant_evaluated:
    return Operand::constant(0);
  case Builtin::BI__builtin_assume:
  case Builtin::BI__builtin_prefetch:
    return Operand();
  case Builtin::BI__builtin_unreachable:
  case Builtin::BI__builtin_trap:
    builder.emit(Opcode::Abort);
    return Operand();
  case Builtin::BI__builtin_operator_new:
    return allocate(evaluate(expression.getArg(0)), context.VoidTy);
  case Builtin::BI__builtin_operator_delete:
    deallocate(evaluate(expression.getArg(0)), context.VoidTy, nullptr);
    return Operand();
  case Builtin::BI__builtin_memcpy: {
    if (!function.isImplicit) // There, it is how a defaulted assignment copies an array.
      return std::nullopt;
    const Operand target = evaluate(expression.getArg(0));
    builder.emit(Opcode::CopyBytes,
                 {target, evaluate(expression.getArg(1)), evaluate(expression.getArg(2))},
                 typeOf(context.CharTy));
    return target;
  }
  default:
    break;
  }
  const std::string name(context.BuiltinInfo.getName(builtin));
  if (!StringRef(name).starts_with("__sync_") || !StringRef(name).contains("fetch"))
    return std::nullopt;
  const Operand address = evaluate(expression.getArg(0));
  return exchangeAtomically(name, address, evaluate(expression.getArg(1)), expression.getType());
}

/// `operation` is the builtin's name, such as `__atomic_add_fetch` or `__sync_fetch_and_sub_4`.
Operand FunctionLowering::exchangeAtomically(StringRef operation, Operand address, Operand value,
                                             QualType type) {
  const Operand before = load(address, type.withVolatile());
  Operand after = value;
  if ((operation.contains("_add") || operation.contains("_sub")) && type->isIntegerType())
    after = builder.binary(operation.contains("_add") ? Opcode::Add : Opcode::Subtract, before,
                           value, typeOf(type));
  else if (!operation.contains("exchange"))
    after = unknown(type);
  store(address, after, type.withVolatile());
  const bool givesOld = operation.contains("exchange") || operation.contains("fetch_and") ||
                        operation.contains("atomic_fetch");
  return givesOld ? before : after;
}

Operand FunctionLowering::lowerAtomic(const AtomicExpr &expression) {
  const StringRef operation = expression.getOpAsString();
  const QualType type = expression.getValueType().getUnqualifiedType();
  const Operand address = evaluate(expression.getPtr());
  if (isAggregate(type)) {
    noteUnknown(expression);
    return anyValue(expression);
  }
  if (operation.contains("load") && !expression.getType()->isVoidType())
    return load(address, type.withVolatile());
  if (operation.contains("test_and_set") || operation.contains("clear")) {
    store(address, Operand::constant(operation.contains("set")),
          context.getVolatileType(context.CharTy));
    return anyValue(expression);
  }
  // The generic GNU forms take their values by address.
  const bool isIndirect = operation == "__atomic_load" || operation == "__atomic_store" ||
                          operation == "__atomic_exchange" || expression.isCmpXChg();
  const Operand first = evaluate(expression.getVal1());
  if (operation.contains("load")) {
    store(first, load(address, type.withVolatile()), type);
  } else if (expression.isCmpXChg()) {
    const Operand desired = evaluate(expression.getVal2());
    const Operand current = load(address, type.withVolatile());
    const Operand isExpected = compare(Opcode::Equal, current, load(first, type));
    builder.ifThenElse(
        isExpected,
        [&] {
          store(address, operation == "__atomic_compare_exchange" ? load(desired, type) : desired,
                type.withVolatile());
        },
        [&] { store(first, current, type); });
    return isExpected;
  } else if (operation.contains("store") || operation.contains("init")) {
    store(address, isIndirect ? load(first, type) : first, type.withVolatile());
  } else if (isIndirect) {
    const Operand result = evaluate(expression.getVal2());
    store(result, exchangeAtomically(operation, address, load(first, type), type), type);
  } else {
    return exchangeAtomically(operation, address, first, type);
  }
  return anyValue(expression);
}

void FunctionLowering::lowerLaunch(const CUDAKernelCallExpr &launch) {
  const CallExpr *configuration = launch.getConfig();
  if (!configuration || configuration->getNumArgs() != 4) {
    noteUnknown(launch);
    return;
  }
  PendingCall pending;
  pending.operands.front() = evaluate(launch.getCallee());
  addArguments(pending, argumentsOf(*configuration).take_front(2));
  evaluate(configuration->getArg(2));
  // Clang's own declaration of the configuration takes the stream as `void *`.
  const Expr *stream = configuration->getArg(3);
  const auto *erased = dyn_cast<ImplicitCastExpr>(stream);
  addArguments(pending,
               erased && erased->getCastKind() == CK_BitCast ? erased->getSubExpr() : stream);
  addArguments(pending, argumentsOf(launch));
  setRanges(pending, launch);
  builder.call(Opcode::Launch, std::move(pending.operands), std::move(pending.site), ir::None);
}

} // namespace streamtidy::frontend
