// Which method a call reaches is not known here, so reaching goes by names.

#include "frontend/python/ModuleLowering.h"

#include "frontend/python/Entries.h"
#include "frontend/python/FunctionLowering.h"
#include "frontend/python/Kernels.h"
#include "ir/Simplify.h"

namespace streamtidy::frontend::python {

using namespace ir::dynamic;

Lowered lower(const std::string &path, std::string source, const Environment &environment) {
  return ModuleLowering(environment).run(path, std::move(source));
}

Lowered ModuleLowering::run(const std::string &path, std::string source) {
  module.types.push_back({.kind = ir::Type::Kind::Integer, .name = "object", .size = WordSize});
  for (const llvm::StringRef name : {"StopIteration", "<read>", "<written>"})
    namedType(name);
  SourceFile &file = imports.add(path, std::move(source));
  addFile(file);
  module.mainFile = file.id;
  chooseEntries(file);
  for (; !pending.empty(); pending.pop_front())
    pending.front()();
  if (!file.root.hasError)
    return {std::move(module)};
  for (const Scope &scope : file.scopes)
    if (scope.isFunction() && scope.node.hasError)
      noteGap(ir::Gap::Kind::BrokenFunction, file.locate(scope.node), scope.name);
  return {std::move(module), file.locate(firstError(file.root))};
}

void ModuleLowering::addFile(SourceFile &file) {
  if (file.id != ir::None)
    return;
  file.id = module.files.size();
  module.files.push_back({file.path});
}

void ModuleLowering::chooseEntries(SourceFile &file) {
  for (const Entry &entry : findEntries(file, environment)) {
    if (Scope *owner = entry.scope->enclosing(Scope::Kind::Class))
      classFor(*owner);
    ir::Function &function = module.functions[functionFor(*entry.scope)];
    function.isExternal = true;
    function.isPrivate = entry.hasCaller;
    std::vector<std::string> &marks = module.types[function.parameters.front().type].aliases;
    if (entry.interests & Order)
      marks.emplace_back(OrderMark);
    if (entry.interests & Version)
      marks.emplace_back(VersionMark);
    if (entry.isOnlyCaller)
      marks.emplace_back(CallerMark);
  }
}

ir::Operand ModuleLowering::string(const llvm::Twine &text) {
  const auto [entry, isNew] = strings.try_emplace(text.str(), module.strings.size());
  if (isNew)
    module.strings.emplace_back(entry->first());
  return {ir::Operand::Kind::String, entry->second};
}

ir::TypeId ModuleLowering::namedType(llvm::StringRef name) {
  const auto [entry, isNew] = types.try_emplace(name, module.types.size());
  if (isNew)
    module.types.push_back({.kind = ir::Type::Kind::Record, .name = name.str()});
  return entry->second;
}

void ModuleLowering::noteGap(ir::Gap::Kind kind, ir::Location location, llvm::StringRef detail) {
  module.gaps.push_back({kind, location, detail.str()});
}

std::optional<Symbol> ModuleLowering::resolve(Scope &scope, const Node &node) {
  if (node.is("attribute")) {
    const std::optional<Symbol> owner = resolve(scope, node["object"]);
    if (!owner || owner->definition || owner->variableOf)
      return std::nullopt;
    return imports.member(*owner, node["attribute"].text);
  }
  if (!node.is("identifier"))
    return std::nullopt;
  for (Scope *outer = &scope; outer && outer->parent;
       outer = outer->enclosing(Scope::Kind::Function)) {
    const auto entry = outer->bindings.find(node.text);
    if (entry == outer->bindings.end() || entry->second.isNonlocal)
      continue;
    const Binding &binding = entry->second;
    if (!binding.imported.empty())
      return imports.imported(scope.file, binding.imported);
    if (binding.isGlobal)
      break;
    if (binding.definition && binding.stores == 1 &&
        (!binding.definition->isFunction() || isKernel(*binding.definition)))
      return Symbol{.definition = binding.definition};
    return std::nullopt;
  }
  return imports.global(scope.file, node.text);
}

/// `Optional[T]` and `T | None` are taken as T. A class of the project may have subclasses, and so
/// says nothing.
ir::TypeId ModuleLowering::annotatedType(Scope &scope, const Node &annotation) {
  if (annotation.is("type") || annotation.is("type_parameter") ||
      ((annotation.is("binary_operator") || annotation.is("union_type")) &&
       annotation.children.back().text == "None"))
    return annotatedType(scope, annotation.first());
  if ((annotation.is("generic_type") || annotation.is("subscript")) &&
      annotation.first().text.ends_with("Optional"))
    return annotatedType(scope, annotation.children.back());
  const Node *root = &annotation;
  while (root->is("attribute"))
    root = &(*root)["object"];
  const auto binding = scope.file.top().bindings.find(root->text);
  if (binding != scope.file.top().bindings.end() &&
      !(environment.interestOf(llvm::StringRef(binding->second.imported).split('.').first) &
        Library))
    return ObjectType;
  const std::optional<Symbol> symbol = resolve(scope.file.top(), annotation);
  return symbol ? namedType(symbol->name) : ir::TypeId{ObjectType};
}

ir::Function ModuleLowering::declare(Scope &scope) {
  addFile(scope.file);
  const bool isNested = scope.enclosing(Scope::Kind::Function) && scope.parent->isFunction();
  ir::Function function{
      .name = scope.parent ? scope.name : "<module>",
      .symbol = scope.file.moduleName + "." + (scope.parent ? scope.name : "<module>"),
      .location = scope.file.locate(scope.node.find("name") ? scope.node["name"] : scope.node),
      .returnType = ObjectType};
  if (isNested || scope.node.is("lambda"))
    function.kind = ir::Function::Kind::Lambda;
  ir::Type frame{.kind = ir::Type::Kind::Record, .name = "<frame>"};
  for (const Node *decorator : scope.decorators)
    frame.aliases.emplace_back(decorator->is("attribute") ? (*decorator)["attribute"].text
                                                          : decorator->text);
  if (scope.isGenerator)
    frame.aliases.emplace_back(GeneratorMark);
  function.parameters.push_back({"<frame>", static_cast<ir::TypeId>(module.types.size())});
  module.types.push_back(std::move(frame));
  for (const Node &parameter : scope.node["parameters"].children)
    if (const llvm::StringRef name = parameterName(parameter); !name.empty())
      function.parameters.push_back(
          {name.str(), annotatedType(scope, parameter["type"]), scope.file.locate(parameter)});
  function.registerCount = function.parameters.size();
  return function;
}

ir::FunctionId ModuleLowering::functionFor(Scope &scope) {
  if (const auto known = functions.find(&scope); known != functions.end())
    return known->second;
  const ir::FunctionId id = functions[&scope] = module.functions.size();
  module.functions.push_back(declare(scope));
  if (isKernel(scope))
    describeKernel(scope, module.functions[id]);
  else if (!scope.node.hasError || !scope.parent)
    pending.emplace_back([this, &scope, id] { lowerFunction(scope, id); });
  return id;
}

void ModuleLowering::lowerFunction(Scope &scope, ir::FunctionId id) {
  ir::Function function = module.functions[id];
  FunctionLowering(*this, scope, function).lowerBody();
  ir::simplify(function, module.types);
  module.functions[id] = std::move(function);
}

void ModuleLowering::lowerInitializer(Scope &scope, const Node &assignment) {
  if (assignment.hasError || !initialized.insert(&assignment).second)
    return;
  pending.emplace_back([this, &scope, &assignment] {
    ir::Function function{.name = scope.parent ? scope.name : "<module>",
                          .symbol = scope.file.moduleName + ":" + std::to_string(assignment.offset),
                          .kind = ir::Function::Kind::Initializer,
                          .location = scope.file.locate(assignment),
                          .isPrivate = scope.parent != nullptr,
                          .parameters = {{"<frame>", ObjectType}},
                          .returnType = ObjectType,
                          .registerCount = 1};
    FunctionLowering(*this, scope, function).lowerInitializer(assignment);
    ir::simplify(function, module.types);
    module.functions.push_back(std::move(function));
  });
}

void ModuleLowering::useVariable(SourceFile &file, llvm::StringRef name) {
  addFile(file);
  const Binding &binding = file.top().bindings[name];
  // `cache = None` starts a variable that some function fills on its first call.
  if (binding.assignment && binding.stores == 1)
    lowerInitializer(file.top(), *binding.assignment);
}

std::string ModuleLowering::classFor(Scope &scope) {
  std::string name = scope.file.moduleName + "." + scope.name;
  if (llvm::is_contained(classes, &scope))
    return name;
  classes.push_back(&scope);
  addFile(scope.file);
  const ir::TypeId type = namedType(name);
  module.types[type].size = WordSize;
  const auto addField = [&](ir::Field field) {
    field.recordName = name;
    module.types[type].fields.push_back(module.fields.size());
    module.fields.push_back(std::move(field));
  };
  for (const Node &written : scope.node["superclasses"].children) {
    if (written.is("keyword_argument"))
      continue;
    const auto base = resolve(*scope.parent, written.is("subscript") ? written["value"] : written);
    Scope *visible =
        base && base->definition && !base->definition->isFunction() ? base->definition : nullptr;
    // `class A(A)` extends what the name meant before.
    const bool isCycle = visible && llvm::is_contained(unfinishedClasses, visible);
    unfinishedClasses.push_back(&scope);
    addField({.type = namedType(visible && !isCycle && visible != &scope ? classFor(*visible)
                                : base && !base->definition              ? base->name
                                                                         : "<unknown>"),
              .isBase = true});
    unfinishedClasses.pop_back();
  }
  // A dataclass takes these as arguments, in this order.
  for (const Node &statement : scope.body().children)
    if (const Node &inner = statement.first(); inner.is("assignment") && inner.find("type"))
      addField({.name = inner["left"].text.str(), .type = ObjectType});
  for (const llvm::StringRef changed : scope.file.changedAttributes.keys())
    if (scope.captured.contains(changed))
      addField({.name = changed.str(), .type = ObjectType, .isPublic = true});
  std::vector<llvm::StringRef> members(scope.bindings.keys().begin(), scope.bindings.keys().end());
  llvm::sort(members);
  for (const llvm::StringRef member : members)
    // A base class out of view calls `forward` and its like.
    if (attributes.contains(member) || member.starts_with("__") ||
        environment.interestOf(member) & Hook)
      useMethod(scope, member);
  return name;
}

void ModuleLowering::useMethod(Scope &owner, llvm::StringRef name) {
  const auto entry = owner.bindings.find(name);
  if (entry == owner.bindings.end())
    return;
  const Binding &binding = entry->second;
  if (binding.definition && binding.definition->isFunction())
    functionFor(*binding.definition);
  else if (binding.definition)
    classFor(*binding.definition);
  else if (binding.assignment && binding.stores == 1 &&
           !owner.file.changedAttributes.contains(name))
    lowerInitializer(owner, *binding.assignment);
}

void ModuleLowering::useAttribute(llvm::StringRef name) {
  if (attributes.insert(name).second)
    for (Scope *owner : std::vector(classes))
      useMethod(*owner, name);
}

} // namespace streamtidy::frontend::python
