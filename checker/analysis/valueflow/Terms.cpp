// Follows each register that is assigned once back to what it was computed from.

#include "analysis/valueflow/Terms.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::valueflow {
namespace {

using ir::Opcode;
using EffectKind = models::Effect::Kind;
using TypeKind = ir::Type::Kind;

constexpr unsigned DeepestNesting = 64;
constexpr unsigned DeepestAccessor = 5;
constexpr size_t LongestAccessor = 16;

Term addressOf(Term value) {
  if (!value.isValue())
    return {};
  value.kind = Term::Kind::Address;
  return value;
}

Term indexed(Term element, const Term &index) {
  if (!index.isZero())
    element.path = llvm::hash_combine(element.path, index.path, index.number);
  return element;
}

/// The operand that a function of one short block returns.
const ir::Operand *accessorResult(const ir::Function &function) {
  const std::vector<ir::Instruction> &body = function.blocks.front().instructions;
  const bool isAccessor = body.size() <= LongestAccessor && body.back().opcode == Opcode::Return &&
                          !body.back().operands.empty();
  return isAccessor ? &body.back().operands.front() : nullptr;
}

/// The value of a global that keeps what its initializer gave it.
std::optional<int64_t> constantOf(const engine::Program &program, ir::GlobalId id) {
  const ir::Global &global = program.module.globals[id];
  if (!program.isConstant(id) || program.type(global.type).isAggregate())
    return std::nullopt;
  if (global.initializer == ir::None)
    return 0;
  const ir::Function &initializer = program.function(global.initializer);
  if (!initializer.hasBody())
    return std::nullopt;
  const ir::Instruction &first = initializer.blocks.front().instructions.front();
  if (first.opcode == Opcode::Store && first.operands[1].kind == ir::Operand::Kind::Constant)
    return first.operands[1].value;
  return std::nullopt;
}

} // namespace

Term Term::truth(Site site) const {
  if (!isValue())
    return *this;
  Term test = *this;
  test.kind = Kind::Test;
  test.answers = {false, true, true, true};
  test.comparison = site;
  return test;
}

std::string Terms::nameOf(VariableId id) const {
  const Variable &variable = variables[id];
  switch (variable.kind) {
  case Variable::Kind::Register: {
    const ir::Function &function = program.function(variable.owner);
    if (variable.index < function.parameters.size())
      return function.parameters[variable.index].name;
    for (const auto &[index, named] : function.registerVariables)
      if (index == variable.index)
        return named.name;
    return "";
  }
  case Variable::Kind::Local:
    return program.function(variable.owner).locals[variable.index].name;
  case Variable::Kind::Global:
    return program.module.globals[variable.index].name;
  case Variable::Kind::Field:
    return program.module.fields[variable.index].name;
  case Variable::Kind::Pointee:
  case Variable::Kind::Decoded:
    return nameOf(variable.owner);
  default:
    return "";
  }
}

Term Terms::valueOf(Variable variable) {
  const auto [entry, isNew] = ids.try_emplace(
      {static_cast<unsigned>(variable.kind), variable.owner, variable.index}, variables.size());
  if (isNew)
    variables.push_back(variable);
  const VariableId id = entry->second;
  return {.kind = Term::Kind::Value, .variable = id, .root = id, .path = llvm::hash_value(id)};
}

Term Terms::registerOf(ir::FunctionId function, ir::Register index, ir::TypeId type) {
  const std::vector<ir::Parameter> &parameters = program.function(function).parameters;
  return valueOf({Variable::Kind::Register, function, index,
                  index < parameters.size() ? parameters[index].type : type});
}

Term Terms::resultOf(ir::FunctionId function) {
  return valueOf({Variable::Kind::Result, function, 0, program.function(function).returnType});
}

Term Terms::resultOf(const Frame &frame, Site call) {
  const ir::Instruction &instruction = *call.instruction;
  const ir::CallSite &site = program.function(call.function).callSites[instruction.index];
  if (site.destination.isPresent())
    return pointee(of(frame, site.destination));
  return valueOf({Variable::Kind::Call, call.function, instruction.index, instruction.type});
}

Term Terms::derived(Variable::Kind kind, const Term &from, ir::TypeId type) {
  if (!from.isValue())
    return {};
  Term term = valueOf({kind, from.variable, 0, type});
  term.root = from.root;
  term.path = llvm::hash_combine(from.path, kind);
  return term;
}

Term Terms::pointee(const Term &pointer) {
  if (pointer.kind == Term::Kind::Address)
    return pointer.subject();
  if (!pointer.isValue())
    return {};
  // A record that is passed by value arrives as its address.
  const ir::TypeId type = variables[pointer.variable].type;
  return derived(Variable::Kind::Pointee, pointer,
                 program.type(type).kind == TypeKind::Record ? type : program.type(type).element);
}

Term Terms::memberOf(const Term &object, Term member) const {
  member.root = object.root;
  member.object = object.variable;
  member.objectPath = object.path;
  member.path = llvm::hash_combine(object.path, variables[member.variable].index);
  return member;
}

Term Terms::decoded(const Term &object) {
  return derived(Variable::Kind::Decoded,
                 object.kind == Term::Kind::Address ? object.subject() : object, ir::None);
}

std::vector<Terms::RegisterInfo> &Terms::registersOf(ir::FunctionId id) {
  std::vector<RegisterInfo> &infos = registers[id];
  if (!infos.empty())
    return infos;
  const ir::Function &function = program.function(id);
  infos.resize(std::max<size_t>(function.registerCount, function.parameters.size() + 1));
  for (size_t index = 0; index < function.parameters.size(); ++index)
    infos[index].assignments = 1;
  for (auto [block, body] : llvm::enumerate(function.blocks)) {
    for (const ir::Instruction &instruction : body.instructions) {
      if (instruction.result == ir::None)
        continue;
      infos[instruction.result].definition = {id, static_cast<ir::BlockId>(block), &instruction};
      ++infos[instruction.result].assignments;
    }
  }
  return infos;
}

bool Terms::isAssignedTwice(ir::FunctionId function, ir::Register index) {
  return registersOf(function)[index].assignments > 1;
}

Term Terms::of(const Frame &frame, ir::Operand operand) {
  const auto index = static_cast<uint32_t>(operand.value);
  switch (operand.kind) {
  case ir::Operand::Kind::Register:
    return ofRegister(frame, index);
  case ir::Operand::Kind::Constant:
    return Term::constant(operand.value);
  case ir::Operand::Kind::Local:
    return addressOf(valueOf({Variable::Kind::Local, frame.function, index,
                              program.function(frame.function).locals[index].type}));
  case ir::Operand::Kind::Global:
    return addressOf(
        valueOf({Variable::Kind::Global, 0, index, program.module.globals[index].type}));
  case ir::Operand::Kind::String:
    return {.kind = Term::Kind::Text, .number = operand.value};
  case ir::Operand::Kind::Function:
    return {.kind = Term::Kind::Function, .number = operand.value};
  default:
    return {};
  }
}

Term Terms::ofRegister(const Frame &frame, ir::Register index) {
  RegisterInfo &info = registersOf(frame.function)[index];
  const ir::Instruction *definition = info.definition.instruction;
  const size_t parameters = program.function(frame.function).parameters.size();
  if (!definition && frame.caller && index < parameters && index + 1 < frame.call->operands.size())
    return of(*frame.caller, frame.call->operands[index + 1]);
  if (!definition || info.assignments > 1)
    return registerOf(frame.function, index, definition ? definition->type : ir::None);
  if (info.term && !frame.caller)
    return *info.term;
  if (nesting == DeepestNesting)
    return {};
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  const Term term = of(frame, info.definition);
  if (!frame.caller)
    info.term = term;
  return term;
}

Term Terms::of(const Frame &frame, Site site) {
  const ir::Instruction &instruction = *site.instruction;
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Move)
    return of(frame, instruction.operands[0]);
  if (opcode == Opcode::FieldAddress)
    return ofField(frame, instruction);
  if (opcode == Opcode::Load)
    return ofLoad(frame, site);
  if (opcode == Opcode::Call)
    return ofCall(frame, site);
  if (isComparison(opcode))
    return ofComparison(frame, site);
  if (opcode >= Opcode::Add && opcode <= Opcode::ShiftRight)
    return ofArithmetic(frame, instruction);
  if (opcode == Opcode::Allocate)
    return registerOf(site.function, instruction.result, instruction.type);
  return {};
}

Term Terms::ofField(const Frame &frame, const ir::Instruction &instruction) {
  const ir::Field &field = program.module.fields[instruction.index];
  const Term object = pointee(of(frame, instruction.operands[0]));
  if (field.isBase)
    return addressOf(object);
  return addressOf(
      memberOf(object, valueOf({Variable::Kind::Field, 0, instruction.index, field.type})));
}

Term Terms::ofLoad(const Frame &frame, Site site) {
  const ir::Operand address = site.instruction->operands[0];
  // `rank = device = -1` reads the constant back, which must not link the two variables.
  if (site.instruction != program.function(site.function).blocks[site.block].instructions.data())
    if (const ir::Instruction &previous = *std::prev(site.instruction);
        previous.opcode == Opcode::Store && previous.operands[0] == address)
      if (const Term stored = of(frame, previous.operands[1]); stored.kind == Term::Kind::Constant)
        return stored;
  if (address.kind == ir::Operand::Kind::Global)
    if (const std::optional<int64_t> number = constantOf(program, address.value))
      return Term::constant(*number);
  return pointee(of(frame, address));
}

Term Terms::ofArithmetic(const Frame &frame, const ir::Instruction &instruction) {
  const bool isElement =
      instruction.opcode == Opcode::Add && program.type(instruction.type).kind == TypeKind::Pointer;
  // Terms are remembered only outside calls, and sharing would make this exponential inside.
  if (!isElement && frame.caller)
    return {};
  const Term left = of(frame, instruction.operands[0]);
  const Term right = of(frame, instruction.operands[1]);
  if (isElement)
    return addressOf(indexed(pointee(left), right));
  return {.root = left.variable,
          .path = llvm::hash_combine(instruction.opcode, left.path, left.number, right.path,
                                     right.number)};
}

Term Terms::ofComparison(const Frame &frame, Site site) {
  const ir::Instruction &instruction = *site.instruction;
  const Term left = of(frame, instruction.operands[0]);
  const Term right = of(frame, instruction.operands[1]);
  const bool isSwapped = left.kind == Term::Kind::Constant;
  const Term &tested = isSwapped ? right : left;
  const Term &bound = isSwapped ? left : right;
  if (bound.kind != Term::Kind::Constant || (!tested.isValue() && !tested.isTest()))
    return {};
  Term test = tested.truth(site);
  for (auto [answer, sample] : llvm::zip(test.answers, Term::Samples)) {
    const int64_t value = tested.isTest() ? answer : sample;
    answer = isSwapped ? compares(instruction.opcode, bound.number, value)
                       : compares(instruction.opcode, value, bound.number);
  }
  return test;
}

Term Terms::passedValue(const Frame &frame, Site call, size_t index) {
  const Callee callee(program, program.function(call.function), *call.instruction);
  const ir::Type &type = program.type(callee.argumentType(index));
  const Term argument = of(frame, call.instruction->operands[index + 1]);
  const bool isIndirect =
      type.isReference || type.kind == TypeKind::Record || (index == 0 && callee.hasThis());
  return isIndirect ? pointee(argument) : argument;
}

Term Terms::of(const Frame &frame, Site call, const models::Expression &expression) {
  using enum models::Expression::Kind;
  const Callee callee(program, program.function(call.function), *call.instruction);
  if (const std::optional<size_t> index = callee.argumentIndex(expression))
    return passedValue(frame, call, *index);
  if (expression.kind == Number)
    return Term::constant(expression.number);
  if (expression.kind == Result)
    return resultOf(frame, call);
  const bool isFirstWord = expression.kind == Word && expression.operands[1].kind == Number &&
                           expression.operands[1].number == 0;
  if (expression.kind != Dereference && !isFirstWord)
    return {};
  if (const std::optional<size_t> index = callee.argumentIndex(expression.operands[0]))
    return pointee(of(frame, call.instruction->operands[*index + 1]));
  return expression.operands[0].kind == Result ? resultOf(frame, call) : Term{};
}

Term Terms::ofCall(const Frame &frame, Site site) {
  const Callee callee(program, program.function(site.function), *site.instruction);
  std::optional<Term> term = ofModelledCall(frame, site, callee);
  if (!term)
    term = ofHolderAccess(frame, site, callee);
  if (!term && callee.isEntered && frame.depth < DeepestAccessor) {
    if (const ir::Operand *result = accessorResult(*callee.function)) {
      const Term inner = of(frame.enter(callee.id, *site.instruction), *result);
      // What the callee made itself is better known by the call that asked for it.
      const bool isOwn = inner.root != ir::None && variables[inner.root].isInFunction() &&
                         variables[inner.root].owner == callee.id;
      if (inner.kind != Term::Kind::Unknown && !isOwn)
        term = inner;
    }
  }
  return term ? *term : resultOf(frame, site);
}

std::optional<Term> Terms::ofModelledCall(const Frame &frame, Site site, const Callee &callee) {
  const models::Effect *parse = callee.effect(EffectKind::Parse);
  const models::Effect *effect = parse ? parse : callee.effect(EffectKind::TestTruth);
  if (!effect || callee.site.destination.isPresent())
    return std::nullopt;
  const models::Expression &operand = *effect->find(models::Key::Value);
  const bool isNegated = operand.kind == models::Expression::Kind::Not;
  const Term object = of(frame, site, isNegated ? operand.operands[0] : operand);
  const Term number = decoded(object.isValue() ? object : resultOf(frame, site));
  if (parse && program.type(site.instruction->type).kind != TypeKind::Bool)
    return number;
  Term test = number.truth(site);
  for (bool &answer : test.answers)
    answer ^= isNegated;
  return test;
}

std::optional<Term> Terms::ofHolderAccess(const Frame &frame, Site site, const Callee &callee) {
  const ir::Type &type = program.type(site.instruction->type);
  const size_t count = callee.site.arguments.size();
  if (count == 0 || type.kind == TypeKind::Bool || callee.isEntered)
    return std::nullopt;
  const bool isElement = count == 2 && callee.isLibraryCall("holder-element");
  const bool unwrapsStream = count == 1 && callee.hasThis() &&
                             program.isStream(site.instruction->type) &&
                             program.isStreamWrapper(program.type(callee.argumentType(0)).element);
  const bool isAccess =
      (count == 1 && (callee.isLibraryCall("holder-value") || callee.isLibraryCall("identity"))) ||
      callee.isLibraryCall("first-argument");
  if (!isElement && !unwrapsStream && !isAccess)
    return std::nullopt;
  Term held = passedValue(frame, site, 0);
  if (isElement)
    held = indexed(held, passedValue(frame, site, 1));
  // `optional->member` is `(*optional).member`.
  const bool isArrow =
      callee.name.ends_with("operator->") &&
      !program.isNamed(program.pointee(callee.argumentType(0)).name, "smart-pointer") &&
      program.isNamed(program.pointee(callee.argumentType(0)).name, "optional");
  return type.isReference || isArrow ? addressOf(held) : held;
}

} // namespace streamtidy::valueflow
