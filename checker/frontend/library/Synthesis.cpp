// What the writers of standard library bodies share.

#include "frontend/library/Synthesis.h"

#include "frontend/BodyPolicy.h"
#include "frontend/library/Overloads.h"

using namespace clang;

namespace streamtidy::frontend {

using ir::Opcode;
using ir::Operand;

StringRef standardName(QualType type) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record && record->getIdentifier() && isInStandardLibrary(*record) ? record->getName() : "";
}

bool isString(QualType type) {
  const StringRef name = standardName(type);
  return (name == "basic_string" || name == "basic_string_view") &&
         typeArgument(type->getAsCXXRecordDecl(), 0)->isCharType();
}

QualType typeArgument(const CXXRecordDecl *record, unsigned index) {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  if (!instance || index >= instance->getTemplateArgs().size())
    return {};
  const TemplateArgument &argument = instance->getTemplateArgs()[index];
  return argument.getKind() == TemplateArgument::Type ? argument.getAsType() : QualType();
}

Synthesis::Synthesis(FunctionLowering &lowering)
    : lowering(lowering), builder(lowering.builder), context(lowering.context) {}

Operand Synthesis::word(Operand object, int index) {
  return lowering.addBytes(object, number(index * lowering.sizeOf(context.VoidPtrTy).value));
}

Operand Synthesis::loadPointer(Operand object, int index) {
  return lowering.load(word(object, index), context.VoidPtrTy);
}

Operand Synthesis::loadCount(Operand object, int index) {
  return lowering.load(word(object, index), context.getSizeType());
}

void Synthesis::storePointer(Operand object, int index, Operand value) {
  lowering.store(word(object, index), value, context.VoidPtrTy);
}

void Synthesis::storeCount(Operand object, int index, Operand value) {
  lowering.store(word(object, index), value, context.getSizeType());
}

void Synthesis::copyWords(Operand target, Operand source, int count) {
  builder.emit(Opcode::CopyBytes, {target, source, word(number(0), count)},
               lowering.typeOf(context.VoidPtrTy));
}

void Synthesis::clearWords(Operand object, int count) {
  for (int index = 0; index < count; ++index)
    storePointer(object, index, number(0));
}

void Synthesis::swapWords(Operand a, Operand b, int count) {
  const QualType type = context.getConstantArrayType(context.VoidPtrTy, llvm::APInt(64, count),
                                                     nullptr, ArraySizeModifier::Normal, 0);
  const Operand spare = lowering.newTemporary(type);
  copyWords(spare, a, count);
  copyWords(a, b, count);
  copyWords(b, spare, count);
  builder.emit(Opcode::EndLifetime, {spare}, lowering.typeOf(type));
}

Operand Synthesis::calculate(Opcode opcode, Operand a, Operand b) {
  return builder.binary(opcode, a, b, lowering.typeOf(context.getSizeType()));
}

void Synthesis::release(Operand block) {
  builder.emit(Opcode::Deallocate, {block}, lowering.typeOf(context.VoidTy));
}

bool Synthesis::give(Operand value) {
  lowering.emitReturn(value);
  return true;
}

Operand Synthesis::valueOf(const Object &object) {
  if (object.type->isNullPtrType())
    return number(0);
  return isAggregate(object.type) || object.type->isFunctionType()
             ? object.address
             : lowering.load(object.address, object.type);
}

Operand Synthesis::textOf(const Object &object) {
  const QualType characters = context.getPointerType(context.CharTy.withConst());
  if (isString(object.type))
    return lowering.load(object.address, characters);
  const QualType type = valueType(object.type, context);
  if (!type->isPointerType() || !type->getPointeeType()->isCharType())
    return {};
  const Operand pointer = valueOf(object);
  lowering.load(pointer, context.CharTy); // A download may still be writing it.
  return lowering.intrinsic(ir::Intrinsic::Text, {pointer}, characters);
}

void Synthesis::storeText(Operand string, Operand text) {
  lowering.store(string, text, context.getPointerType(context.CharTy.withConst()));
}

Object Synthesis::hold(Operand value, QualType type) {
  if (type->isReferenceType() || isAggregate(type))
    return {value, type.getNonReferenceType(), !type->isLValueReferenceType()};
  const Operand address = lowering.newTemporary(type);
  lowering.store(address, value, type);
  return {address, type.getUnqualifiedType(), true};
}

Operand Synthesis::convertPointer(Operand pointer, QualType from, QualType to) {
  return lowering.addBytes(pointer, number(lowering.unit.types.offsetBetween(from, to)));
}

Operand Synthesis::convertScalar(const Object &object, QualType type) {
  const Operand value = valueOf(object);
  const QualType from = valueType(object.type, context);
  if (context.hasSameUnqualifiedType(from, type))
    return value;
  if (from->isFloatingType() || type->isFloatingType())
    return lowering.unknown(type);
  if (type->isBooleanType())
    return lowering.isNonZero(value);
  if (from->isPointerType() && type->isPointerType())
    return convertPointer(value, from->getPointeeType(), type->getPointeeType());
  return value;
}

std::optional<Operand> Synthesis::pass(const Object &argument, QualType parameter) {
  const QualType target = parameter.getNonReferenceType();
  const bool isReference = parameter->isReferenceType();
  const bool isRelated = context.hasSameUnqualifiedType(argument.type, target) ||
                         isSameOrDerived(argument.type, target);
  if (isReference && isRelated)
    return convertPointer(argument.address, argument.type, target);
  if (const CXXConversionDecl *conversion = findConversion(argument.type, target);
      conversion && !isRelated) {
    const QualType owner = compat::typeOf(conversion->getParent());
    const QualType returned = conversion->getReturnType();
    const Operand object = convertPointer(argument.address, argument.type, owner);
    if (!isAggregate(returned))
      return pass(hold(lowering.call(*conversion, {object}), returned), parameter);
    const Operand converted = lowering.newTemporary(returned);
    lowering.call(*conversion, {object}, converted);
    lowering.pushDestruction(converted, returned);
    return converted;
  }
  if (!isAggregate(target)) {
    if (argument.type->isRecordType())
      return std::nullopt;
    const Operand value = convertScalar(argument, target);
    return isReference ? hold(value, target).address : value;
  }
  const Operand copy = lowering.newTemporary(target);
  if (!construct(copy, target, argument))
    return std::nullopt;
  lowering.pushDestruction(copy, target);
  return copy;
}

bool Synthesis::passAll(const FunctionDecl &callee, Objects arguments,
                        std::vector<Operand> &passed) {
  for (const ParmVarDecl *parameter : callee.parameters()) {
    std::optional<Operand> value;
    if (!arguments.empty())
      value = pass(compat::consumeFront(arguments), parameter->getType());
    else if (!parameter->hasUninstantiatedDefaultArg() && !parameter->hasUnparsedDefaultArg() &&
             parameter->getDefaultArg())
      value = lowering.evaluate(parameter->getDefaultArg());
    if (!value)
      return false;
    passed.push_back(*value);
  }
  return true;
}

bool Synthesis::constructRecord(Operand address, QualType type, Objects arguments) {
  const auto *record = cast_or_null<CXXRecordDecl>(laidOut(type->getAsCXXRecordDecl()));
  if (!record)
    return false;
  if (arguments.size() == 1 && context.hasSameUnqualifiedType(arguments[0].type, type) &&
      type.isTriviallyCopyableType(context)) {
    lowering.copyBytes(address, arguments[0].address, type);
    return true;
  }
  if (arguments.empty() && !record->hasUserProvidedDefaultConstructor()) {
    lowering.zero(address, type);
    if (record->hasTrivialDefaultConstructor())
      return true;
  }
  const CXXMethodDecl *constructor = findConstructor(type, arguments);
  if (!constructor) {
    if (!record->isAggregate() || record->isUnion() || record->getNumBases() > 0)
      return false;
    return llvm::all_of(record->fields(), [&](const FieldDecl *field) {
      const Objects own = arguments.take_front();
      arguments = arguments.drop_front(own.size());
      return construct(lowering.fieldAddress(address, *field), field->getType(), own);
    });
  }
  std::vector<Operand> passed = {address};
  if (!passAll(*constructor, arguments, passed))
    return false;
  if (!constructor->isTrivial())
    lowering.call(*constructor, passed);
  else if (passed.size() > 1)
    lowering.copyBytes(address, passed[1], type);
  return true;
}

bool Synthesis::construct(Operand address, QualType type, Objects arguments) {
  // Conversions that our ranking gets wrong could otherwise go round in a circle.
  constexpr unsigned DeepestConversion = 8;
  const llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > DeepestConversion || type->isArrayType())
    return false;
  const Cleanups::Scope scope = lowering.cleanups.current();
  if (type->isRecordType()) {
    if (!constructRecord(address, type, arguments))
      return false;
  } else {
    const std::optional<Operand> value = arguments.empty() ? number(0) : pass(arguments[0], type);
    if (!value || arguments.size() > 1)
      return false;
    lowering.store(address, *value, type);
  }
  lowering.cleanups.popTo(scope);
  return true;
}

std::optional<Operand> Synthesis::finishCall(QualType returned, QualType wanted,
                                             llvm::function_ref<Operand(Operand)> emit) {
  if (context.hasSameUnqualifiedType(returned, wanted))
    return emit(lowering.resultAddress());
  const Operand temporary = isAggregate(returned) ? lowering.newTemporary(returned) : Operand();
  const Operand value = emit(temporary);
  if (temporary.isPresent())
    lowering.pushDestruction(temporary, returned);
  if (wanted->isVoidType())
    return Operand();
  if (returned->isVoidType())
    return std::nullopt;
  const Object result = hold(temporary.isPresent() ? temporary : value, returned);
  if (!isAggregate(wanted))
    return pass(result, wanted);
  return construct(lowering.resultAddress(), wanted, result) ? std::optional(Operand())
                                                             : std::nullopt;
}

std::optional<Operand> Synthesis::callMethod(const Object &object, StringRef name,
                                             Objects arguments, QualType result) {
  const CXXMethodDecl *method = findMethod(object.type, name, arguments);
  if (!method)
    return std::nullopt;
  std::vector<Operand> passed;
  if (!method->isStatic())
    passed.push_back(
        convertPointer(object.address, object.type, compat::typeOf(method->getParent())));
  if (!passAll(*method, arguments, passed))
    return std::nullopt;
  return finishCall(method->getReturnType(), result, [&](Operand destination) {
    return lowering.call(*method, passed, destination, method->isVirtual());
  });
}

std::optional<Operand> Synthesis::invoke(const Object &callable, Objects arguments,
                                         QualType result) {
  const QualType type = valueType(callable.type, context);
  std::vector<Operand> passed;
  if (const auto *member = type->getAs<MemberPointerType>(); member && !arguments.empty()) {
    // A smart pointer or a reference wrapper has the object's address in its first word.
    const Object &object = compat::consumeFront(arguments);
    const QualType owner = compat::typeOf(member->getMostRecentCXXRecordDecl());
    if (isSameOrDerived(object.type, owner))
      passed.push_back(convertPointer(object.address, object.type, owner));
    else if (object.type->isPointerType())
      passed.push_back(convertPointer(valueOf(object), object.type->getPointeeType(), owner));
    else
      passed.push_back(loadPointer(object.address, 0));
  } else if (!type->isFunctionPointerType()) {
    return callMethod(callable, "operator()", arguments, result);
  }
  const auto *prototype = type->getPointeeType()->getAs<FunctionProtoType>();
  if (!prototype || prototype->getNumParams() != arguments.size())
    return std::nullopt;
  for (auto [argument, parameter] : llvm::zip(arguments, prototype->getParamTypes())) {
    const std::optional<Operand> value = pass(argument, parameter);
    if (!value)
      return std::nullopt;
    passed.push_back(*value);
  }
  return finishCall(prototype->getReturnType(), result, [&](Operand destination) {
    return lowering.callPointer(valueOf(callable), passed, prototype->getReturnType(), destination);
  });
}

Operand Synthesis::addHelper(StringRef role, ArrayRef<QualType> parameters, QualType result,
                             std::function<bool(Synthesis &)> writeBody, ir::Function::Kind kind) {
  const ir::Function &owner = lowering.function;
  ir::Function header{.name = owner.name + "::(" + role.str() + ")",
                      .symbol = owner.symbol + "." + role.str(),
                      .kind = kind,
                      .location = owner.location,
                      .isExternal = owner.isExternal,
                      .isSystem = true,
                      .isImplicit = true,
                      .returnType = lowering.typeOf(result)};
  for (const QualType parameter : parameters)
    header.parameters.push_back({"", lowering.typeOf(parameter), owner.location});
  return lowering.unit.addFunction(std::move(header),
                                   [writeBody = std::move(writeBody)](FunctionLowering &helper) {
                                     Synthesis synthesis(helper);
                                     return writeBody(synthesis);
                                   });
}

MemberWriter::MemberWriter(const Request &request)
    : Synthesis(request.lowering), function(request.function), subject(request.subject) {
  if (isa<CXXConstructorDecl>(function))
    name = Constructor;
  else if (isa<CXXDestructorDecl>(function))
    name = Destructor;
  else
    name = function.getNameAsString();
  const bool hasThis = lowering.function.hasThis;
  for (auto [index, parameter] : llvm::enumerate(function.parameters()))
    arguments.push_back(hold(Operand::reg(index + hasThis), parameter->getType()));
  if (hasThis) {
    self = Operand::reg(0);
  } else if (!arguments.empty() && isSubject(arguments[0]) && !isa<CXXMethodDecl>(function) &&
             !isAggregate(function.getReturnType())) {
    self = arguments[0].address;
    arguments.erase(arguments.begin());
  }
}

bool MemberWriter::isSubject(const Object &object) const {
  return declaresSameEntity(object.type->getAsCXXRecordDecl(), &subject);
}

bool MemberWriter::giveIterator(Operand pointer) {
  storePointer(lowering.resultAddress(), 0, pointer);
  return give();
}

bool MemberWriter::giveEquality(Operand a, Operand b) {
  return give(lowering.compare(name == "operator==" ? Opcode::Equal : Opcode::NotEqual, a, b));
}

bool MemberWriter::writeIterator(llvm::function_ref<Operand(Operand, Operand)> advance) {
  if (!self.isPresent())
    return false;
  const bool takesIterator = arguments.size() == 1 && arguments[0].type->isRecordType();
  if (name == Constructor && arguments.empty()) {
    clearWords(self, 1);
    return give();
  }
  if ((name == Constructor || name == "operator=") && takesIterator) {
    copyWords(self, arguments[0].address, 1);
    return give(name == Constructor ? Operand() : self);
  }
  if (isEquality() && takesIterator)
    return giveEquality(loadPointer(self, 0), loadPointer(arguments[0].address, 0));
  if (name == "operator*" || name == "operator->")
    return give(loadPointer(self, 0));
  if (name != "operator++" && name != "operator--")
    return false;
  const Operand before = loadPointer(self, 0);
  storePointer(self, 0, advance(before, number(name == "operator++" ? 1 : -1)));
  return arguments.empty() ? give(self) : giveIterator(before);
}

} // namespace streamtidy::frontend
