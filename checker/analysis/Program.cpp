// Binds models to functions and propagates their summary up the call graph.

#include "analysis/Program.h"

#include "analysis/Interface.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace streamtidy::engine {
namespace {

using EffectKind = models::Effect::Kind;
using models::TypeRole;
using OperandKind = ir::Operand::Kind;
using TypeKind = ir::Type::Kind;

uint8_t summaryOf(const models::Effect &effect) {
  const uint8_t usual = models::schemaOf(effect.kind).summary;
  switch (effect.kind) {
  case EffectKind::Set: {
    const auto isStream = [](const models::Expression *place) {
      return place->kind == models::Expression::Kind::State && place->name == "stream";
    };
    const models::Expression *value = effect.find(models::Key::Value);
    return (isStream(effect.find(models::Key::Target)) ? IsTracked : 0) |
           (isStream(value) && value->operands.empty() ? AsksForStream : 0);
  }
  case EffectKind::Allocate:
    return effect.word(models::Key::Memory) == "pageable" ? 0 : usual;
  case EffectKind::FreeHost:
  case EffectKind::Copy:
    return effect.find(models::Key::Blocking) ? IsTracked | Waits : usual;
  default:
    return usual;
  }
}

uint8_t summaryOf(const models::FunctionModel &model) {
  uint8_t summary = 0;
  for (const models::Effect &effect : model.effects)
    summary |= summaryOf(effect);
  return summary;
}

uint8_t bit(TypeRole role) { return 1U << static_cast<unsigned>(role); }

} // namespace

llvm::StringRef unqualified(llvm::StringRef name) {
  const size_t separator = name.rfind("::");
  return separator == llvm::StringRef::npos ? name : name.drop_front(separator + 2);
}

bool Program::isNamedLikeWait(llvm::StringRef name, ir::TypeId result) const {
  const llvm::StringRef shortName = unqualified(name);
  if (!isNamed(shortName, "wait"))
    return isNamed(shortName, "settle") && !isNamed(name, "host-only") &&
           type(result).name != "std::basic_string";
  // A C library's prefix, as in `MPI_Wait`.
  const llvm::StringRef prefix = shortName.split('_').first;
  return !llvm::all_of(prefix, llvm::isUpper) || !isNamed(prefix, "host-only");
}

bool Program::isLogger(const ir::Function &function) const {
  return function.isVariadic && isNamed(unqualified(function.name), "logger");
}

Program::Program(const ir::Module &module, const models::ModelSet &models)
    : module(module), models(models), callGraph(module), callTargets(module),
      hasBrokenFunctions(llvm::any_of(
          module.gaps,
          [](const ir::Gap &gap) { return gap.kind == ir::Gap::Kind::BrokenFunction; })),
      infos(module.functions.size()), typeRoles(module.types.size()),
      blockOrders(module.functions.size()) {
  bindModels();
  propagateSummaries();
  inferPools();
  findSettings();
  findConstantGlobals();
  outside = std::make_unique<Interface>(*this);
}

Program::~Program() = default;

bool Program::isLinked(const ir::Function &function) const {
  return function.isExternal && function.location.isValid() &&
         module.files[function.location.file].isLinkedSource;
}

void Program::bindModels() {
  std::map<std::string, std::pair<const models::FunctionModel *, std::string>> unfitted;
  std::vector<const models::FunctionModel *> fitted;
  for (auto [function, info] : llvm::zip(module.functions, infos)) {
    for (ir::FunctionId overridden : function.overrides)
      infos[overridden].isOverridden = true;
    const models::ModelSet::Match match = models.find(module, function);
    if (match.misfit)
      unfitted.try_emplace(match.misfit->position, match.misfit, match.cause);
    if (!match.model) {
      // A logger is called on every error path, and would spend the budget on formatting.
      info.isOpaque = isLinked(function) && isLogger(function) &&
                      !isNamed(unqualified(function.name), "stopping-logger");
      if (info.isOpaque || (!function.hasBody() && function.side != ir::Function::Side::Kernel))
        info.summary = (function.isSystem ? 0 : CallsUnseen) |
                       (isNamedLikeWait(function.name, function.returnType) ? Waits : 0);
      continue;
    }
    fitted.push_back(match.model);
    info.summary = summaryOf(*match.model);
    for (const models::Effect &effect : match.model->effects) {
      usedEffects.insert(effect.kind);
      if (effect.kind == EffectKind::DuringCapture)
        info.duringCapture = &effect;
    }
    if (!info.duringCapture)
      info.model = match.model;
  }
  // A model that fits one overload need not fit the others.
  for (const auto &[position, misfit] : unfitted)
    if (!llvm::is_contained(fitted, misfit.first))
      misfits.push_back(position + ": " + misfit.second);
}

uint8_t Program::summary(const ir::Function &function, const ir::Instruction &instruction) const {
  if (instruction.opcode == ir::Opcode::Launch)
    return IsTracked;
  // A library keeps its current stream as `thread_local cudaStream_t current;`.
  if (instruction.opcode == ir::Opcode::Load && isStream(instruction.type) &&
      instruction.operands[0].kind == OperandKind::Global) {
    const ir::Global &global = module.globals[instruction.operands[0].value];
    return global.isThreadLocal && global.isExternal && !global.isFunctionLocal ? AsksForStream : 0;
  }
  if (instruction.opcode != ir::Opcode::Call || isDeletedWait(instruction))
    return 0;
  const ir::CallSite &site = function.callSites[instruction.index];
  const ir::Operand &callee = instruction.operands[0];
  if (callee.kind == OperandKind::Function)
    return infos[callee.value].summary | (site.isVirtual ? CallsPointer : 0);
  if (const models::FunctionModel *model = modelOfPointer(site.pointerName))
    return summaryOf(*model);
  return CallsPointer | (isNamedLikeWait(site.pointerName) ? Waits : 0);
}

void Program::propagateSummaries() {
  for (auto [id, function] : llvm::enumerate(module.functions)) {
    if (infos[id].model || infos[id].isOpaque)
      continue;
    for (const ir::Block &block : function.blocks) {
      for (const ir::Instruction &instruction : block.instructions) {
        infos[id].summary |= summary(function, instruction);
        for (auto [index, operand] : llvm::enumerate(instruction.operands)) {
          if (operand.kind != OperandKind::Function)
            continue;
          FunctionInfo &named = infos[operand.value];
          if (index > 0 || instruction.opcode != ir::Opcode::Call) {
            named.isAddressTaken = true;
          } else if (static_cast<size_t>(operand.value) != id) {
            named.hasCaller = true;
            named.hasCallerInItsFile |=
                module.functions[operand.value].location.file == function.location.file;
          }
        }
      }
    }
  }
  auto changed = llvm::to_vector(llvm::seq<ir::FunctionId>(infos.size()));
  while (!changed.empty()) {
    const ir::FunctionId callee = changed.pop_back_val();
    if (function(callee).side == ir::Function::Side::Kernel)
      continue;
    auto users = callTargets.indirectCallers(callee);
    llvm::append_range(users, callGraph.callersOf(callee));
    for (ir::FunctionId user : users) {
      if (!infos[user].model && !infos[user].isOpaque &&
          infos[callee].summary & ~infos[user].summary) {
        infos[user].summary |= infos[callee].summary;
        changed.push_back(user);
      }
    }
  }
}

/// An unseen getter gives one answer each time. Linking must not lose that when the getter's body
/// only asks further unseen code.
void Program::findSettings() {
  for (auto [function, info] : llvm::zip(module.functions, infos)) {
    const ir::Type::Kind result = type(function.returnType).kind;
    info.isOpaque |= isLinked(function) && function.parameters.empty() &&
                     (info.summary & CallsUnseen) && !(info.summary & (IsTracked | Waits)) &&
                     (result == ir::Type::Kind::Bool || result == ir::Type::Kind::Integer) &&
                     isNamed(unqualified(function.name), "getter");
  }
}

void Program::findConstantGlobals() {
  std::vector<bool> mayChange(module.globals.size());
  for (auto [id, function] : llvm::enumerate(module.functions))
    for (const ir::Block &block : function.blocks)
      for (const ir::Instruction &instruction : block.instructions)
        for (const ir::Operand &operand : instruction.operands)
          if (operand.kind == OperandKind::Global && instruction.opcode != ir::Opcode::Load &&
              module.globals[operand.value].initializer != id)
            mayChange[operand.value] = true;
  for (auto [id, global] : llvm::enumerate(module.globals)) {
    const bool isSetOnFirstUse = global.isFunctionLocal && global.initializer == ir::None;
    const bool isNeverWritten = !mayChange[id] && !global.isExternal;
    constantGlobals.push_back(global.isDefined && global.space == ir::Global::Space::Host &&
                              (isNeverWritten || (global.isConst && !isSetOnFirstUse)));
  }
}

void Program::fillCaches() const {
  for (const auto &[id, each] : llvm::enumerate(module.functions))
    if (each.hasBody())
      blockOrder(id);
  for (const auto &[roles, each] : llvm::zip_equal(typeRoles, module.types))
    roles = rolesOf(each);
}

const BlockOrder &Program::blockOrder(ir::FunctionId id) const {
  if (!blockOrders[id])
    blockOrders[id] = std::make_unique<BlockOrder>(function(id));
  return *blockOrders[id];
}

const models::FunctionModel *Program::modelOfPointer(llvm::StringRef name) const {
  const std::scoped_lock lock(mutex);
  auto [entry, isNew] = pointerModels.try_emplace(name);
  // A member such as `free` or `read` in a table of functions is not the C library's.
  if (isNew && !name.empty())
    if (const models::FunctionModel *model = models.findByName(name);
        model && (summaryOf(*model) || name.starts_with("pfn_")))
      entry->second = model;
  return entry->second;
}

const ir::Type &Program::type(ir::TypeId id) const {
  static const ir::Type Void;
  return id == ir::None ? Void : module.types[id];
}

uint8_t Program::rolesOf(const ir::Type &given) const {
  const ir::Type &element = type(given.element);
  uint8_t roles = 0;
  if (given.kind == TypeKind::Record || given.isReference) {
    const ir::Type &record = given.isReference ? element : given;
    for (const TypeRole role : {TypeRole::StreamWrapper, TypeRole::PointerWrapper,
                                TypeRole::StreamHolder, TypeRole::Tensor})
      if (models.hasRole(record.name, role))
        roles |= bit(role);
  }
  if (given.kind == TypeKind::Pointer) {
    roles |= bit(TypeRole::Address);
    if (!given.isReference && models.hasRole(element.name, TypeRole::Stream))
      roles |= bit(TypeRole::Stream);
    const bool isNumber = element.kind == TypeKind::Float || element.kind == TypeKind::Bool ||
                          (element.kind == TypeKind::Integer && element.name != "char");
    if (!given.isReference && (isNumber || element.kind == TypeKind::Void ||
                               models.hasRole(element.name, TypeRole::Element)))
      roles |= bit(TypeRole::Element);
  }
  if (llvm::any_of(given.aliases,
                   [&](llvm::StringRef alias) { return models.hasRole(alias, TypeRole::Address); }))
    roles |= bit(TypeRole::Address) | bit(TypeRole::Element);
  return roles;
}

bool Program::has(ir::TypeId id, TypeRole role) const {
  if (id == ir::None)
    return false;
  if (!typeRoles[id])
    typeRoles[id] = rolesOf(type(id));
  return *typeRoles[id] & bit(role);
}

bool Program::isBuiltOn(ir::TypeId id, llvm::StringRef pattern) const {
  llvm::SmallSetVector<ir::TypeId, 16> parts;
  parts.insert(id);
  for (size_t index = 0; index < parts.size(); ++index) {
    const ir::Type &part = type(parts[index]);
    if (!part.name.empty() && models::matchesPattern(pattern, part.name))
      return true;
    if (part.kind == TypeKind::Pointer)
      parts.insert(part.element);
    parts.insert(part.typeArguments.begin(), part.typeArguments.end());
    for (ir::FieldId field : part.fields)
      if (module.fields[field].isBase)
        parts.insert(module.fields[field].type);
  }
  return false;
}

bool Program::isHandle(ir::TypeId id) const {
  return type(id).kind == TypeKind::Pointer && pointee(id).kind == TypeKind::Record &&
         pointee(id).size == 0;
}

ir::TypeId Program::handleIn(ir::TypeId id) const {
  if (isHandle(id))
    return id;
  if (type(id).size == sizeof(void *))
    for (const ir::FieldId field : type(id).fields)
      if (const ir::TypeId inner = handleIn(module.fields[field].type); inner != ir::None)
        return inner;
  return ir::None;
}

bool Program::isStatus(ir::TypeId id) const {
  const auto isErrorName = [&](llvm::StringRef name) { return isNamed(name, "status"); };
  return type(id).kind == TypeKind::Enum &&
         (isErrorName(type(id).name) || llvm::any_of(type(id).aliases, isErrorName));
}

} // namespace streamtidy::engine
