// A pointer whose address is used for anything but a load or a store may hold any function.

#include "analysis/CallTargets.h"

#include "analysis/CallGraph.h"

namespace streamtidy {
namespace {

using ir::Opcode;
using OperandKind = ir::Operand::Kind;

void agree(auto &table, auto key, ir::FunctionId function) {
  if (ir::FunctionId &known = table.try_emplace(key, function).first->second; known != function)
    known = ir::None;
}

bool pointsToFunction(const ir::Module &module, ir::TypeId id) {
  const ir::Type &type = module.types[id];
  return type.kind == ir::Type::Kind::Pointer &&
         module.types[type.element].kind == ir::Type::Kind::Function;
}

const ir::Type &classOf(const ir::Module &module, const ir::Function &method) {
  return module.types[module.types[method.parameters.front().type].element];
}

std::optional<int64_t> offsetOfBase(const ir::Module &module, const ir::Type &derived,
                                    const ir::Type &base) {
  if (derived.name == base.name)
    return 0;
  for (const ir::FieldId id : derived.fields)
    if (const ir::Field &field = module.fields[id]; field.isBase)
      if (const auto inner = offsetOfBase(module, module.types[field.type], base))
        return *inner + static_cast<int64_t>(field.offset);
  return std::nullopt;
}

bool takesFunctions(const ir::Function &function) {
  bool takes = false;
  forEachInstruction(function, [&](const ir::Instruction &instruction) {
    takes |= instruction.opcode == Opcode::Store &&
             instruction.operands[1].kind == OperandKind::Function;
  });
  return takes;
}

} // namespace

CallTargets::CallTargets(const ir::Module &module) : module(module) {
  findOverrides();
  findStores();
}

void CallTargets::findOverrides() {
  for (auto [id, function] : llvm::enumerate(module.functions)) {
    FunctionSet bases(function.overrides.begin(), function.overrides.end());
    for (llvm::SmallVector<ir::FunctionId> open(bases.begin(), bases.end()); !open.empty();) {
      const ir::FunctionId base = open.pop_back_val();
      agree(overrides, base, id);
      for (const ir::FunctionId further : module.functions[base].overrides)
        if (bases.insert(further).second)
          open.push_back(further);
    }
  }
}

std::optional<ir::VTable::Entry> CallTargets::soleOverride(ir::FunctionId declared) const {
  const auto found = overrides.find(declared);
  const ir::FunctionId target = found == overrides.end() ? ir::None : found->second;
  if (target == ir::None || module.functions[declared].hasBody())
    return std::nullopt;
  const std::optional<int64_t> offset =
      offsetOfBase(module, classOf(module, module.functions[target]),
                   classOf(module, module.functions[declared]));
  return offset ? std::optional(ir::VTable::Entry{declared, target, -*offset}) : std::nullopt;
}

void CallTargets::findStores() {
  std::vector<std::pair<Place, ir::FunctionId>> loads;
  llvm::DenseMap<ir::FunctionId, bool> isTable;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    llvm::SmallDenseMap<int64_t, ir::FieldId> fieldIn;
    forEachInstruction(module.functions[id], [&](const ir::Instruction &instruction) {
      for (auto [index, operand] : llvm::enumerate(instruction.operands)) {
        std::optional<Place> place;
        if (operand.kind == OperandKind::Register && fieldIn.contains(operand.value)) {
          place = {fieldIn[operand.value], false};
        } else if (operand.kind == OperandKind::Global) {
          const ir::Global &global = module.globals[operand.value];
          if (pointsToFunction(module, global.type))
            place = {operand.value, true};
          if (const ir::FunctionId setUp = global.initializer;
              global.isConst && setUp != ir::None) {
            if (!isTable.contains(setUp))
              isTable[setUp] = takesFunctions(module.functions[setUp]);
            if (isTable[setUp])
              callers[setUp].push_back(id);
          }
        }
        if (!place)
          continue;
        const bool isStore = instruction.opcode == Opcode::Store && index == 0;
        const ir::Operand value = instruction.operands.back();
        if (instruction.opcode == Opcode::Load)
          loads.emplace_back(*place, id);
        else if (isStore && value.kind == OperandKind::Function)
          agree(stored, *place, value.value);
        else if (!isStore || value != ir::Operand::constant(0))
          agree(stored, *place, ir::None);
      }
      if (instruction.opcode == Opcode::FieldAddress &&
          pointsToFunction(module, module.fields[instruction.index].type))
        fieldIn[instruction.result] = instruction.index;
    });
  }
  for (const auto &[place, reader] : loads)
    if (const ir::FunctionId target = soleTarget(place.first, place.second); target != ir::None)
      callers[target].push_back(reader);
}

} // namespace streamtidy
