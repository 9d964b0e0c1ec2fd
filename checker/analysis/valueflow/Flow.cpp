// Builds the value-flow graph from the actions of every function, and searches it.

#include "analysis/valueflow/Flow.h"

#include <llvm/ADT/Hashing.h>

namespace streamtidy::valueflow {
namespace {

using TypeKind = ir::Type::Kind;

constexpr unsigned DeepestCall = 4;
constexpr unsigned LongestChain = 8;
constexpr size_t MostVisitsPerStart = 2000;

/// The calls that a search has entered through their results.
struct CallStack {
  const ir::Instruction *call = nullptr;
  uint32_t rest = 0;
  unsigned depth = 0;
};

class Search {
public:
  Search(Flow &flow, Flow::Visitor visit) : flow(flow), visit(visit) {}

  void run(llvm::ArrayRef<VariableId> starts) {
    for (const VariableId start : starts)
      add(start, 0);
    for (size_t next = 0; next < std::min(queue.size(), MostVisitsPerStart * starts.size()); ++next)
      expand(queue[next].first, queue[next].second);
  }

private:
  void add(VariableId variable, uint32_t stack) {
    if (flow.terms[variable].isShared())
      stack = 0;
    if (seen.insert({variable, stack}).second)
      queue.emplace_back(variable, stack);
  }

  void expand(VariableId variable, uint32_t stack) {
    // A number is decoded from wherever its text or its object came from.
    const bool isDecoded = flow.terms[variable].kind == Variable::Kind::Decoded;
    const llvm::ArrayRef<Definition> definitions =
        flow.definitions(isDecoded ? flow.terms[variable].owner : variable);
    if (definitions.empty() || isDecoded)
      visit(variable, nullptr);
    for (const Definition &definition : definitions) {
      const std::optional<uint32_t> next = stackAfter(definition, stack);
      if (next && visit(variable, &definition) && definition.source.isValue())
        add((isDecoded ? flow.terms.decoded(definition.source) : definition.source).variable,
            *next);
    }
  }

  std::optional<uint32_t> stackAfter(const Definition &definition, uint32_t stack) {
    const CallStack top = stacks[stack];
    if (definition.kind == Definition::Kind::Returned) {
      if (top.depth == DeepestCall)
        return std::nullopt;
      const auto [entry, isNew] =
          stackIds.try_emplace({definition.site.instruction, stack}, stacks.size());
      if (isNew)
        stacks.push_back({definition.site.instruction, stack, top.depth + 1});
      return entry->second;
    }
    const bool entersFunction = definition.kind == Definition::Kind::Argument ||
                                (definition.input && !definition.site.instruction);
    if (!entersFunction || !top.call)
      return stack;
    return top.call == definition.site.instruction ? std::optional(top.rest) : std::nullopt;
  }

  Flow &flow;
  Flow::Visitor visit;
  std::vector<std::pair<VariableId, uint32_t>> queue;
  llvm::DenseSet<std::pair<VariableId, uint32_t>> seen;
  std::vector<CallStack> stacks{1};
  llvm::DenseMap<std::pair<const ir::Instruction *, uint32_t>, uint32_t> stackIds;
};

/// Whether what a variable of this type points to is a value worth following.
bool leadsToValue(const engine::Program &program, ir::TypeId id) {
  const ir::Type &type = program.type(id);
  const TypeKind element = program.pointee(id).kind;
  return type.kind == TypeKind::Record || type.isReference ||
         (type.kind == TypeKind::Pointer &&
          (element == TypeKind::Integer || element == TypeKind::Pointer ||
           element == TypeKind::Bool));
}

} // namespace

Flow::Flow(const engine::Program &program) : program(program), terms(program) {
  for (ir::FunctionId id = 0; id < program.module.functions.size(); ++id)
    if (isReadable(program, id))
      readFunction(id);
  addInputs(*this);
  spreadCurrentDevice();
  spreadRoles();
}

llvm::ArrayRef<Definition> Flow::definitions(VariableId variable) const {
  const auto entry = allDefinitions.find(variable);
  return entry == allDefinitions.end() ? llvm::ArrayRef<Definition>()
                                       : llvm::ArrayRef(entry->second);
}

Role Flow::role(VariableId variable) const {
  const Role byType = roleOfType(program, terms[variable].type);
  // A reference is not the handle; what it refers to is.
  return byType != Role::None && !program.type(terms[variable].type).isReference
             ? byType
             : roles.lookup(variable);
}

void Flow::readFunction(ir::FunctionId id) {
  const Frame frame{id};
  Actions actions;
  for (auto [block, body] : llvm::enumerate(program.function(id).blocks)) {
    for (const ir::Instruction &instruction : body.instructions) {
      const Site site{id, static_cast<ir::BlockId>(block), &instruction};
      actions.clear();
      appendActions(terms, frame, site, actions);
      for (const Action &action : actions)
        readAction(action);
      if (instruction.opcode == ir::Opcode::Call)
        readCall(site);
      if (instruction.result != ir::None && program.isStream(instruction.type))
        noteRole(terms.of(frame, site), Role::Stream);
    }
  }
}

void Flow::readAction(const Action &action) {
  if (action.kind == Action::Kind::Destroy && action.value.isValue())
    owners[action.value.variable].push_back(action.site);
  if (!action.assigns())
    return noteRole(action.value, action.role);
  const VariableId target = action.target.variable;
  noteRole(action.target, action.role == Role::None ? role(target) : action.role);
  if (action.kind == Action::Kind::Create)
    owners.try_emplace(target);
  if (action.role == Role::Device)
    currentDevices.insert(target);
  define(action.target, {action.kind == Action::Kind::Copy     ? Definition::Kind::Copy
                         : action.kind == Action::Kind::Create ? Definition::Kind::Created
                                                               : Definition::Kind::Produced,
                         action.value, action.site});
}

void Flow::readCall(Site site) {
  const Frame frame{site.function};
  const Callee callee(program, program.function(site.function), *site.instruction);
  if (!callee.isEntered)
    return;
  const std::vector<ir::Parameter> &parameters = callee.function->parameters;
  for (size_t index = 0; index < std::min(parameters.size(), callee.site.arguments.size());
       ++index) {
    const Term parameter = terms.registerOf(callee.id, index, ir::None);
    const Term argument = terms.of(frame, site.instruction->operands[index + 1]);
    if (program.type(parameters[index].type).kind == TypeKind::Record)
      define(terms.pointee(parameter), {Definition::Kind::Argument, terms.pointee(argument), site});
    else if (index > 0 || !callee.hasThis())
      define(parameter, {Definition::Kind::Argument, argument, site});
    if (isOutParameter(program, parameters[index].type))
      define(terms.pointee(argument), {Definition::Kind::Returned, terms.pointee(parameter), site});
  }
  if (callee.site.destination.isPresent())
    define(terms.resultOf(frame, site),
           {Definition::Kind::Returned,
            terms.pointee(terms.registerOf(callee.id, parameters.size(), ir::None)), site});
  else if (site.instruction->result != ir::None)
    define(terms.resultOf(frame, site),
           {Definition::Kind::Returned, terms.resultOf(callee.id), site});
}

void Flow::define(const Term &target, const Definition &definition) {
  if (!target.isValue())
    return;
  allDefinitions[target.variable].push_back(definition);
  const ir::TypeId type = terms[target.variable].type;
  if (program.type(type).kind != TypeKind::Pointer || !leadsToValue(program, type))
    return;
  if (const Term pointee = terms.pointee(definition.source); pointee.isValue())
    allDefinitions[terms.pointee(target).variable].push_back(
        {definition.kind, pointee, definition.site});
}

void Flow::addInput(const Term &target, Input input) {
  if (!target.isValue())
    return;
  // Only what a parameter receives depends on who calls its function.
  static const ir::Instruction Anywhere;
  const Variable &root = terms[target.root];
  const bool isParameter = root.kind == Variable::Kind::Register &&
                           !terms[target.variable].isShared() && input.kind != Input::Kind::Parsed;
  allDefinitions[target.variable].push_back(
      {.kind = Definition::Kind::Input,
       .site = {.instruction = isParameter ? nullptr : &Anywhere},
       .input = &inputs.emplace_back(std::move(input))});
}

void Flow::noteRole(const Term &term, Role role) {
  if (term.isValue() && role != Role::None)
    roles.try_emplace(term.variable, role);
}

/// A variable that may hold the current device is an ordinal, even if no call in view takes it.
void Flow::spreadCurrentDevice() {
  for (size_t known = 0; known != currentDevices.size();) {
    known = currentDevices.size();
    for (const auto &[variable, definitions] : allDefinitions)
      for (const Definition &definition : definitions)
        if (definition.kind != Definition::Kind::Argument && definition.source.isValue() &&
            currentDevices.contains(definition.source.variable))
          currentDevices.insert(variable);
  }
  for (const VariableId variable : currentDevices)
    roles.try_emplace(variable, Role::Device);
}

void Flow::spreadRoles() {
  for (const Role role : {Role::Stream, Role::Device}) {
    std::vector<VariableId> sinks;
    for (const auto &[variable, known] : roles)
      if (known == role)
        sinks.push_back(variable);
    llvm::sort(sinks);
    search(sinks, [&](VariableId variable, const Definition *) {
      roles.try_emplace(variable, role);
      return true;
    });
  }
}

Term Flow::canonical(Term term) {
  // A member of the copy in `wait(*producer)` is that member of `*producer`.
  if ((term.isValue() || term.isTest()) && term.object != ir::None &&
      terms[term.variable].kind == Variable::Kind::Field &&
      terms[term.object].kind == Variable::Kind::Local)
    if (const auto all = definitions(term.object);
        all.size() == 1 && all[0].kind == Definition::Kind::Copy && all[0].source.isValue() &&
        terms.nameOf(term.object).empty())
      term = terms.memberOf(all[0].source, term);
  for (unsigned step = 0; step < LongestChain && (term.isValue() || term.isTest()); ++step) {
    const Variable &variable = terms[term.variable];
    const bool isDecoded = variable.kind == Variable::Kind::Decoded;
    const VariableId held = isDecoded ? variable.owner : term.variable;
    const llvm::ArrayRef<Definition> all = definitions(held);
    if (terms[held].kind != Variable::Kind::Local || all.size() != 1 ||
        all[0].kind != Definition::Kind::Copy)
      break;
    const Term source = isDecoded ? terms.decoded(all[0].source) : all[0].source;
    if (term.isValue() && source.kind == Term::Kind::Constant)
      return source;
    if (!source.isValue())
      break;
    const Term test = std::exchange(term, source);
    term.kind = test.kind;
    term.answers = test.answers;
    term.comparison = test.comparison;
  }
  return term;
}

void Flow::search(llvm::ArrayRef<VariableId> starts, Visitor visit) {
  Search(*this, visit).run(starts);
}

bool Flow::derivesFrom(VariableId variable, VariableId source) {
  bool isFound = false;
  search(variable, [&](VariableId visited, const Definition *) {
    isFound |= visited == source;
    return !isFound;
  });
  return isFound;
}

} // namespace streamtidy::valueflow
