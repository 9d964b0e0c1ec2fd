// Indices over the module, built once for all its runs.

#include "python/Definitions.h"

namespace streamtidy::engine::python {

using namespace ir::dynamic;

Definitions::Definitions(const Program &program) : program(program) {
  const ir::Module &module = program.module;
  std::set<llvm::StringRef> arrayClasses;
  for (const llvm::StringRef string : module.strings) {
    operations.push_back(
        static_cast<ir::dynamic::Operation>(llvm::find(OperationNames, string) - OperationNames));
    if (!string.starts_with("'"))
      if (const auto *model = findModel((string.split('.').first + ".<array>").str(), true))
        arrayClasses.insert(model->returns.front());
  }
  mixesLibraries = arrayClasses.size() > 1;
  usualArrayClass = findModel("?.<array>")->returns.front();
  arrayClass = arrayClasses.size() == 1 ? *arrayClasses.begin() : usualArrayClass;
  for (const auto [id, type] : llvm::enumerate(module.types))
    if (type.kind == ir::Type::Kind::Record && type.size > 0)
      classes[type.name] = id;
  for (const auto [id, function] : llvm::enumerate(module.functions))
    functions[function.symbol] = id;
}

/// Depth first, with a shared base at its last place. That is Python's order in all usual cases.
llvm::ArrayRef<ir::TypeId> Definitions::lineage(ir::TypeId type) const {
  const auto [entry, isNew] = lineages.try_emplace(type, std::vector{type});
  std::vector<ir::TypeId> &all = entry->second;
  if (isNew)
    for (const ir::FieldId id : program.type(type).fields)
      if (const ir::Field &field = program.module.fields[id]; field.isBase)
        for (const ir::TypeId base : lineage(field.type).vec()) {
          std::erase(all, base);
          all.push_back(base);
        }
  return all;
}

ir::FunctionId Definitions::findMethod(ir::TypeId type, llvm::StringRef name,
                                       ir::TypeId after) const {
  llvm::ArrayRef<ir::TypeId> candidates = lineage(type);
  if (const auto *last = llvm::find(candidates, after); last != candidates.end())
    candidates = {last + 1, candidates.end()};
  for (const ir::TypeId candidate : candidates)
    if (const auto found = functions.find((program.type(candidate).name + "." + name).str());
        found != functions.end())
      return found->second;
  return ir::None;
}

bool Definitions::isNamed(llvm::StringRef name, llvm::StringRef role) const {
  const auto [entry, isNew] = namesByRole[role].try_emplace(name);
  if (isNew)
    entry->second = program.isNamed(name, role);
  return entry->second;
}

ir::TypeId Definitions::classOf(ir::FunctionId method) const {
  return findClass(llvm::StringRef(program.function(method).symbol).rsplit('.').first);
}

bool Definitions::isChanged(ir::TypeId type, llvm::StringRef attribute) const {
  return llvm::any_of(lineage(type), [&](ir::TypeId each) {
    return llvm::any_of(program.type(each).fields, [&](ir::FieldId id) {
      return program.module.fields[id].isPublic && program.module.fields[id].name == attribute;
    });
  });
}

bool Definitions::isDecorated(ir::FunctionId function, llvm::StringRef decorator) const {
  return llvm::is_contained(
      program.type(program.function(function).parameters.front().type).aliases, decorator);
}

const models::FunctionModel *Definitions::findModel(llvm::StringRef name, bool isExact) const {
  const auto [entry, isNew] = models.try_emplace(name);
  if (isNew)
    entry->second = program.models.findForPython(name);
  const models::FunctionModel *model = entry->second;
  return isExact && model && !llvm::is_contained(model->names, name) ? nullptr : model;
}

const ir::Function &Definitions::declarationOf(const models::FunctionModel &model) const {
  const auto [entry, isNew] = declarations.try_emplace(&model);
  if (isNew)
    for (const models::PythonParameter &parameter : *model.signature)
      entry->second.parameters.push_back(
          {llvm::StringRef(parameter.name).ltrim('*').str(), ObjectType});
  return entry->second;
}

} // namespace streamtidy::engine::python
