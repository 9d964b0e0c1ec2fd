// Chooses among overloads by the types of the arguments, well enough for forwarded ones.
//
// Templates take part through the specializations that the real library code asked for.

#include "frontend/library/Overloads.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

/// What an argument or a candidate costs; the cheapest candidate wins.
enum Cost : unsigned {
  Exact = 0,
  Qualified = 1,
  Converted = 8,
  ConvertedByUser = 64,
  NeverUsed = 512, ///< The real library code would have used it.
  Unfit = 1 << 20,
};

const CXXMethodDecl *choose(QualType type, llvm::function_ref<bool(const CXXMethodDecl &)> isWanted,
                            ArrayRef<Object> arguments, bool allowsUserConversion);

bool isConstructor(const CXXMethodDecl &method) { return isa<CXXConstructorDecl>(method); }

bool convertsTo(QualType from, QualType to, const ASTContext &context) {
  if (isAggregate(from) || isAggregate(to))
    return false;
  if (to->isBooleanType())
    return true;
  if (to->isPointerType() && from->isPointerType())
    return to->isVoidPointerType() || compat::areSimilar(context, from, to) ||
           isSameOrDerived(from->getPointeeType(), to->getPointeeType()) ||
           (to->isFunctionPointerType() && from->isFunctionPointerType());
  if (to->isPointerType())
    return from->isNullPtrType();
  return to->isArithmeticType() && !to->isEnumeralType() && from->isArithmeticType();
}

unsigned costOf(const Object &argument, QualType parameter, bool allowsUserConversion,
                const ASTContext &context) {
  const QualType target = parameter.getNonReferenceType();
  const bool needsLValue = parameter->isLValueReferenceType() && !target.isConstQualified();
  const bool isSame = context.hasSameUnqualifiedType(argument.type, target);
  if (isSame || isSameOrDerived(argument.type, target)) {
    const unsigned base = isSame ? Exact : Converted;
    if (!parameter->isReferenceType())
      return base;
    if ((argument.type.isConstQualified() && !target.isConstQualified()) ||
        (parameter->isRValueReferenceType() && !argument.isExpiring) ||
        (needsLValue && argument.isExpiring))
      return Unfit;
    const bool isExact = argument.isExpiring == parameter->isRValueReferenceType() &&
                         argument.type.isConstQualified() == target.isConstQualified();
    return base + (isExact ? Exact : Qualified);
  }
  const QualType value = valueType(argument.type, context);
  if (needsLValue)
    return findConversion(value, target) ? ConvertedByUser : Unfit;
  if (context.hasSameUnqualifiedType(value, target))
    return Qualified;
  if (convertsTo(value, target, context))
    return Converted;
  const bool converts = allowsUserConversion && (findConversion(value, target) ||
                                                 choose(target, isConstructor, argument, false));
  return converts ? ConvertedByUser : Unfit;
}

unsigned costOf(const CXXMethodDecl &method, ArrayRef<Object> arguments,
                bool allowsUserConversion) {
  if (method.isDeleted() || method.isInvalidDecl() || method.isExplicitObjectMemberFunction() ||
      arguments.size() > method.getNumParams() ||
      arguments.size() < method.getMinRequiredArguments())
    return Unfit;
  unsigned total = method.isReferenced() || method.isTrivial() ? Exact : NeverUsed;
  for (auto [argument, parameter] : llvm::zip(arguments, method.parameters()))
    total += costOf(argument, parameter->getType(), allowsUserConversion, method.getASTContext());
  return total;
}

const CXXMethodDecl *choose(QualType type, llvm::function_ref<bool(const CXXMethodDecl &)> isWanted,
                            ArrayRef<Object> arguments, bool allowsUserConversion) {
  const RecordDecl *record = laidOut(type->getAsRecordDecl());
  if (!record)
    return nullptr;
  const CXXMethodDecl *best = nullptr;
  unsigned lowest = Unfit;
  auto consider = [&](const Decl *candidate) {
    const auto *method = dyn_cast<CXXMethodDecl>(candidate);
    if (!method || !isWanted(*method))
      return;
    if (const unsigned cost = costOf(*method, arguments, allowsUserConversion); cost < lowest) {
      best = method;
      lowest = cost;
    }
  };
  for (const Decl *member : record->decls()) {
    consider(member);
    if (const auto *generic = dyn_cast<FunctionTemplateDecl>(member))
      for (const FunctionDecl *instance : generic->specializations())
        if (instance->isReferenced())
          consider(instance);
  }
  return best;
}

} // namespace

QualType valueType(QualType type, const ASTContext &context) {
  if (type->isArrayType())
    return context.getArrayDecayedType(type);
  return type->isFunctionType() ? context.getPointerType(type) : type.getUnqualifiedType();
}

const CXXMethodDecl *findConstructor(QualType type, ArrayRef<Object> arguments) {
  return choose(type, isConstructor, arguments, /*allowsUserConversion=*/true);
}

const CXXMethodDecl *findMethod(QualType type, StringRef name, ArrayRef<Object> arguments) {
  auto hasName = [&](const CXXMethodDecl &method) {
    return !isConstructor(method) && method.getNameAsString() == name;
  };
  if (const CXXMethodDecl *own = choose(type, hasName, arguments, /*allowsUserConversion=*/true))
    return own;
  if (const auto *record = cast_or_null<CXXRecordDecl>(laidOut(type->getAsCXXRecordDecl())))
    for (const CXXBaseSpecifier &base : record->bases())
      if (const CXXMethodDecl *inherited = findMethod(base.getType(), name, arguments))
        return inherited;
  return nullptr;
}

const CXXConversionDecl *findConversion(QualType from, QualType to) {
  const auto *record = cast_or_null<CXXRecordDecl>(laidOut(from->getAsCXXRecordDecl()));
  if (!record)
    return nullptr;
  for (const NamedDecl *each : record->getVisibleConversionFunctions()) {
    const auto *conversion = dyn_cast<CXXConversionDecl>(each->getUnderlyingDecl());
    if (conversion && !conversion->isDeleted() &&
        record->getASTContext().hasSameUnqualifiedType(
            conversion->getConversionType().getNonReferenceType(), to))
      return conversion;
  }
  return nullptr;
}

} // namespace streamtidy::frontend
