// Follows pointers through a kernel's variables, regardless of order.

#include "frontend/python/Kernels.h"

#include "ir/Dynamic.h"

namespace streamtidy::frontend::python {
namespace {

class Accesses {
public:
  explicit Accesses(const Scope &scope) {
    scope.body().walk([&](const Node &node) {
      if (node.is("assignment") && node["left"].is("identifier"))
        sources[node["left"].text].push_back(&node["right"]);
      return true;
    });
    scope.body().walk([&](const Node &node) {
      visit(node);
      return true;
    });
  }

  llvm::StringSet<> read;
  llvm::StringSet<> written;

private:
  void visit(const Node &node) {
    if (node.is("subscript"))
      mark(node["value"], read);
    if (node.kind.ends_with("assignment") && node["left"].is("subscript"))
      mark(node["left"], written);
    if (!node.is("call"))
      return;
    const llvm::StringRef callee = node["function"]["attribute"].text;
    if (callee == "store")
      mark(node["arguments"].first(), written);
    // Atomic updates do not race with each other.
    else if (callee == "load" || node["function"].text.contains("atomic"))
      mark(node["arguments"].first(), read);
  }

  /// The pointer is the leftmost operand of `base + offsets` or `make_block_ptr(base, ...)`.
  void mark(const Node &address, llvm::StringSet<> &names) {
    if (address.is("identifier")) {
      if (names.insert(address.text).second)
        for (const Node *source : sources.lookup(address.text))
          if (!source->is("subscript"))
            mark(*source, names);
    } else if (address.is("call")) {
      if (address["function"]["attribute"].text != "load")
        mark(address["arguments"].first(), names);
    } else if (address.is("keyword_argument")) {
      mark(address["value"], names);
    } else if (!address.children.empty()) {
      mark(address.first(), names);
    }
  }

  llvm::StringMap<std::vector<const Node *>> sources;
};

} // namespace

bool isKernel(const Scope &scope) {
  return scope.isFunction() && llvm::any_of(scope.decorators, [](const Node *decorator) {
           return decorator->text.ends_with("triton.jit") || decorator->text.ends_with("cuda.jit");
         });
}

void describeKernel(const Scope &scope, ir::Function &function) {
  using namespace ir::dynamic;
  const Accesses accesses(scope);
  function.side = ir::Function::Side::Kernel;
  function.kind = ir::Function::Kind::Plain;
  for (ir::Parameter &parameter : llvm::drop_begin(function.parameters))
    parameter.type = accesses.written.contains(parameter.name) ? WrittenType
                     : accesses.read.contains(parameter.name)  ? ReadType
                                                               : ObjectType;
}

} // namespace streamtidy::frontend::python
