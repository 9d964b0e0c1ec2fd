// Writes std::shared_ptr and std::weak_ptr.
//
// Both are two words: the pointer, and a control block. The block holds the number of owners, the
// function that the last of them calls, the pointer to hand to it, and then the deleter if any. It
// is never freed, so weak pointers need no count.

#include "frontend/library/Overloads.h"
#include "frontend/library/Synthesis.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

using ir::Opcode;
using ir::Operand;

enum Word { Pointer, Control, Words };
enum ControlWord { Owners, Dispose, Owned, Deleter };

QualType pointeeOf(QualType owner) { return typeArgument(owner->getAsCXXRecordDecl(), 0); }
bool isShared(QualType type) { return standardName(type).ends_with("shared_ptr"); }
bool isWeak(QualType type) { return standardName(type).ends_with("weak_ptr"); }

/// The offset of the first subobject, at any depth, whose type satisfies the predicate.
std::optional<uint64_t> findSubobject(QualType type, const TypeTable &types,
                                      llvm::function_ref<bool(QualType)> isWanted,
                                      bool searchesFields) {
  if (isWanted(type))
    return 0;
  const auto *record = cast_or_null<CXXRecordDecl>(laidOut(type->getAsCXXRecordDecl()));
  if (!record)
    return std::nullopt;
  for (const FieldDecl *field : record->fields())
    if (const auto inner =
            searchesFields ? findSubobject(field->getType(), types, isWanted, true) : std::nullopt)
      return *inner + record->getASTContext().getFieldOffset(field) / CHAR_BIT;
  for (const CXXBaseSpecifier &base : record->bases())
    if (const auto inner = findSubobject(base.getType(), types, isWanted, searchesFields))
      return *inner + types.baseOffset(*record, base);
  return std::nullopt;
}

class PointerWriter : MemberWriter {
public:
  explicit PointerWriter(const Request &request)
      : MemberWriter(request), pointee(typeArgument(&subject, 0)) {}

  bool writeShared() {
    if (pointee.isNull())
      return false;
    if (name == "make_shared")
      return writeMakeShared() && give();
    if (StringRef(name).ends_with("_pointer_cast"))
      return initialize(lowering.resultAddress(), arguments) && give();
    if (isEquality())
      return writeComparison();
    if (!self.isPresent())
      return false;
    if (name == Constructor)
      return initialize(self, arguments) && give();
    if (name == Destructor) {
      dropOwner(loadPointer(self, Control));
      return give();
    }
    if (name == "operator=" || name == "reset") {
      const Operand before = loadPointer(self, Control);
      if (!initialize(self, arguments))
        return false;
      dropOwner(before);
      return give(name == "reset" ? Operand() : self);
    }
    return writeObserver();
  }

  bool writeWeak() {
    if (!self.isPresent() || pointee.isNull())
      return false;
    if (name == Destructor)
      return give();
    if (name == "lock" || name == "shared_from_this") {
      if (name == "lock")
        builder.ifThen(lowering.compare(Opcode::Equal, ownerCount(), number(0)), [&] {
          clearWords(lowering.resultAddress(), Words);
          give();
        });
      copyWords(lowering.resultAddress(), self, Words);
      addOwner(loadPointer(self, Control));
      return give();
    }
    if (name == "expired")
      return give(lowering.compare(Opcode::Equal, ownerCount(), number(0)));
    if (name == "weak_from_this") {
      copyWords(lowering.resultAddress(), self, Words);
      return give();
    }
    if (name != Constructor && name != "operator=" && name != "reset")
      return false;
    if (arguments.size() == 1 && (isShared(arguments[0].type) || isWeak(arguments[0].type)))
      set(self, converted(arguments[0]), loadPointer(arguments[0].address, Control));
    else if (name != "operator=")
      clearWords(self, Words);
    return give(name == "operator=" ? self : Operand());
  }

private:
  QualType pointerType() { return context.getPointerType(context.getBaseElementType(pointee)); }
  Operand get() { return lowering.load(self, pointerType()); }

  void set(Operand object, Operand pointer, Operand control) {
    lowering.store(object, pointer, pointerType());
    storePointer(object, Control, control);
  }

  Operand converted(const Object &owner) {
    return convertPointer(lowering.load(owner.address, pointerType()), pointeeOf(owner.type),
                          pointee);
  }

  Operand ownerCount() {
    const Object count = hold(number(0), context.getSizeType());
    const Operand control = loadPointer(self, Control);
    builder.ifThen(lowering.isNonZero(control),
                   [&] { storeCount(count.address, 0, loadCount(control, Owners)); });
    return valueOf(count);
  }

  void addOwner(Operand control) {
    builder.ifThen(lowering.isNonZero(control), [&] {
      const Operand owners = loadCount(control, Owners);
      // So that a copy of an unknown pointer is never taken for the last owner.
      assume(lowering.compare(Opcode::Less, number(0), owners));
      storeCount(control, Owners, calculate(Opcode::Add, owners, number(1)));
    });
  }

  void dropOwner(Operand control) {
    builder.ifThen(lowering.isNonZero(control), [&] {
      const Operand owners = calculate(Opcode::Subtract, loadCount(control, Owners), number(1));
      storeCount(control, Owners, owners);
      builder.ifThen(lowering.compare(Opcode::Equal, owners, number(0)), [&] {
        lowering.callPointer(loadPointer(control, Dispose), {control}, context.VoidTy);
      });
    });
  }

  /// Makes `object` the first owner of `owned`, a pointer to `type`. Returns the control block.
  Operand own(Operand object, Operand owned, QualType type, QualType deleter,
              std::function<bool(Synthesis &)> dispose) {
    const Operand size = word(deleter.isNull() ? number(0) : lowering.sizeOf(deleter), Deleter);
    const Operand control = lowering.allocate(size, context.VoidTy);
    storeCount(control, Owners, number(1));
    storePointer(control, Dispose,
                 addHelper("dispose", {context.VoidPtrTy}, context.VoidTy, std::move(dispose)));
    storePointer(control, Owned, owned);
    set(object, convertPointer(owned, type, pointee), control);

    QualType shared;
    auto sharesItself = [&](QualType base) {
      shared = base;
      return standardName(base) == "enable_shared_from_this";
    };
    if (const auto offset = findSubobject(type, lowering.unit.types, sharesItself, false))
      set(lowering.addBytes(owned, number(*offset)), convertPointer(owned, type, pointeeOf(shared)),
          control);
    return control;
  }

  void ownPlainly(Operand object, Operand owned, QualType type) {
    own(object, owned, type, {}, [type](Synthesis &helper) {
      const Operand pointer = helper.loadPointer(Operand::reg(0), Owned);
      helper.builder.ifThen(helper.lowering.isNonZero(pointer),
                            [&] { helper.lowering.deleteObject(pointer, type, nullptr); });
      return true;
    });
  }

  bool ownWithDeleter(Operand object, const Object &pointer, const Object &deleter) {
    const QualType type = pointer.type, kept = valueType(deleter.type, context);
    auto dispose = [type, kept](Synthesis &helper) {
      const Operand control = Operand::reg(0);
      const Object callable{helper.word(control, Deleter), kept};
      if (!helper.invoke(callable, Object{helper.word(control, Owned), type},
                         helper.context.VoidTy))
        return false;
      helper.lowering.destroy(callable.address, kept);
      return true;
    };
    const Operand control =
        own(object, valueOf(pointer),
            type->isPointerType() ? type->getPointeeType() : context.VoidTy, kept, dispose);
    return construct(word(control, Deleter), kept, deleter);
  }

  /// The whole unique_ptr moves into the control block, and is destroyed there.
  bool adopt(Operand object, const Object &unique) {
    const QualType type = unique.type, held = context.getBaseElementType(pointeeOf(type));
    auto isPointer = [&](QualType each) {
      return context.hasSameType(each, context.getPointerType(held));
    };
    const std::optional<uint64_t> offset =
        findSubobject(type, lowering.unit.types, isPointer, true);
    if (!offset)
      return false;
    const Operand place = lowering.addBytes(unique.address, number(*offset));
    const Operand control =
        own(object, loadPointer(place, 0), held, type, [type](Synthesis &helper) {
          helper.lowering.destroy(helper.word(Operand::reg(0), Deleter), type);
          return true;
        });
    lowering.copyBytes(word(control, Deleter), unique.address, type);
    clearWords(place, 1);
    return true;
  }

  void share(Operand object, const Object &source, Operand pointer) {
    const Operand control = loadPointer(source.address, Control);
    if (source.isExpiring)
      clearWords(source.address, Words);
    else
      addOwner(control);
    set(object, pointer, control);
  }

  /// As a constructor: it does not look at what `object` holds.
  bool initialize(Operand object, Objects given) {
    if (given.empty() || (given.size() == 1 && given[0].type->isNullPtrType())) {
      clearWords(object, Words);
      return true;
    }
    const Object &source = given[0];
    if (isShared(source.type)) {
      share(object, source, given.size() == 2 ? valueOf(given[1]) : converted(source));
      return true;
    }
    if (standardName(source.type) == "unique_ptr")
      return adopt(object, source);
    if (!source.type->isPointerType() && !source.type->isNullPtrType())
      return false;
    if (given.size() > 1)
      return ownWithDeleter(object, source, given[1]);
    if (pointee->isArrayType() && lowering.needsDestruction(pointee))
      return false;
    ownPlainly(object, valueOf(source), source.type->getPointeeType());
    return true;
  }

  bool writeMakeShared() {
    const QualType type = pointee.getUnqualifiedType();
    const Operand object = lowering.allocate(lowering.sizeOf(type), type);
    const Cleanups::Scope scope = lowering.cleanups.current();
    lowering.cleanups.push([this, object](Cleanups::Exit) { release(object); });
    const bool isWritten = construct(object, type, arguments);
    lowering.cleanups.reset(scope);
    ownPlainly(lowering.resultAddress(), object, type);
    return isWritten;
  }

  bool writeComparison() {
    auto pointerIn = [&](const Object &side) {
      return side.type->isNullPtrType() ? number(0) : converted(side);
    };
    const Operand left = self.isPresent() ? get() : pointerIn(arguments.front());
    return giveEquality(left, pointerIn(arguments.back()));
  }

  bool writeObserver() {
    if (name == "get" || name == "operator->" || name == "operator*")
      return give(get());
    if (name == "operator[]")
      return give(
          lowering.elementAddress(get(), valueOf(arguments[0]), pointerType()->getPointeeType()));
    if (name == "operator bool")
      return give(lowering.isNonZero(get()));
    if (name == "use_count")
      return give(ownerCount());
    if (name == "unique")
      return give(lowering.compare(Opcode::Equal, ownerCount(), number(1)));
    if (name != "swap")
      return false;
    swapWords(self, arguments[0].address, Words);
    return give();
  }

  QualType pointee;
};

} // namespace

bool writeSharedPointer(const Request &request) { return PointerWriter(request).writeShared(); }

bool writeWeakPointer(const Request &request) { return PointerWriter(request).writeWeak(); }

} // namespace streamtidy::frontend
