// Writes std::function and std::call_once.
//
// A std::function is four words: a heap copy of the callable, and the functions that call, destroy
// and clone it. All four are zero when it is empty.

#include "frontend/library/Overloads.h"
#include "frontend/library/Synthesis.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

using ir::Opcode;
using ir::Operand;

class WrapperWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool write() {
    if (!self.isPresent())
      return false;
    if (name == Destructor) {
      dispose(self);
      return give();
    }
    if (name == Constructor)
      return initialize(self) && give();
    if (name == "operator=")
      return writeAssignment() && give(self);
    if (name == "operator bool")
      return give(isSet(self));
    if (isEquality())
      return giveEquality(loadPointer(self, Invoke), number(0));
    if (name == "swap") {
      swapWords(self, arguments[0].address, Words);
      return give();
    }
    return name == "operator()" && writeCall();
  }

private:
  enum Word { Callable, Invoke, Destroy, Clone, Words };

  Operand isSet(Operand object) { return lowering.isNonZero(loadPointer(object, Invoke)); }

  void dispose(Operand object) {
    builder.ifThen(isSet(object), [&] {
      lowering.callPointer(loadPointer(object, Destroy), {loadPointer(object, Callable)},
                           context.VoidTy);
    });
  }

  bool writeCall() {
    std::vector<Operand> passed = {loadPointer(self, Callable)};
    for (auto [argument, parameter] : llvm::zip(arguments, function.parameters()))
      passed.push_back(parameter->getType()->isReferenceType() ? argument.address
                                                               : valueOf(argument));
    return give(lowering.callPointer(loadPointer(self, Invoke), passed, function.getReturnType(),
                                     lowering.resultAddress()));
  }

  Operand addInvoker(QualType type, const FunctionProtoType &signature) {
    std::vector<QualType> parameters = {context.VoidPtrTy};
    llvm::append_range(parameters, signature.getParamTypes());
    return addHelper(
        "invoke", parameters, signature.getReturnType(), [type, &signature](Synthesis &helper) {
          std::vector<Object> forwarded;
          for (auto [index, parameter] : llvm::enumerate(signature.getParamTypes()))
            forwarded.push_back(helper.hold(Operand::reg(index + 1), parameter));
          const std::optional<Operand> result =
              helper.invoke({Operand::reg(0), type}, forwarded, signature.getReturnType());
          return result && helper.give(*result);
        });
  }

  bool wrap(Operand object, const Object &callable, const FunctionProtoType &signature) {
    const QualType type = valueType(callable.type, context);
    const Operand copy = lowering.allocate(lowering.sizeOf(type), type);
    if (!construct(copy, type, callable))
      return false;
    auto destroy = [type](Synthesis &helper) {
      helper.lowering.destroy(Operand::reg(0), type);
      helper.release(Operand::reg(0));
      return true;
    };
    auto clone = [type](Synthesis &helper) {
      const Operand second = helper.lowering.allocate(helper.lowering.sizeOf(type), type);
      return helper.construct(second, type, Object{Operand::reg(0), type.withConst()}) &&
             helper.give(second);
    };
    storePointer(object, Callable, copy);
    storePointer(object, Invoke, addInvoker(type, signature));
    storePointer(object, Destroy,
                 addHelper("destroy", {context.VoidPtrTy}, context.VoidTy, destroy));
    storePointer(object, Clone, addHelper("clone", {context.VoidPtrTy}, context.VoidPtrTy, clone));
    if (callable.type->isPointerType())
      builder.ifThen(lowering.compare(Opcode::Equal, valueOf(callable), number(0)),
                     [&] { clearWords(object, Words); });
    return true;
  }

  bool initialize(Operand object) {
    if (arguments.empty() || arguments[0].type->isNullPtrType()) {
      clearWords(object, Words);
      return true;
    }
    const Object &source = arguments[0];
    if (!isSubject(source)) {
      const QualType signature = typeArgument(&subject, 0);
      return !signature.isNull() && signature->isFunctionProtoType() &&
             wrap(object, source, *signature->castAs<FunctionProtoType>());
    }
    copyWords(object, source.address, Words);
    if (source.isExpiring)
      clearWords(source.address, Words);
    else
      builder.ifThen(isSet(object), [&] {
        storePointer(object, Callable,
                     lowering.callPointer(loadPointer(object, Clone),
                                          {loadPointer(object, Callable)}, context.VoidPtrTy));
      });
    return true;
  }

  bool writeAssignment() {
    const QualType type = compat::typeOf(&subject);
    const Operand replacement = lowering.newTemporary(type);
    if (!initialize(replacement))
      return false;
    dispose(self);
    copyWords(self, replacement, Words);
    builder.emit(Opcode::EndLifetime, {replacement}, lowering.typeOf(type));
    return true;
  }
};

class OnceWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool write() {
    if (name == Constructor) {
      lowering.store(self, number(0), context.IntTy);
      return true;
    }
    if (name != "call_once" || arguments.empty())
      return false;
    bool isWritten = false;
    builder.ifThen(
        lowering.compare(Opcode::Equal, lowering.load(self, context.IntTy), number(0)), [&] {
          const Cleanups::Scope scope = lowering.cleanups.current();
          isWritten =
              invoke(arguments[0], Objects(arguments).drop_front(), context.VoidTy).has_value();
          lowering.cleanups.popTo(scope);
          lowering.store(self, number(1), context.IntTy);
        });
    return isWritten;
  }
};

} // namespace

bool writeFunctionWrapper(const Request &request) { return WrapperWriter(request).write(); }

bool writeOnceFlag(const Request &request) { return OnceWriter(request).write(); }

} // namespace streamtidy::frontend
