// Writes std::thread, std::async with its futures, and their POSIX counterparts.
//
// A thread's body is called where the thread starts, through a function of Kind::Thread. What that
// returns is kept as the thread's handle, and called by whatever waits for the thread. So joining a
// thread that was started out of view is an unseen wait. A future is the handle and the address of
// the result.

#include "frontend/library/Synthesis.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

using ir::Operand;

enum Word { Handle, Result };

/// Runs `work[0](work[1], ...)` on a new thread, and returns the handle. What the call returns is
/// constructed at `place`.
Operand startThread(Synthesis &owner, ArrayRef<Object> work, QualType result, Operand place) {
  const QualType pointer = owner.context.VoidPtrTy;
  const std::vector<QualType> addresses(work.size(), pointer);
  const auto parameters = [count = work.size()] {
    return llvm::map_to_vector(llvm::seq<ir::Register>(count), Operand::reg);
  };
  auto call = [objects = work.vec(), result](Synthesis &helper) mutable {
    for (auto [index, object] : llvm::enumerate(objects)) {
      object.address = Operand::reg(index);
      // The thread gets copies. It has ended before an original changes, so only numbers need one.
      if (object.type->isScalarType())
        object = helper.hold(helper.valueOf(object), object.type);
    }
    const std::optional<Operand> value =
        helper.invoke(objects.front(), ArrayRef(objects).drop_front(), result);
    return value && helper.give(*value);
  };
  const Operand body = owner.addHelper("body", addresses, result, std::move(call));
  const Operand joined =
      owner.addHelper("joined", {}, owner.context.VoidTy, [](Synthesis &) { return true; });
  auto run = [=](Synthesis &helper) {
    const Operand target = Operand::reg(parameters().size());
    const Operand value = helper.lowering.callPointer(body, parameters(), result, target);
    if (value.isPresent())
      helper.lowering.store(target, value, result);
    return helper.give(joined);
  };
  std::vector<Operand> passed;
  for (const Object &object : work)
    passed.push_back(object.address);
  passed.push_back(place);
  const Operand thread = owner.addHelper("thread", std::vector(passed.size(), pointer), pointer,
                                         std::move(run), ir::Function::Kind::Thread);
  return owner.lowering.callPointer(thread, passed, pointer);
}

class ThreadWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool writeThread() {
    if (!self.isPresent())
      return false;
    if (name == Constructor && !arguments.empty() && !isSubject(arguments[0])) {
      storePointer(self, Handle, startThread(*this, arguments, context.VoidTy, number(0)));
      return give();
    }
    if (name == "join")
      lowering.awaitThread(handle());
    if (name == "join" || name == "detach") {
      clearWords(self, 1);
      return give();
    }
    return writeOwner(1, /*joinsAtEnd=*/subject.getName() == "jthread");
  }

  bool writeFuture() {
    if (name == "async")
      return writeAsync();
    if (!self.isPresent())
      return false;
    const bool isShared = subject.getName() == "shared_future";
    if (name != "get" && name != "wait")
      return !isShared && writeOwner(2, /*joinsAtEnd=*/true);
    lowering.awaitThread(handle());
    const Operand place = loadPointer(self, Result);
    if (name == "get" && !isShared)
      clearWords(self, 2);
    const QualType result = function.getReturnType();
    if (isAggregate(result))
      lowering.copyBytes(lowering.resultAddress(), place, result);
    if (isAggregate(result) || result->isVoidType())
      return give();
    return give(context.hasSameType(result, typeArgument(&subject, 0))
                    ? lowering.load(place, result)
                    : place);
  }

private:
  Operand handle() { return loadPointer(self, Handle); }

  /// The members that move the handle, and that end with it.
  bool writeOwner(int words, bool joinsAtEnd) {
    if (name == "joinable" || name == "valid")
      return give(lowering.isNonZero(handle()));
    const bool isMove = arguments.size() == 1 && isSubject(arguments[0]);
    if (name != Destructor && !(name == "operator=" && isMove) &&
        !(name == Constructor && (isMove || arguments.empty())))
      return false;
    if (name != Constructor && joinsAtEnd)
      builder.ifThen(lowering.isNonZero(handle()), [&] { lowering.awaitThread(handle()); });
    if (isMove)
      copyWords(self, arguments[0].address, words);
    clearWords(isMove ? arguments[0].address : self, words);
    return give(name == "operator=" ? self : Operand());
  }

  bool writeAsync() {
    const QualType result = typeArgument(&subject, 0);
    const Operand future = lowering.resultAddress();
    const Operand place = lowering.allocate(lowering.sizeOf(result), context.VoidTy);
    storePointer(future, Result, place);
    // With `launch::deferred` alone, the body runs in `get`, which then counts as an unseen wait.
    Objects work = arguments;
    const Operand startsNow =
        work[0].type->isEnumeralType()
            ? calculate(ir::Opcode::BitAnd, valueOf(compat::consumeFront(work)), number(1))
            : number(1);
    builder.ifThenElse(
        startsNow, [&] { storePointer(future, Handle, startThread(*this, work, result, place)); },
        [&] { storePointer(future, Handle, lowering.unknown(context.VoidPtrTy)); });
    return give();
  }
};

} // namespace

bool writeThread(const Request &request) { return ThreadWriter(request).writeThread(); }

bool writeFuture(const Request &request) { return ThreadWriter(request).writeFuture(); }

bool writePosixThread(FunctionLowering &lowering, const FunctionDecl &function) {
  Synthesis body(lowering);
  const QualType pointer = lowering.context.VoidPtrTy;
  const bool isJoin = function.getName() == "pthread_join";
  if (function.getNumParams() != (isJoin ? 2 : 4))
    return false;
  if (isJoin) {
    const Operand result = Operand::reg(1);
    lowering.awaitThread(Operand::reg(0));
    lowering.builder.ifThen(lowering.isNonZero(result),
                            [&] { lowering.store(result, lowering.unknown(pointer), pointer); });
  } else {
    const Object work[] = {body.hold(Operand::reg(2), function.getParamDecl(2)->getType()),
                           body.hold(Operand::reg(3), pointer)};
    body.storePointer(Operand::reg(0), Handle,
                      startThread(body, work, lowering.context.VoidTy, Synthesis::number(0)));
  }
  return body.give(lowering.unknown(function.getReturnType()));
}

} // namespace streamtidy::frontend
