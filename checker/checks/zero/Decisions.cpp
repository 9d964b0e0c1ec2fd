// Follows a branch's condition back through flags to a zero test, and the tested value back to an
// input that can still be zero when it arrives.

#include "checks/zero/Decisions.h"

namespace streamtidy::zero {
namespace {

bool isCounter(const Flow &flow, VariableId variable) {
  return llvm::any_of(flow.definitions(variable), [&](const Definition &definition) {
    return definition.source.kind == Term::Kind::Unknown && definition.source.root == variable;
  });
}

/// A status or a returned number says that zero was rejected, not that it is absent.
bool canBeFlag(const engine::Program &program, const Variable &variable) {
  using enum ir::Type::Kind;
  const ir::Type::Kind kind = program.type(variable.type).kind;
  return kind == Bool || (kind == Enum && !program.isStatus(variable.type)) ||
         (kind == Integer && variable.kind != Variable::Kind::Result);
}

} // namespace

const Routes &Decisions::routesOf(ir::FunctionId id) {
  return routes.try_emplace(id, flow, id).first->second;
}

std::vector<Decision> Decisions::find() {
  std::vector<Decision> found;
  for (auto [id, function] : llvm::enumerate(flow.program.module.functions)) {
    if (!isReadable(flow.program, id))
      continue;
    for (auto [block, body] : llvm::enumerate(function.blocks))
      if (body.instructions.back().opcode == ir::Opcode::Branch)
        if (std::optional<Decision> decision =
                decisionAt({static_cast<ir::FunctionId>(id), static_cast<ir::BlockId>(block),
                            &body.instructions.back()}))
          found.push_back(std::move(*decision));
  }
  return found;
}

std::optional<Decision> Decisions::decisionAt(Site branch) {
  const Term condition =
      flow.canonical(flow.terms.of({branch.function}, branch.instruction->operands[0]))
          .truth(branch);
  const std::optional<Term> test = resolve(condition);
  if (!test || isCounter(flow, test->variable))
    return std::nullopt;
  const std::optional<Input> input = inputOf(*test);
  const Routes &own = routesOf(branch.function);
  if (!input || !own.holdingZero(*test).test(branch.block))
    return std::nullopt;
  return Decision{&own,
                  branch.block,
                  *test,
                  !test->isSamePlace(condition),
                  flow.role(test->variable),
                  *input,
                  isAdopted(test->variable)};
}

bool Decisions::isAdopted(VariableId member) {
  return llvm::any_of(flow.destructions(member), [&](Site site) {
    const Routes &own = routesOf(site.function);
    const Blocks leading = own.before(site.block);
    return own.function.kind == ir::Function::Kind::Destructor &&
           llvm::all_of(leading.set_bits(), [&](ir::BlockId block) {
             return block == site.block || own.successors(block).size() < 2 ||
                    own.condition(block).variable == member;
           });
  });
}

std::optional<Term> Decisions::resolve(const Term &test) {
  // Only the answers for 0 and 1 matter to a flag, so `flag == 1` is a test of it too.
  if (!test.isTest() || test.answers[0] == test.answers[1])
    return std::nullopt;
  if (flow.role(test.variable) != Role::None)
    return test.isZeroTest() ? std::optional(test) : std::nullopt;
  std::optional<Term> source = sourceOfFlag(test.variable);
  if (source)
    for (bool &answer : source->answers)
      answer = test.answers[answer];
  return source;
}

std::optional<Term> Decisions::sourceOfFlag(VariableId flag) {
  const auto [entry, isNew] = flags.try_emplace(flag);
  if (!isNew || !canBeFlag(flow.program, flow.terms[flag]))
    return entry->second;
  std::optional<Term> found;
  for (const Definition &definition : flow.definitions(flag)) {
    const Term condition = flow.canonical(definition.source).truth(definition.site);
    if (condition.kind == Term::Kind::Constant || definition.input)
      continue;
    // A copy of a handle in an integer is not a flag, and neither is one with two meanings.
    const bool isCopy = definition.source.isValue() && flow.role(condition.variable) != Role::None;
    const std::optional<Term> test = isCopy ? std::nullopt : resolve(condition);
    if (condition.variable == flag)
      continue;
    if (!test || (found && found->answers != test->answers))
      return std::nullopt;
    if (!found)
      found = test;
  }
  return entry->second = found ? found : sourceOfConstantFlag(flow.definitions(flag));
}

/// A flag that gets one of its two values in a single place, which a zero cannot reach.
std::optional<Term> Decisions::sourceOfConstantFlag(llvm::ArrayRef<Definition> definitions) {
  for (const bool value : {true, false}) {
    const auto setsValue = [&](const Definition &definition) {
      return definition.kind == Definition::Kind::Copy &&
             definition.source.kind == Term::Kind::Constant && definition.source.number == value;
    };
    if (llvm::count_if(definitions, setsValue) != 1)
      continue;
    const Site site = llvm::find_if(definitions, setsValue)->site;
    if (site.block == 0)
      continue;
    const Routes &own = routesOf(site.function);
    for (ir::BlockId block = 0; block < own.function.blocks.size(); ++block) {
      Term test = own.condition(block);
      if (!test.isZeroTest() || flow.role(test.variable) == Role::None)
        continue;
      const Blocks whenZero = own.from(own.successor(block, test.answers[0]), block);
      if (!own.returnsIn(whenZero) || whenZero.test(site.block) ||
          own.from(0, block).test(site.block))
        continue;
      const Blocks zeroOnly = whenZero - own.from(site.block, block);
      if (llvm::any_of(actionsOf(flow.terms, own.id, own.list(zeroOnly)),
                       [](const Action &action) { return action.kind == Action::Kind::Diagnose; }))
        return std::nullopt;
      test.answers = {!value, value, value, value};
      return test;
    }
  }
  return std::nullopt;
}

bool Decisions::passesZero(VariableId target, const Definition &definition, ir::FunctionId tester) {
  if (!definition.source.isValue() || definition.kind == Definition::Kind::Returned)
    return true;
  const Routes &own = routesOf(definition.site.function);
  const Term source = flow.canonical(definition.source);
  if (own.holdingZero(source).test(definition.site.block))
    return !flow.terms[target].isShared() || own.id == tester ||
           own.leavesZero(definition.site.block, source, target);
  // Only other values are copied, but a variable that starts as zero then stays so.
  return definition.kind == Definition::Kind::Copy && flow.terms[target].isInFunction() &&
         llvm::any_of(flow.definitions(target),
                      [](const Definition &other) { return other.source.isZero(); });
}

std::optional<Input> Decisions::inputOf(const Term &test) {
  std::optional<Input> best;
  const auto consider = [&](const Input &input) {
    if (!best || input.kind > best->kind)
      best = input;
  };
  flow.search(test.variable, [&](VariableId variable, const Definition *definition) {
    if (flow.terms[variable].kind == Variable::Kind::Decoded) {
      if (!definition)
        consider(describeDecoded(variable));
      return false;
    }
    if (!definition)
      return false;
    // A public member that its own code fills with a stream is state, not an option.
    if (definition->input &&
        (definition->input->kind > Input::Kind::OptionMember || !flow.isOwner(variable)))
      consider(*definition->input);
    return passesZero(variable, *definition, test.comparison.function);
  });
  return best;
}

/// By the keyword or parameter that brought the text, else by the key that it was looked up with.
Input Decisions::describeDecoded(VariableId decoded) {
  const std::string name = flow.terms.nameOf(decoded);
  Input best{Input::Kind::Parsed, name.empty() ? "a parsed value" : "'" + name + "'"};
  flow.search(flow.terms[decoded].owner, [&](VariableId, const Definition *definition) {
    if (!definition)
      return false;
    if (definition->input && definition->input->kind >= best.kind)
      best = *definition->input;
    if (definition->kind == Definition::Kind::Produced && best.kind == Input::Kind::Parsed)
      for (const ir::Operand &operand : definition->site.instruction->operands)
        if (operand.kind == ir::Operand::Kind::String)
          best = {Input::Kind::Parsed, "'" + flow.program.module.strings[operand.value] + "'",
                  definition->site.instruction->location};
    return true;
  });
  return best;
}

} // namespace streamtidy::zero
