// Writes std::vector, std::deque and std::list, all as one array that is never reallocated.
//
// The object's first two words are the address of the first element and the number of elements.
// The front of a deque or a list moves, so its third word is the block. A vector keeps an allocator
// other than std::allocator from its third word on. A vector<bool> has a byte for each element, and
// its references and iterators have the address of one in their first word.

#include "frontend/library/Overloads.h"
#include "frontend/library/Synthesis.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

using ir::Opcode;

class SequenceWriter : MemberWriter {
public:
  explicit SequenceWriter(const Request &request)
      : MemberWriter(request), element(typeArgument(&subject, 0)),
        isVector(subject.getName() == "vector") {
    const QualType given = typeArgument(&subject, 1);
    if (isVector && !given.isNull() && standardName(given) != "allocator")
      allocator = given;
  }

  bool write() {
    const int64_t size = lowering.sizeOf(compat::typeOf(&subject)).value;
    if (!self.isPresent() || element.isNull() || lowering.sizeOf(element).value == 0 ||
        size < word(number(0), Words).value)
      return false;
    if (name == Constructor)
      return writeConstructor() && give();
    if (name == Destructor)
      return dispose() && give();
    if (name == "operator=")
      return writeAssignment() && give(self);
    if (name == "swap") {
      swapWords(self, arguments[0].address, size / word(number(0), 1).value);
      return give();
    }
    return writeAccess() || writeInsertion() || writeRemoval() || writeResizing();
  }

private:
  enum Word { First, Count, Block, Words, Allocator = Block };

  Operand first() { return lowering.load(self, context.getPointerType(element)); }
  Operand count() { return loadCount(self, Count); }
  Operand at(Operand index) { return lowering.elementAddress(first(), index, element); }
  Operand bytes(Operand n) { return calculate(Opcode::Multiply, n, lowering.sizeOf(element)); }
  void addToCount(Operand change) {
    storeCount(self, Count, calculate(Opcode::Add, count(), change));
  }
  bool hasAllocator() const { return !allocator.isNull(); }
  Object ownAllocator() { return {word(self, Allocator), allocator}; }

  /// Makes `object` empty. A user's allocator may do visible work, so it waits for an element.
  void start(Operand object, Operand capacity = {}) {
    Operand block = number(0);
    if (!hasAllocator())
      block = lowering.allocate(capacity.isPresent() ? bytes(capacity)
                                                     : lowering.unknown(context.getSizeType()),
                                element);
    storePointer(object, First, block);
    storeCount(object, Count, number(0));
    if (!isVector)
      storePointer(object, Block, block);
  }

  bool reserve(Operand capacity) {
    if (!hasAllocator())
      return true;
    std::optional<Operand> block;
    builder.ifThen(lowering.compare(Opcode::Equal, first(), number(0)), [&] {
      block = callMethod(ownAllocator(), "allocate", hold(capacity, context.getSizeType()),
                         context.getPointerType(element));
      if (block)
        storePointer(self, First, *block);
    });
    return block.has_value();
  }

  void destroyRange(Operand begin, Operand end) {
    if (lowering.needsDestruction(element))
      lowering.forRange(begin, end, [&](Operand index) { lowering.destroy(at(index), element); });
  }

  void clear() {
    destroyRange(number(0), count());
    storeCount(self, Count, number(0));
  }

  bool dispose() {
    destroyRange(number(0), count());
    if (!hasAllocator()) {
      release(loadPointer(self, isVector ? First : Block));
      return true;
    }
    bool isWritten = false;
    builder.ifThen(lowering.isNonZero(first()), [&] {
      const Object block[] = {hold(first(), context.getPointerType(element)),
                              hold(count(), context.getSizeType())};
      isWritten = callMethod(ownAllocator(), "deallocate", block, context.VoidTy).has_value();
    });
    return isWritten;
  }

  bool constructRange(Operand begin, Operand end, Objects values) {
    bool isWritten = false;
    lowering.buildElements(first(), element, begin, end, [&](Operand slot, Operand) {
      isWritten = construct(slot, element, values);
    });
    return isWritten;
  }

  /// Constructs the elements from `begin` to `end`, from the value if there is one.
  bool fill(Operand begin, Operand end, Objects value) {
    if (!element.isTrivialType(context))
      return constructRange(begin, end, value);
    const Operand target = at(begin), size = bytes(calculate(Opcode::Subtract, end, begin));
    auto zero = [&] { builder.emit(Opcode::ZeroBytes, {target, size}, lowering.typeOf(element)); };
    if (value.empty())
      zero();
    else if (element->isPointerType() || element->isIntegralOrEnumerationType())
      builder.ifThenElse(
          lowering.isNonZero(valueOf(value[0])), [&] { constructRange(begin, end, value); }, zero);
    else
      builder.emit(Opcode::CopyBytes, {target, lowering.unknown(context.VoidPtrTy), size},
                   lowering.typeOf(element));
    return true;
  }

  bool copyFrom(Operand source, Operand n) {
    bool isWritten = reserve(n);
    if (element.isTriviallyCopyableType(context))
      builder.emit(Opcode::CopyBytes, {first(), source, bytes(n)}, lowering.typeOf(element));
    else
      lowering.buildElements(first(), element, number(0), n, [&](Operand slot, Operand index) {
        const Object original{lowering.elementAddress(source, index, element), element.withConst()};
        isWritten &= construct(slot, element, original);
      });
    storeCount(self, Count, n);
    return isWritten;
  }

  /// The pointer in an iterator over contiguous elements of our type; absent for any other.
  Operand position(const Object &iterator) {
    QualType type = iterator.type;
    if (standardName(type) == "__normal_iterator")
      type = typeArgument(type->getAsCXXRecordDecl(), 0);
    if (!type->isPointerType() || !context.hasSameUnqualifiedType(type->getPointeeType(), element))
      return {};
    return lowering.load(iterator.address, type);
  }

  Operand distance(Operand begin, Operand end) {
    return calculate(Opcode::Divide, calculate(Opcode::Subtract, end, begin),
                     lowering.sizeOf(element));
  }

  /// Fills the empty sequence as a constructor or `assign` would.
  bool assign(Objects given) {
    if (given.empty())
      return true;
    const Object &source = given[0];
    // An initializer list begins with the same two words as we do.
    if (isSubject(source) || standardName(source.type) == "initializer_list")
      return copyFrom(lowering.load(source.address, context.getPointerType(element)),
                      loadCount(source.address, Count));
    if (source.type->isIntegerType()) {
      const Operand n = valueOf(source);
      storeCount(self, Count, n);
      return reserve(n) && fill(number(0), n, given.drop_front());
    }
    const Operand begin = position(source);
    return begin.isPresent() && given.size() == 2 &&
           copyFrom(begin, distance(begin, position(given[1])));
  }

  bool isMove() const {
    return !arguments.empty() && isSubject(arguments[0]) && arguments[0].isExpiring;
  }

  void steal() {
    copyWords(self, arguments[0].address, isVector ? Block : Words);
    start(arguments[0].address);
    if (hasAllocator())
      lowering.copyBytes(ownAllocator().address, word(arguments[0].address, Allocator), allocator);
  }

  bool writeConstructor() {
    if (isMove()) {
      steal();
      return true;
    }
    Objects given = arguments;
    std::vector<Object> original;
    if (!given.empty() &&
        context.hasSameUnqualifiedType(given.back().type, typeArgument(&subject, 1))) {
      original = {given.back()};
      given = given.drop_back();
    } else if (!given.empty() && isSubject(given[0]) && hasAllocator())
      original = {{word(given[0].address, Allocator), allocator.withConst()}};
    if (hasAllocator() && !construct(ownAllocator().address, allocator, original))
      return false;
    const bool isCounted = !given.empty() && given[0].type->isIntegerType();
    start(self, isCounted ? valueOf(given[0]) : Operand());
    return assign(given);
  }

  bool writeAssignment() {
    bool isWritten = false;
    builder.ifThen(lowering.compare(Opcode::NotEqual, self, arguments[0].address), [&] {
      if (isMove()) {
        isWritten = dispose();
        steal();
      } else {
        clear();
        isWritten = assign(arguments);
      }
    });
    return isWritten;
  }

  Operand checkedAt(Operand index) {
    assume(lowering.compare(Opcode::Less, index, count()));
    return at(index);
  }

  Operand last() {
    assume(lowering.compare(Opcode::Less, number(0), count()));
    return at(calculate(Opcode::Subtract, count(), number(1)));
  }

  bool giveElement(Operand slot) {
    const QualType result = function.getReturnType();
    if (result->isVoidType() || result->isReferenceType())
      return give(result->isVoidType() ? Operand() : slot);
    return result->isRecordType() ? giveIterator(slot) : give(lowering.load(slot, element));
  }

  bool writeAccess() {
    if (name == "size")
      return give(count());
    if (name == "empty")
      return give(lowering.compare(Opcode::Equal, count(), number(0)));
    if (name == "capacity") {
      const Operand capacity = lowering.unknown(context.getSizeType());
      assume(lowering.compare(Opcode::LessEqual, count(), capacity));
      return give(capacity);
    }
    if (name == "data")
      return give(first());
    if (name == "operator[]" || name == "at")
      return giveElement(checkedAt(valueOf(arguments[0])));
    if (name == "front")
      return giveElement(checkedAt(number(0)));
    if (name == "back")
      return giveElement(last());
    // A reverse iterator holds the plain one in its first word.
    if (name == "begin" || name == "cbegin" || name == "rend" || name == "crend")
      return giveIterator(first());
    if (name == "end" || name == "cend" || name == "rbegin" || name == "crbegin")
      return giveIterator(at(count()));
    return false;
  }

  bool writeInsertion() {
    const bool isAtFront = name == "push_front" || name == "emplace_front";
    if ((!isAtFront && name != "push_back" && name != "emplace_back") ||
        !reserve(lowering.unknown(context.getSizeType())))
      return false;
    const Operand slot = at(isAtFront ? number(-1) : count());
    if (!construct(slot, element, arguments))
      return false;
    if (isAtFront)
      storePointer(self, First, slot);
    addToCount(number(1));
    return giveElement(slot);
  }

  bool writeErase() {
    const Operand begin = loadPointer(arguments[0].address, 0);
    const Operand end = arguments.size() == 2 ? loadPointer(arguments[1].address, 0)
                                              : lowering.elementAddress(begin, number(1), element);
    if (arguments.size() == 2)
      destroyRange(distance(first(), begin), distance(first(), end));
    else
      lowering.destroy(begin, element);
    const Operand removed = arguments.size() == 2 ? distance(begin, end) : number(1);
    builder.emit(Opcode::CopyBytes, {begin, end, calculate(Opcode::Subtract, at(count()), end)},
                 lowering.typeOf(element));
    assume(lowering.compare(Opcode::LessEqual, removed, count()));
    storeCount(self, Count, calculate(Opcode::Subtract, count(), removed));
    return giveIterator(begin);
  }

  bool writeRemoval() {
    if (name == "clear") {
      clear();
    } else if (name == "pop_back") {
      lowering.destroy(last(), element);
      addToCount(number(-1));
    } else if (name == "pop_front") {
      lowering.destroy(checkedAt(number(0)), element);
      storePointer(self, First, at(number(1)));
      addToCount(number(-1));
    } else {
      // Closing the gap would move the elements that a list's other iterators point to.
      return name == "erase" && subject.getName() != "list" && writeErase();
    }
    return give();
  }

  bool writeResizing() {
    if (name == "shrink_to_fit")
      return give();
    if (name == "reserve")
      return reserve(valueOf(arguments[0])) && give();
    if (name == "assign") {
      clear();
      return assign(arguments) && give();
    }
    if (name != "resize")
      return false;
    const Operand before = count(), after = valueOf(arguments[0]);
    bool isWritten = false;
    builder.ifThenElse(
        lowering.compare(Opcode::Less, before, after),
        [&] { isWritten = reserve(after) && fill(before, after, Objects(arguments).drop_front()); },
        [&] { destroyRange(after, before); });
    storeCount(self, Count, after);
    return isWritten && give();
  }

  QualType element;
  QualType allocator; ///< Null for std::allocator.
  bool isVector;
};

class SequenceIteratorWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool write() {
    const bool isOverBits = subject.getName().starts_with("_Bit");
    const QualType element = isOverBits ? QualType(context.BoolTy) : typeArgument(&subject, 0);
    if (isOverBits && name == "operator*") {
      const Operand slot = loadPointer(self, 0);
      return function.getReturnType()->isRecordType() ? giveIterator(slot)
                                                      : give(lowering.load(slot, element));
    }
    auto advance = [&](Operand pointer, Operand steps) {
      return lowering.elementAddress(pointer, steps, element);
    };
    if (element.isNull())
      return false;
    const bool isOffset = (name == "operator+" || name == "operator-") && !self.isPresent() &&
                          isSubject(arguments[0]) && arguments[1].type->isIntegerType();
    if (!isOffset)
      return writeIterator(advance);
    const Operand steps = calculate(name == "operator+" ? Opcode::Add : Opcode::Subtract, number(0),
                                    valueOf(arguments[1]));
    return giveIterator(advance(loadPointer(arguments[0].address, 0), steps));
  }
};

class BitReferenceWriter : MemberWriter {
public:
  using MemberWriter::MemberWriter;

  bool write() {
    if (name == "operator bool")
      return give(bitAt(self));
    if (name != "operator=")
      return false;
    const Operand bit =
        isSubject(arguments[0]) ? bitAt(arguments[0].address) : valueOf(arguments[0]);
    lowering.store(loadPointer(self, 0), bit, context.BoolTy);
    return give(self);
  }

private:
  Operand bitAt(Operand reference) {
    return lowering.load(loadPointer(reference, 0), context.BoolTy);
  }
};

} // namespace

bool writeBitReference(const Request &request) { return BitReferenceWriter(request).write(); }

/// The library unrolls this loop four times, after which two searches cannot be compared.
bool writeSearch(FunctionLowering &lowering, const FunctionDecl &function) {
  Synthesis body(lowering);
  const auto parameter = [&](unsigned index) {
    return body.hold(ir::Operand::reg(index), function.getParamDecl(index)->getType());
  };
  const Object cursor = parameter(0), end = parameter(1), predicate = parameter(2);
  const bool isWrapped = cursor.type->isRecordType();
  const QualType pointer =
      isWrapped ? typeArgument(cursor.type->getAsCXXRecordDecl(), 0) : cursor.type;
  if (!pointer->isPointerType())
    return false;
  const ir::Operand first = lowering.load(cursor.address, pointer);
  const ir::Operand last = lowering.load(end.address, pointer);
  const auto giveAt = [&](ir::Operand place) {
    if (isWrapped)
      lowering.store(lowering.resultAddress(), place, pointer);
    return body.give(isWrapped ? ir::Operand() : place);
  };
  const ir::Operand count =
      body.calculate(Opcode::Divide, body.calculate(Opcode::Subtract, last, first),
                     lowering.strideOf(pointer->getPointeeType()));
  std::optional<ir::Operand> matches;
  lowering.forRange(Synthesis::number(0), count, [&](ir::Operand index) {
    const ir::Operand place = lowering.elementAddress(first, index, pointer->getPointeeType());
    const Cleanups::Scope scope = lowering.cleanups.current();
    lowering.store(cursor.address, place, pointer);
    matches = body.invoke(predicate, Object{cursor.address, cursor.type}, lowering.context.BoolTy);
    lowering.cleanups.popTo(scope);
    if (matches)
      lowering.builder.ifThen(*matches, [&] { giveAt(place); });
  });
  return matches && giveAt(last);
}

bool writeSequence(const Request &request) { return SequenceWriter(request).write(); }

bool writeSequenceIterator(const Request &request) {
  return SequenceIteratorWriter(request).write();
}

} // namespace streamtidy::frontend
