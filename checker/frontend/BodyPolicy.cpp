// Decides which function bodies are lowered: the user's, and simple parts of the standard library.
//
// Other system functions are described by models. Reading them would be slow, and would tie the
// results to one version of a library.

#include "frontend/BodyPolicy.h"

#include "frontend/Frontend.h"
#include "frontend/SourceMap.h"

#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace streamtidy::frontend {

static StringRef headerPath(const Decl &declaration) {
  const SourceManager &sources = declaration.getASTContext().getSourceManager();
  return sources.getFilename(sources.getExpansionLoc(declaration.getLocation()));
}

static StringRef headerName(const Decl &declaration) {
  return llvm::sys::path::filename(headerPath(declaration));
}

/// The same simple parts of `cuda::std`, the standard library that CUDA ships.
static bool isSimpleCudaHeader(StringRef path) {
  const StringRef name = path.rsplit("/cuda/std/").second;
  static const llvm::StringSet<> headers = {"__algorithm/comp.h",
                                            "__algorithm/max.h",
                                            "__algorithm/min.h",
                                            "__iterator/data.h",
                                            "__iterator/size.h",
                                            "__iterator/wrap_iter.h",
                                            "__memory/addressof.h",
                                            "__memory/pointer_traits.h",
                                            "__ranges/data.h",
                                            "__ranges/size.h",
                                            "array",
                                            "span"};
  return name.starts_with("__utility/") || headers.contains(name);
}

static bool isSimpleHeader(StringRef name) {
  static const llvm::StringSet<> headers = {"algorithm",
                                            "aligned_buffer.h",
                                            "array",
                                            "atomic",
                                            "atomic_base.h",
                                            "compare",
                                            "cpp_type_traits.h",
                                            "functional",
                                            "initializer_list",
                                            "invoke.h",
                                            "move.h",
                                            "optional",
                                            "predefined_ops.h",
                                            "ptr_traits.h",
                                            "range_access.h",
                                            "refwrap.h",
                                            "span",
                                            "stl_algobase.h",
                                            "stl_construct.h",
                                            "stl_function.h",
                                            "stl_iterator.h",
                                            "stl_iterator_base_funcs.h",
                                            "stl_iterator_base_types.h",
                                            "stl_numeric.h",
                                            "stl_pair.h",
                                            "stl_queue.h",
                                            "stl_stack.h",
                                            "tuple",
                                            "type_traits",
                                            "unique_ptr.h",
                                            "utility",
                                            "utility.h",
                                            "variant",
                                            "enable_special_members.h"};
  return headers.contains(name);
}

static bool isSimpleAlgorithm(const FunctionDecl &function) {
  static const llvm::StringSet<> names = {
      "all_of",    "any_of",      "clamp",         "copy_n",      "__copy_n",      "count",
      "count_if",  "find",        "find_if",       "find_if_not", "__find_if_not", "remove",
      "remove_if", "__remove_if", "for_each",      "for_each_n",  "generate",      "generate_n",
      "max",       "max_element", "__max_element", "min",         "min_element",   "__min_element",
      "none_of",   "transform"};
  return function.getIdentifier() && names.contains(function.getName());
}

/// The frontend writes its own bodies for what these headers define. They are parsed all the same,
/// because that instantiates the constructors and destructors of the elements.
static bool instantiatesElements(StringRef name) {
  static const llvm::StringSet<> headers = {
      "alloc_traits.h",      "stl_set.h",    "unordered_set.h",    "allocator.h",
      "deque.tcc",           "hashtable.h",  "hashtable_policy.h", "list.tcc",
      "new_allocator.h",     "shared_ptr.h", "shared_ptr_base.h",  "std_function.h",
      "stl_deque.h",         "stl_list.h",   "stl_map.h",          "stl_tree.h",
      "stl_uninitialized.h", "stl_vector.h", "unordered_map.h",    "vector.tcc"};
  return headers.contains(name);
}

/// The body of a `TYPED_TEST` is a template that only these functions of GoogleTest instantiate.
static bool instantiatesTests(const FunctionDecl &function) {
  return function.getIdentifier() &&
         (function.getName() == "Register" || function.getName() == "CreateTest") &&
         headerName(function) == "gtest-internal.h";
}

bool isInStandardLibrary(const Decl &declaration) {
  const NamespaceDecl *outermost = nullptr;
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope))
      outermost = space;
  return outermost && (outermost->getName() == "std" || outermost->getName() == "__gnu_cxx");
}

/// An implicit member of a template's instance stands at any declaration of the template, so the
/// template's definition decides.
static const Decl &sourceOf(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  const CXXRecordDecl *pattern = method && method->isImplicit()
                                     ? method->getParent()->getTemplateInstantiationPattern()
                                     : nullptr;
  return pattern ? static_cast<const Decl &>(*pattern) : function;
}

bool lowersBody(const FunctionDecl &function) {
  if (!isInSystemHeader(sourceOf(function)))
    return true;
  const StringRef header = headerName(sourceOf(function));
  if (!isInStandardLibrary(function))
    return function.isDefaulted() || header == "vector_types.h" ||
           isSimpleCudaHeader(headerPath(function));
  return isSimpleHeader(header) || (header == "stl_algo.h" && isSimpleAlgorithm(function));
}

bool readsBody(const Decl &declaration) {
  const FunctionDecl *function = declaration.getAsFunction();
  return !function || lowersBody(*function) || instantiatesTests(*function) ||
         (isInStandardLibrary(*function) && instantiatesElements(headerName(*function)));
}

} // namespace streamtidy::frontend
