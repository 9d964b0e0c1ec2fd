// Finds the writer for a function of the standard library.

#include "frontend/library/StandardLibrary.h"

#include "frontend/BodyPolicy.h"
#include "frontend/library/Synthesis.h"

using namespace clang;

namespace streamtidy::frontend {

using Writer = bool (*)(const Request &);

/// Empty bodies. Without one, locking a member mutex would seem able to change its whole object.
static bool writeInert(const Request &request) {
  const FunctionDecl &function = request.function;
  return isa<CXXConstructorDecl, CXXDestructorDecl>(function) ||
         (function.getIdentifier() && function.getName().contains("lock") &&
          function.getReturnType()->isVoidType());
}

static Writer writerForClass(StringRef name) {
  static const std::pair<Writer, std::vector<StringRef>> writers[] = {
      {writeSequence, {"vector", "deque", "list"}},
      {writeSequenceIterator,
       {"_Deque_iterator", "_List_iterator", "_List_const_iterator", "_Bit_iterator",
        "_Bit_const_iterator", "_Bit_iterator_base"}},
      {writeBitReference, {"_Bit_reference"}},
      {writeString, {"basic_string", "basic_string_view"}},
      {writeThread, {"thread", "jthread"}},
      {writeFuture, {"future", "shared_future", "__basic_future"}},
      {writeMap, {"map", "unordered_map", "set", "unordered_set"}},
      {writeMapIterator,
       {"_Rb_tree_iterator", "_Rb_tree_const_iterator", "_Node_iterator", "_Node_const_iterator",
        "_Node_iterator_base"}},
      {writeSharedPointer, {"shared_ptr", "__shared_ptr", "__shared_ptr_access"}},
      {writeWeakPointer, {"weak_ptr", "__weak_ptr", "enable_shared_from_this"}},
      {writeFunctionWrapper, {"function", "_Function_base"}},
      {writeOnceFlag, {"once_flag"}},
      {writeInert,
       {"allocator", "mutex", "recursive_mutex", "shared_mutex", "lock_guard", "scoped_lock",
        "shared_lock", "unique_lock"}},
  };
  for (const auto &[writer, classes] : writers)
    if (llvm::is_contained(classes, name))
      return writer;
  return nullptr;
}

/// The classes that a function may be about: its own, or for a free one those in its signature.
static SmallVector<QualType> subjectsOf(const FunctionDecl &function) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function))
    return {compat::typeOf(method->getParent())};
  const StringRef name = function.getIdentifier() ? function.getName() : "";
  if (name == "make_shared" || name == "async" || name.ends_with("_pointer_cast"))
    return {function.getReturnType()};
  SmallVector<QualType> subjects;
  if (function.isOverloadedOperator() || name == "swap" || name == "call_once")
    for (const ParmVarDecl *parameter : function.parameters().take_front(2))
      subjects.push_back(parameter->getType().getNonReferenceType());
  return subjects;
}

/// The search that `find`, `any_of` and their kind share, over contiguous elements.
static bool isContiguousSearch(const FunctionDecl &function) {
  if (!isInStandardLibrary(function) || function.getNumParams() < 3)
    return false;
  const QualType iterator = function.getParamDecl(0)->getType();
  return iterator->isPointerType() || standardName(iterator) == "__normal_iterator";
}

static auto writerForFunction(const FunctionDecl &function) -> decltype(&writeSearch) {
  const StringRef name = function.getIdentifier() ? function.getName() : "";
  if (name == "pthread_create" || name == "pthread_join")
    return writePosixThread;
  if (name == "strcmp")
    return writeStringOrder;
  return name == "__find_if" && isContiguousSearch(function) ? writeSearch : nullptr;
}

ModuleLowering::BodyWriter standardBody(const FunctionDecl &function) {
  if (function.isInvalidDecl())
    return nullptr;
  if (const auto write = writerForFunction(function))
    return [write, &function](FunctionLowering &lowering) {
      lowering.function.isImplicit = true;
      return write(lowering, function);
    };
  if (!isInStandardLibrary(function))
    return nullptr;
  for (const QualType type : subjectsOf(function)) {
    const Writer write = writerForClass(standardName(type));
    const CXXRecordDecl *subject = type->getAsCXXRecordDecl();
    if (!write || !laidOut(subject))
      continue;
    return [write, subject, &function](FunctionLowering &lowering) {
      lowering.function.isImplicit = true;
      return write({lowering, function, *subject->getDefinition()});
    };
  }
  return nullptr;
}

} // namespace streamtidy::frontend
