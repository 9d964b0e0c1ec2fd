// Binds a call to its function and its model.

#include "checks/zero/Callee.h"

namespace streamtidy::zero {

bool isLibrary(const ir::Function &function) {
  static constexpr llvm::StringLiteral Scopes[] = {
      "std::", "cuda::std::", "pybind11::", "nanobind::", "c10::optional::"};
  return function.isSystem || llvm::any_of(Scopes, [&](llvm::StringRef scope) {
           return llvm::StringRef(function.name).starts_with(scope);
         });
}

bool isReadable(const engine::Program &program, ir::FunctionId id) {
  const ir::Function &function = program.function(id);
  return function.hasBody() && function.side <= ir::Function::Side::HostDevice &&
         !program.info(id).model && !isLibrary(function);
}

Callee::Callee(const engine::Program &program, const ir::Function &caller,
               const ir::Instruction &call)
    : site(caller.callSites[call.index]), name(site.pointerName) {
  if (call.operands[0].kind != ir::Operand::Kind::Function) {
    model = program.modelOfPointer(name);
    return;
  }
  id = call.operands[0].value;
  function = &program.function(id);
  model = program.info(id).model;
  name = models::withoutVariantSuffixes(function->name);
  isEntered = isReadable(program, id) && !(site.isVirtual && program.info(id).isOverridden);
}

const models::Effect *Callee::effect(models::Effect::Kind kind) const {
  if (model)
    for (const models::Effect &candidate : model->effects)
      if (candidate.kind == kind)
        return &candidate;
  return nullptr;
}

std::optional<size_t> Callee::argumentIndex(const models::Expression &expression) const {
  using enum models::Expression::Kind;
  size_t index = site.arguments.size();
  if (expression.kind == This && hasThis())
    index = 0;
  else if (expression.kind == Argument)
    index = expression.number + hasThis();
  else if (expression.kind == Parameter && function)
    index = std::ranges::find(function->parameters, expression.name, &ir::Parameter::name) -
            function->parameters.begin();
  return index < site.arguments.size() ? std::optional(index) : std::nullopt;
}

ir::TypeId Callee::argumentType(size_t index) const {
  return function && index < function->parameters.size() ? function->parameters[index].type
                                                         : site.arguments[index].type;
}

bool Callee::isLibraryCall(llvm::ArrayRef<llvm::StringRef> names) const {
  return function && isLibrary(*function) && llvm::is_contained(names, engine::unqualified(name));
}

} // namespace streamtidy::zero
