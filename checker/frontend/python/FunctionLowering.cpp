// Variables live in the frame, not in registers: closures share them, a generator keeps them
// between calls, and the engine must see them to know which tensors are alive.

#include "frontend/python/FunctionLowering.h"

namespace streamtidy::frontend::python {

using namespace ir::dynamic;

namespace {

constexpr size_t LongestText = 60;

std::string quotable(const Node *node) {
  return node && node->text.size() <= LongestText && !node->text.contains('\n') ? node->text.str()
                                                                                : "";
}

} // namespace

void FunctionLowering::lowerBody() {
  builder.location = function.location;
  const ir::BlockId dispatch = builder.newBlock();
  const ir::BlockId start = builder.newBlock();
  if (scope.isGenerator)
    builder.branch(load(slot(ResumeOffset)), dispatch, start);
  else
    builder.jump(start);
  builder.moveTo(start);
  bindParameters();
  if (scope.isGenerator)
    suspend(none());
  if (scope.node.is("lambda")) {
    leave(lower(scope.body()));
  } else {
    lowerBlock(scope.body());
    leave(none());
  }
  builder.moveTo(dispatch);
  const Operand point = load(slot(ResumeOffset));
  for (const auto [index, resumption] : llvm::enumerate(resumptions)) {
    const ir::BlockId next = builder.newBlock();
    builder.branch(
        builder.binary(ir::Opcode::Equal, point, Operand::constant(index + 1), ObjectType),
        resumption, next);
    builder.moveTo(next);
  }
  leave(none());
  builder.finish();
}

void FunctionLowering::lowerInitializer(const Node &assignment) {
  builder.location = function.location;
  lowerAssignment(assignment);
  leave(none());
  builder.finish();
}

/// A default is evaluated at the call, which is the same for the constants that most are.
void FunctionLowering::bindParameters() {
  ir::Register next = 1;
  for (const Node &parameter : scope.node["parameters"].children) {
    const llvm::StringRef name = parameterName(parameter);
    if (name.empty())
      continue;
    const Operand given = Operand::reg(next++);
    const std::optional<Operand> address = addressOf(name.ltrim('*'));
    if (!address)
      continue;
    store(*address, given);
    const Node *fallback = parameter.find("value");
    if (!fallback)
      continue;
    const Operand isOmitted =
        emit(Operation::Compare, parameter,
             {text("is"), given, unit.string(OmittedName), Operand::constant(1)});
    // In `lambda i=i: ...`, the default is the outer variable.
    builder.ifThen(isOmitted,
                   [&] { store(*address, fallback->text == name ? unknown() : lower(*fallback)); });
  }
}

void FunctionLowering::leave(Operand result) {
  if (scope.isGenerator)
    store(slot(ResumeOffset), Operand::constant(Finished));
  builder.emit(ir::Opcode::Return, {result});
}

ir::BlockId FunctionLowering::landing() const {
  for (const Region &region : llvm::reverse(regions))
    if (region.landing != ir::None)
      return region.landing;
  return ir::None;
}

ir::Operand FunctionLowering::emit(Operation operation, const Node &at,
                                   llvm::ArrayRef<Argument> arguments, llvm::StringRef name) {
  std::vector<Operand> operands{unit.string(OperationNames[static_cast<size_t>(operation)])};
  ir::CallSite site{.pointerName = name.empty() ? quotable(&at) : name.str()};
  if (operation == Operation::Call || operation == Operation::CallMethod ||
      operation == Operation::Advance || operation == Operation::Enter)
    site.unwind = landing();
  for (const Argument &argument : arguments) {
    operands.push_back(argument.value);
    site.arguments.push_back({quotable(argument.node), ObjectType});
  }
  builder.location = scope.file.locate(at);
  return builder.call(ir::Opcode::Call, std::move(operands), std::move(site), ObjectType);
}

ir::Operand FunctionLowering::unknownConstruct(const Node &node) {
  unit.noteGap(ir::Gap::Kind::UnknownConstruct, scope.file.locate(node), node.kind);
  return unknown();
}

ir::Operand FunctionLowering::offsetFrom(Operand base, int64_t offset) {
  return builder.binary(ir::Opcode::Add, base, Operand::constant(offset), ObjectType);
}

int64_t FunctionLowering::newSlot(int64_t bytes) {
  return std::exchange(frameSize, frameSize + bytes);
}

/// Absent for a variable of a module or a class.
std::optional<ir::Operand> FunctionLowering::addressOf(llvm::StringRef name) {
  if (const auto inner = comprehensionVariables.find(name); inner != comprehensionVariables.end())
    return slot(inner->second);
  unsigned distance = 0;
  for (Scope *owner = &scope; owner; owner = owner->enclosing(Scope::Kind::Function), ++distance) {
    const auto entry = owner->bindings.find(name);
    if (!owner->isFunction() || entry == owner->bindings.end() || entry->second.isNonlocal)
      continue;
    Binding &binding = entry->second;
    if (binding.isGlobal)
      break;
    if (!binding.offset)
      binding.offset = owner->captured.contains(name) ? owner->lowestOffset -= WordSize : newSlot();
    Operand frame = Operand::reg(0);
    while (distance-- > 0)
      frame = load(offsetFrom(frame, ParentOffset));
    return offsetFrom(frame, *binding.offset);
  }
  return std::nullopt;
}

std::optional<Symbol> FunctionLowering::resolve(const Node &node) {
  const Node *root = &node;
  while (root->is("attribute"))
    root = &(*root)["object"];
  return comprehensionVariables.contains(root->text) ? std::nullopt : unit.resolve(scope, node);
}

ir::Operand FunctionLowering::valueOf(const Symbol &symbol, const Node &at) {
  if (symbol.definition && symbol.definition->isFunction())
    return {Operand::Kind::Function, unit.functionFor(*symbol.definition)};
  if (symbol.definition)
    return unit.string(unit.classFor(*symbol.definition));
  // A library's attribute may have a model, as `torch.__version__` does.
  if (const auto [owner, name] = llvm::StringRef(symbol.name).rsplit('.');
      !symbol.variableOf && !name.empty())
    return emit(Operation::Get, at, {unit.string(owner), text(name)});
  if (!symbol.variableOf)
    return unit.string(symbol.name);
  unit.useVariable(*symbol.variableOf, symbol.name);
  return emit(Operation::Get, at,
              {unit.string(symbol.variableOf->moduleName + ".<module>"), text(symbol.name)});
}

ir::Operand FunctionLowering::loadName(const Node &name) {
  if (const std::optional<Symbol> symbol = resolve(name))
    return valueOf(*symbol, name);
  if (const std::optional<Operand> address = addressOf(name.text))
    return load(*address);
  if (scope.kind != Scope::Kind::Class)
    return unknown();
  unit.useAttribute(name.text);
  return emit(Operation::Get, name, {unit.string(unit.classFor(scope)), text(name.text)});
}

void FunctionLowering::storeName(const Node &name, Operand value) {
  if (const std::optional<Operand> address = addressOf(name.text))
    return store(*address, value);
  const std::string owner =
      scope.kind == Scope::Kind::Class ? unit.classFor(scope) : scope.file.moduleName + ".<module>";
  emit(Operation::Set, name, {unit.string(owner), text(name.text), value});
}

} // namespace streamtidy::frontend::python
