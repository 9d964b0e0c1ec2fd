// How the IR holds Python, in which only a run can tell what an attribute or a call refers to.
//
// Every value is one word. What depends on a value's type is a Call whose callee is the String that
// spells an Operation, and which the engine carries out.
//
// A function's first parameter is its frame, which holds its variables, and that parameter's type
// lists the function's decorators as `aliases`. A class is a Record: its fields are its bases and
// its attributes, and an attribute is public if code outside a constructor assigns it. A method's
// symbol is its class's name, a dot and its own.
//
// A String operand is a text if it starts with a quote. Any other is the dotted name of a module, a
// class or something from a library.

#pragma once

#include "ir/Module.h"

#include "llvm/ADT/StringRef.h"

namespace streamtidy::ir::dynamic {

enum class Operation : uint8_t {
  Get,        ///< object, name
  Set,        ///< object, name, value
  GetItem,    ///< object, index
  SetItem,    ///< object, index, value
  DeleteItem, ///< object, index
  /// callee, keywords, arguments... The keywords are a text with one entry for each argument, each
  /// followed by a comma: empty, a name, `*` or `**`.
  Call,
  CallMethod, ///< object, name, keywords, arguments...
  Super,      ///< class, object
  Closure,    ///< function, frame
  Truth,      ///< value, whether the code for a false value suits the number 0
  /// operator, operands... One such as `+=` may work in place. A number that is no integer is the
  /// operator that a dot and its digits spell, on two zeros.
  Arithmetic,
  Compare,    ///< operator, left, right, whether only the truth of the result is used
  List,       ///< keywords, items...
  Indices,    ///< The same for `x[i, j]`.
  Dictionary, ///< a key and its value, ... The key of `**other` is omitted.
  Slice,      ///< start, stop, step
  Format,     ///< the parts of an f-string
  Iterate,    ///< iterable
  Advance,    ///< iterator. Gives whether there is another item, and leaves it at `ItemOffset`.
  Enter,      ///< manager, the address of `ManagerBytes` for the Exit
  Exit,       ///< that address
  Raise,      ///< Comes before each Throw.
  Collect,    ///< A statement has ended, and what only it referred to is freed.
};

inline constexpr llvm::StringLiteral OperationNames[] = {
    "<get>",         "<set>",     "<get item>", "<set item>", "<delete item>", "<call>",
    "<call method>", "<super>",   "<closure>",  "<truth>",    "<arithmetic>",  "<compare>",
    "<list>",        "<indices>", "<dict>",     "<slice>",    "<format>",      "<iterate>",
    "<advance>",     "<enter>",   "<exit>",     "<raise>",    "<collect>"};

inline constexpr llvm::StringLiteral NoneName = "None";
/// What a parameter gets when its argument is left out.
inline constexpr llvm::StringLiteral OmittedName = "<omitted>";
/// Among the decorators of a function that yields. Calling it only stores its arguments, and each
/// later call with the same frame runs it up to the next `yield`.
inline constexpr llvm::StringLiteral GeneratorMark = "<generator>";
/// Among those of a function whose own code has a word that the engine has a use for.
inline constexpr llvm::StringLiteral OrderMark = "<order>";
/// Among those of a function that is only worth running for what it calls.
inline constexpr llvm::StringLiteral CallerMark = "<caller>";
inline constexpr llvm::StringLiteral VersionMark = "<version>";

inline constexpr int64_t WordSize = 8;
/// A frame has the variables that closures share below 0, and the others from `LocalsOffset` on.
inline constexpr int64_t ParentOffset = 0;
inline constexpr int64_t ResumeOffset = 8; ///< 0 before the first call, and then where to go on.
inline constexpr int64_t LocalsOffset = 16;
inline constexpr int64_t Finished = -1; ///< At `ResumeOffset`.
inline constexpr int64_t ItemOffset = 0;
inline constexpr int64_t ManagerBytes = 32;

/// The first types of each module. A kernel's parameter is Written, Read or Object if unused.
enum : TypeId { ObjectType, StopIterationType, ReadType, WrittenType };

inline bool isPythonFile(llvm::StringRef path) {
  return path.ends_with(".py") || path.ends_with(".pyx");
}

inline bool isPython(const Module &module) {
  return module.mainFile != None && isPythonFile(module.files[module.mainFile].path);
}

} // namespace streamtidy::ir::dynamic
