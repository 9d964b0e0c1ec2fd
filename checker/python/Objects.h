// What is known of each Python value on every path.
//
// A value is one word of the engine. Integers are themselves, and a text or a dotted name is a
// String. An unknown value stands for None, False and 0 alike when it is zero, so that `if stream:`
// and `if stream is not None:` agree. Attributes and items, which differ by path, are in memory.

#pragma once

#include "cuda/Listener.h"
#include "ir/Dynamic.h"
#include "symex/Context.h"

#include <llvm/ADT/Twine.h>

#include <deque>
#include <memory>

namespace streamtidy::engine::python {

enum class Sort : uint8_t {
  Unknown,
  Number, ///< Or a text: something that only its value matters of.
  Array,
  Handle, ///< A stream, an event or another object of a library.
  Instance,
  List,       ///< In memory: its length, then its items.
  Dictionary, ///< The same, with each key before its value.
  // These are made of their `parts`.
  Closure,   ///< function, frame
  Partial,   ///< callee; its first arguments are `bound`
  Method,    ///< object, name
  Super,     ///< object; lookups start after `type`
  Kernel,    ///< the stream, if the launch names one
  Slice,     ///< start, stop, step
  Indices,   ///< Each index of `x[i, j]`.
  Range,     ///< start, stop, step
  Values,    ///< a dictionary
  Items,     ///< a dictionary
  Iterator,  ///< what it goes over
  Zip,       ///< iterators
  Generator, ///< function, frame
};

/// Where an array lies. The numbers are those of the models' `placement`.
enum class Side : uint8_t { LikeArguments, Device, Pageable, Pinned, Unknown };

inline bool isOnHost(Side side) { return side == Side::Pageable || side == Side::Pinned; }

struct Argument {
  Value value;
  llvm::StringRef text; ///< As written.
  llvm::StringRef keyword;
};

struct Arguments {
  llvm::SmallVector<Argument, 4> list;
  bool isOpen = false; ///< An unknown `*args` or `**kwargs` may give more.

  /// By its position among those without a keyword, or by its keyword.
  std::optional<Value> find(size_t position, llvm::StringRef keyword = "") const;
  Arguments after(Argument first) const;
};

struct Object {
  Sort sort = Sort::Unknown;
  llvm::SmallVector<Value, 2> parts;
  Arguments bound;
  ir::TypeId type = ir::None;
  /// The classes that have models of its methods, the best first. Using a value as a stream or an
  /// array adds one.
  llvm::SmallVector<llvm::StringRef, 2> classes;
  /// Stands for it in conditions and as a key, where two equal computations must agree.
  std::optional<Value> twin;
  std::optional<Value> asHandle; ///< Stands for it as a stream or an event.
  bool isOpaque = false; ///< Unseen code returned it, and it may be what that code was given.
  bool isInteger = false;
  bool isIterated = false;
  bool hasEscaped = false; ///< Code out of view may hold it.
  bool isHandedOut =
      false;              ///< That code was given it itself, and not only an object that holds it.
  bool isTainted = false; ///< An unknown container that was given items in view.

  // Of arrays.
  std::optional<Value> viewOf; ///< Also of an address or a raw handle, which is a Number.
  std::optional<std::pair<Value, Value>> part; ///< A view's first index and count.
  Side side = Side::Unknown;
  std::optional<Value> home; ///< The stream whose allocator takes it back, if it was made in view.
  /// `a + b` of unknown values is an array only if one of them is, or if it is used as one.
  llvm::SmallVector<Value, 2> sources;
  bool isTentative = false;
  bool isUsedAsArray = false;
  bool keepsIndices = false; ///< A view whose indices mean what they do in the array.
  bool isReadOnly = false;   ///< A view that an operator on a list only reads.
  bool isMask = false;
  bool isSequence = false;  ///< A tuple of views, as from `chunk`.
  bool mayBeOnHost = false; ///< A name on the way to it says so.
  bool isMadeInCapture = false;
  bool isHeld = false; ///< A collective keeps a reference.
  llvm::SmallVector<Value, 1> recordedOn;
  std::vector<std::pair<llvm::StringRef, Mode>> parameters; ///< Of a kernel.
};

class Objects {
public:
  explicit Objects(Context &context);

  /// The reference stays valid.
  Object &operator[](Value value);
  const Object &of(Value value) const;
  Sort sortOf(Value value) const;
  Value make(Sort sort, llvm::ArrayRef<Value> parts = {});
  Value unknown();
  /// Equal for equal operands.
  Value derive(Sort sort, llvm::StringRef how, llvm::ArrayRef<Value> operands);
  void addClass(Value value, llvm::StringRef name, bool isBest = false);
  bool hasClass(Value value, llvm::StringRef name) const;
  void noteName(Value value, llvm::StringRef text);

  Value name(const llvm::Twine &dotted);
  Value text(const llvm::Twine &characters) { return name("'" + characters); }
  std::optional<llvm::StringRef> asName(Value value) const;
  std::optional<llvm::StringRef> asText(Value value) const;

  /// Applies the function to each value that a merged one may be.
  Value map(Value value, llvm::function_ref<Value(Value)> function);
  llvm::SmallVector<Value, 2> leaves(Value value) const;
  /// The number that stands for the value in arithmetic and comparisons.
  Value plain(Value value);
  Value isNone(Value value);
  bool isNumber(Value value) const;
  /// It is one for certain, or has been used as one.
  bool isArray(Value value, unsigned depth = 0) const;
  bool mayBeArray(Value value) const;
  void useAsArray(Value value);
  Value rootOf(Value view) const;
  /// The object that an unknown attribute or item was read from.
  std::optional<Value> ownerOf(Value value) const;

  Value attributeAddress(Value object, llvm::StringRef attribute);
  /// The base of the items of an unknown container.
  Value itemsOf(Value container);

  Value none;
  Value omitted;

private:
  Value baseOf(Value object);

  Values &values;
  std::deque<std::string> strings;
  llvm::StringMap<int64_t> stringIds;
  std::vector<std::unique_ptr<Object>> table; ///< By value.
};

} // namespace streamtidy::engine::python
