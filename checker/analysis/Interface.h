// A module as code out of view meets it: what it can call, and which streams it can choose or get.

#pragma once

#include "analysis/Program.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringSet.h>

namespace streamtidy::engine {

/// How a parameter brings its caller's stream.
enum class StreamSource : uint8_t {
  None,
  Stream, ///< A handle or a wrapper of one.
  Holder, ///< A context, unless its fields show that its stream blocks.
  Tensor, ///< The stream is the framework's current one.
};

class Interface {
public:
  explicit Interface(const Program &program);

  /// It has a `main`, so that its functions are written for the callers at hand.
  bool isApplication() const { return hasMain; }
  bool isExported(ir::FunctionId id) const;
  StreamSource sourceOf(const ir::Function &function, size_t parameter) const;
  /// The class whose stream a StreamSource::Holder brings, which may be behind a pointer in it.
  ir::TypeId holderIn(const ir::Function &function, size_t parameter) const;
  bool usesCurrentStream(ir::FunctionId id) const;
  bool hasStream(ir::FunctionId id) const;
  /// It takes a stream, and never mentions it.
  bool ignoresItsStream(const ir::Function &function) const;
  /// It is named as the blocking form of another function, as `copySync` beside `copy`.
  bool promisesToBlock(ir::FunctionId id) const;
  /// The call's first stream, or null.
  const ir::Argument *streamArgument(const ir::CallSite &site, ir::Opcode opcode) const;

  // Each of these takes a class, or a pointer or reference to one, and includes its bases.
  const ir::Type &record(ir::TypeId id) const;
  llvm::SmallVector<ir::FieldId, 2> streamFields(ir::TypeId id) const;
  /// Whether a constructor or a setter does.
  bool takesStream(ir::TypeId id) const;
  /// Whether a public method or field gives a stream; with `orEvent`, or any other handle.
  bool exposesStream(ir::TypeId id, bool orEvent = false) const;
  /// Whether a public method that may wait has no body here.
  bool hasUnseenMethods(ir::TypeId id) const;

  /// The field is private, and its class takes no stream.
  bool makesItsStream(ir::FieldId id) const { return privateStreams.contains(id); }
  bool isStreamOrWrapper(ir::TypeId id) const;

private:
  /// Whether the predicate holds for the record or one of its bases.
  bool anyBase(ir::TypeId id, llvm::function_ref<bool(const ir::Type &)> predicate) const;
  bool isHolder(ir::TypeId id) const;
  bool inheritsStream(ir::TypeId id) const;
  ir::TypeId throughSmartPointer(ir::TypeId id) const;
  ir::TypeId holderInFields(ir::TypeId id, bool isThis) const;

  const Program &program;
  bool hasMain = false;
  llvm::StringSet<> declared;
  llvm::StringSet<> defined;
  llvm::StringSet<> withAccessor; ///< The classes whose stream a plain function gives.
  llvm::DenseSet<ir::FieldId> privateStreams;
  llvm::DenseSet<ir::FileId> filesWithCurrentStream;
};

} // namespace streamtidy::engine
