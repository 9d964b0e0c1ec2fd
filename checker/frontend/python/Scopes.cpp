// One pass over a file, by Python's rules of binding.

#include "frontend/python/Scopes.h"

#include "frontend/python/Cython.h"

namespace streamtidy::frontend::python {
namespace {

class Binder {
public:
  Binder(SourceFile &file, Scope &scope) : file(file), scope(scope) {}

  void run() {
    for (const Node &parameter : scope.node["parameters"].children)
      if (const llvm::StringRef name = parameterName(parameter).ltrim('*'); !name.empty())
        ++scope.bindings[name].stores;
    scope.body().walk([&](const Node &node) { return visit(node); });
    for (const Node &statement : scope.body().children)
      if (const Node &inner = statement.first(); inner.is("assignment") && inner.find("right"))
        noteAssignment(inner["left"], inner);
    for (const auto &binding : scope.bindings)
      if (binding.second.isGlobal && &scope != &file.top())
        file.top().bindings[binding.first()].stores += binding.second.stores;
  }

private:
  bool visit(const Node &node) {
    if (node.is("identifier")) {
      scope.mentions.insert(node.text);
      if (node.field == "attribute")
        file.foreignNames.insert(node.text);
    } else if (node.is("decorated_definition")) {
      std::vector<const Node *> decorators;
      for (const Node &child : node.children)
        if (child.is("decorator"))
          decorators.push_back(child.first().is("call") ? &child.first()["function"]
                                                        : &child.first());
      define(node["definition"], decorators);
      return false;
    } else if (node.is("function_definition") || node.is("class_definition") || node.is("lambda")) {
      define(node, {});
      return false;
    } else if ((node.is("assignment") && node.find("right")) || node.is("augmented_assignment") ||
               node.is("for_statement")) {
      bind(node["left"]);
    } else if (node.is("named_expression")) {
      bind(node["name"]);
    } else if (node.is("as_pattern_target") || node.is("delete_statement") ||
               node.is("case_pattern")) {
      for (const Node &target : node.children)
        bind(target);
    } else if (node.is("global_statement") || node.is("nonlocal_statement")) {
      for (const Node &name : node.children)
        (node.is("global_statement") ? scope.bindings[name.text].isGlobal
                                     : scope.bindings[name.text].isNonlocal) = true;
    } else if (node.is("import_statement") || node.is("import_from_statement")) {
      bindImports(node);
      return false;
    }
    scope.isGenerator |= node.is("yield");
    return !node.is("type");
  }

  void bind(const Node &target) {
    if (target.is("identifier")) {
      ++scope.bindings[target.text].stores;
    } else if (target.is("attribute")) {

      if (scope.shortName() != "__init__")
        file.changedAttributes.insert(target["attribute"].text);
    } else if (!target.is("subscript")) {
      for (const Node &part : target.children)
        bind(part);
    }
  }

  void noteAssignment(const Node &target, const Node &assignment) {
    if (target.is("identifier"))
      scope.bindings[target.text].assignment = &assignment;
    else if (!target.is("attribute") && !target.is("subscript"))
      for (const Node &part : target.children)
        noteAssignment(part, assignment);
  }

  void bindImports(const Node &statement) {
    std::string prefix = statement["module_name"].text.str();
    if (llvm::any_of(statement.children,
                     [](const Node &child) { return child.is("wildcard_import"); }))
      file.starImports.push_back(prefix);
    if (!prefix.empty() && !prefix.ends_with('.'))
      prefix += '.';
    for (const Node &item : statement.all("name")) {
      const bool hasAlias = item.is("aliased_import");
      // `import a.b` binds `a`.
      const llvm::StringRef name = hasAlias ? item["name"].text : item.text.split('.').first;
      file.foreignNames.insert(name);
      // In `try: import a; except ImportError: import b as a`, the first is the one that is meant.
      if (std::string &imported = scope.bindings[hasAlias ? item["alias"].text : name].imported;
          imported.empty())
        imported = prefix + name.str();
    }
  }

  void define(const Node &node, std::vector<const Node *> decorators) {
    const llvm::StringRef name = node.is("lambda") ? "<lambda>" : node["name"].text;
    Scope &inner = file.scopes.emplace_back(
        Scope{.kind = node.is("class_definition") ? Scope::Kind::Class : Scope::Kind::Function,
              .node = node,
              .file = file,
              .parent = &scope,
              .name = (scope.name.empty() ? "" : scope.name + ".") + name.str(),
              .decorators = std::move(decorators)});
    file.scopeOf[&node] = &inner;
    scope.children.push_back(&inner);
    Binder(file, inner).run();
    if (scope.kind != Scope::Kind::Module)
      for (const llvm::StringSet<> *names : {&inner.mentions, &inner.captured})
        for (const llvm::StringRef mentioned : names->keys())
          scope.captured.insert(mentioned);
    const bool isAccessory = llvm::any_of(inner.decorators, [](const Node *decorator) {
      return decorator->text.ends_with("overload") || decorator->text.ends_with(".setter") ||
             decorator->text.ends_with(".deleter");
    });
    if (node.is("lambda") || isAccessory)
      return;
    Binding &binding = scope.bindings[name];
    ++binding.stores;
    binding.definition = &inner;
  }

  SourceFile &file;
  Scope &scope;
};

} // namespace

Scope *Scope::enclosing(Kind wanted) const {
  return !parent || parent->kind == wanted ? parent : parent->enclosing(wanted);
}

SourceFile::SourceFile(std::string path, std::string source, llvm::ArrayRef<Span> spans)
    : path(std::move(path)), source(std::move(source)) {
  if (this->path.ends_with(".pyx"))
    eraseCythonSyntax(this->source);
  root = parseSyntax(this->source, spans);
  Binder(*this, scopes.emplace_back(Scope{Scope::Kind::Module, root, *this})).run();
}

} // namespace streamtidy::frontend::python
