// Only paths that tested the version are traced: the others are the same in every run.

#include "checks/version/VersionRun.h"

#include "checks/common/Complaints.h"
#include "cuda/effects/Operands.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy {
namespace {

using engine::Call;
using engine::FieldKey;
using engine::Kind;
using engine::Program;
using engine::Site;
using ir::Opcode;
using EventKind = VersionEvent::Kind;

constexpr uint64_t RunBudget = 60'000;

bool isKnown(const engine::Values &values, engine::Value value) {
  const Kind kind = values.kind(value);
  return kind == Kind::Constant || kind == Kind::Function || kind == Kind::String;
}

bool isTableMethod(const Program &program, const Call &call) {
  return call.hasThis() && call.arguments.size() >= 2 &&
         program.isNamed(call.name.rsplit("::").first, "table");
}

std::string nameOf(const ir::Module &module, FieldKey key) {
  return key.isGlobal ? module.globals[key.id].name : module.fields[key.id].name;
}

std::optional<int64_t> apply(Kind kind, int64_t a, int64_t b) {
  int64_t product = 0;
  switch (kind) {
  case Kind::Product:
    return llvm::MulOverflow(a, b, product) ? std::nullopt : std::optional(product);
  case Kind::Divide:
    return b > 0 ? std::optional(a / b) : std::nullopt;
  case Kind::Remainder:
    return b > 0 ? std::optional(a % b) : std::nullopt;
  case Kind::BitAnd:
    return a & b;
  case Kind::BitOr:
    return a | b;
  default:
    return std::nullopt;
  }
}

} // namespace

llvm::BitVector findLarge(const Program &program) {
  constexpr uint64_t MostInstructions = 1000;
  const auto all = llvm::seq<ir::FunctionId>(program.module.functions.size());
  const auto order = program.callGraph.outermostFirst({all.begin(), all.end()});
  std::vector<uint64_t> sizes(all.size());
  llvm::BitVector isLarge(all.size());
  for (const ir::FunctionId id : llvm::reverse(order)) {
    if (program.info(id).model || !program.isReadFromBody(id))
      continue;
    uint64_t size = 0;
    forEachInstruction(program.function(id), [&](const ir::Instruction &instruction) {
      const bool isCall =
          instruction.opcode == Opcode::Call && directCallee(instruction) != ir::None;
      size += 1 + (isCall ? sizes[directCallee(instruction)] : 0);
    });
    sizes[id] = std::min(size, MostInstructions);
    isLarge[id] = size > MostInstructions;
  }
  return isLarge;
}

Readers findReaders(const ir::Module &module) {
  Readers readers;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function &function = module.functions[id];
    if (function.isImplicit && function.kind != ir::Function::Kind::Initializer)
      continue;
    llvm::DenseMap<int64_t, ir::FieldId> fieldIn;
    forEachInstruction(function, [&](const ir::Instruction &instruction) {
      for (const ir::Operand &operand :
           llvm::drop_begin(instruction.operands, instruction.opcode == Opcode::Store)) {
        if (operand.kind == ir::Operand::Kind::Global)
          readers[{static_cast<uint32_t>(operand.value), true}].insert(id);
        else if (operand.kind == ir::Operand::Kind::Register && fieldIn.contains(operand.value))
          readers[{fieldIn[operand.value]}].insert(id);
      }
      if (instruction.opcode == Opcode::FieldAddress)
        fieldIn[instruction.result] = instruction.index;
    });
  }
  return readers;
}

VersionRunner::VersionRunner(const VersionSetting &setting, VersionScenario scenario)
    : WhatIf(setting.program), setting(setting), given(std::move(scenario)), major{values.fresh()},
      minor{values.fresh()}, slice(program.callGraph.withCallers(setting.scheme.readers)) {
  for (const FieldKey key : given.carried)
    addToSlice(key);
}

void VersionRunner::addToSlice(FieldKey key) {
  if (const auto readers = setting.readers.find(key);
      readers != setting.readers.end() && placesInSlice.insert(key).second)
    slice.merge(program.callGraph.withCallers(readers->second));
}

bool VersionRunner::skips(const Call &call, const State &state) {
  if (!setting.isLarge[call.calleeId])
    return false;
  for (const auto &[key, value] : behaviour.leftBehind)
    addToSlice(key);
  const auto holdsVersion = [&](Value value) {
    return values.findAtom(value, [&](Value atom) { return atom == major || atom == minor; });
  };
  return !slice.contains(call.calleeId) && llvm::none_of(call.arguments, [&](Value given) {
    const engine::Cells *cells = state.memory.find(values.base(given));
    return holdsVersion(given) || (cells && values.kind(values.base(given)) == Kind::Object &&
                                   llvm::any_of(*cells, [&](const engine::Cell &cell) {
                                     return holdsVersion(cell.value).has_value();
                                   }));
  });
}

std::optional<int64_t> VersionRunner::evaluate(Value value, Version version) const {
  if (value == major || value == minor)
    return value == major ? version.major : version.minor;
  const engine::Node &node = values[value];
  if (node.kind == Kind::Constant)
    return node.number;
  if (node.kind != Kind::Sum && !apply(node.kind, 1, 1))
    return std::nullopt;
  std::optional<int64_t> total;
  if (node.kind == Kind::Sum)
    total = node.number;
  for (const engine::Term &term : node.terms) {
    std::optional<int64_t> part = evaluate(term.value, version);
    if (!part)
      return std::nullopt;
    if (node.kind != Kind::Sum)
      total = total ? apply(node.kind, *total, *part) : part;
    else if (llvm::MulOverflow(*part, term.coefficient, *part) ||
             llvm::AddOverflow(*total, *part, *total))
      return std::nullopt;
    if (!total)
      return std::nullopt;
  }
  return total;
}

bool VersionRunner::isVersion(Value value) const {
  return values.kind(value) != Kind::Constant && evaluate(value, {1, 1});
}

bool VersionRunner::passes(VersionTest test, Version version) const {
  return compares(test.opcode, evaluate(test.difference, version).value_or(0));
}

void VersionRunner::aimAt(ir::FunctionId entry) {
  given.entry = entry;
  enteredFunctions.clear();
}

Behaviour VersionRunner::runWith(Version version) {
  values.editTraits(major).bounds = {version.major, version.major};
  values.editTraits(minor).bounds = {version.minor, version.minor};
  behaviour = {};
  inherited.clear();
  if (given.producer != ir::None) {
    if (!produced.contains(version)) {
      const llvm::SaveAndRestore producing(isProducing, true);
      runFunction(given.producer);
      produced[version] = behaviour;
    }
    behaviour = produced[version];
    inherited = std::exchange(behaviour.leftBehind, {});
  }
  runFunction(given.entry);
  return std::move(behaviour);
}

void VersionRunner::runFunction(ir::FunctionId id) {
  context.hasSpentBudget = false;
  engine::States exits = run(id, unknownArguments(id), RunBudget);
  behaviour.isComplete &= !context.hasSpentBudget;
  llvm::erase_if(exits, [&](const State &exit) {
    if (exit.isUnwinding)
      onAbort(exit.exception.thrown, exit);
    return exit.isUnwinding || exit.hasFailed || !hasTested(exit);
  });
  collectLeftBehind(exits);
  for (State &exit : exits)
    finishPath(program.function(id), exit);
}

void VersionRunner::finishPath(const ir::Function &function, State &exit) {
  const ir::Type &type = program.type(function.returnType);
  const auto results = variants(context, exit, exit.returned);
  size_t failures = 0;
  for (const auto &[result, guard] : results) {
    const std::optional<int64_t> number = values.asConstant(result);
    const bool isFailure = (number && isErrorCode(program, function, *number)) ||
                           isSentence(context, result) ||
                           ((number || type.isAggregate()) && results.size() == 1 &&
                            returnsErrorName(program, setting.source, exit.exit));
    if (isFailure)
      behaviour.complaints.emplace(
          results.size() == 1 && type.isAggregate() ? exit.exit.instruction : nullptr, result);
    failures += isFailure;
  }
  if (failures == results.size() || isProducing)
    return;
  if (type.kind != ir::Type::Kind::Void && !type.isAggregate() && exit.exit.isValid())
    recordValue(
        exit, {EventKind::Return, function.name, 0, exit.returned, exit.exit, function.returnType});
  behaviour.trace.finish(context, exit);
}

void VersionRunner::collectLeftBehind(engine::States &exits) {
  for (const auto &[key, shadow] : shadows) {
    std::set<Value> possible;
    for (State &exit : exits) {
      // A global without an initializer stays zero until it is written.
      const bool startsAtZero =
          key.isGlobal && program.module.globals[key.id].initializer == ir::None;
      possible.insert(!exit.memory.find(shadow) && startsAtZero
                          ? Value{}
                          : settle(context, exit, engine::Storage(context, exit).load(shadow)));
    }
    if (possible.size() == 1 && isKnown(values, *possible.begin()))
      behaviour.leftBehind.try_emplace(key, *possible.begin());
  }
}

void VersionRunner::advance(State &state, int64_t set, int64_t cleared) {
  setMark(state, (markOf(state) & ~cleared) | set);
}

engine::Value VersionRunner::encode(const VersionOutput &output) {
  return values.add(values.scale(major, output.major), values.scale(minor, output.minor));
}

void VersionRunner::fillOutputs(const VersionSource &source, const Call &call, State &state) {
  if (source.isText && setting.scheme.name == VersionSources::Unnamed)
    advance(state, MajorIsNext, MinorIsNext);
  engine::Operands operands(context, state, call);
  for (const VersionOutput &output : source.outputs) {
    if (output.condition &&
        state.constraints.truth(values, operands.value(*output.condition)) != true)
      continue;
    // A model writes `*arg0` for a reference too.
    const std::optional<size_t> index = output.place.kind == models::Expression::Kind::Dereference
                                            ? operands.argumentIndex(output.place.operands.front())
                                            : std::nullopt;
    const bool isReference = index && program.type(call.argumentType(*index)).isReference;
    const models::Expression &place = isReference ? output.place.operands.front() : output.place;
    const auto assign = [&](Value value) {
      operands.assign(place, value);
      if (const auto key = index ? context.fields.keyOf(call.arguments[*index]) : std::nullopt)
        behaviour.leftBehind[*key] = value;
    };
    if (output.scheme == setting.scheme.name) {
      assign(encode(output));
      advance(state, HasRead);
    }
    if (!output.scheme.empty() || !(markOf(state) & (MajorIsNext | MinorIsNext)))
      continue;
    const ir::Type &type =
        index ? program.pointee(call.argumentType(*index)) : program.type(call.resultType);
    if (type.kind != ir::Type::Kind::Integer || type.size < 2)
      continue;
    const bool isMajor = markOf(state) & MajorIsNext;
    assign(isMajor ? major : minor);
    advance(state, HasRead | (isMajor ? MinorIsNext : 0), MajorIsNext | MinorIsNext);
  }
}

EventId VersionRunner::idOf(const VersionEvent &event) {
  const auto [entry, isNew] = eventIds.try_emplace(
      EventKey{event.kind, event.subject, event.detail, event.value}, events.size());
  if (isNew)
    events.push_back(event);
  behaviour.occurrences.try_emplace(entry->second, event.site, behaviour.comparisons.size());
  return entry->second;
}

std::optional<EventId> VersionRunner::oppositeOf(EventId fork) const {
  const VersionEvent &taken = events[fork];
  const auto entry = eventIds.find({taken.kind, taken.subject, taken.detail ^ 1, taken.value});
  return entry == eventIds.end() ? std::nullopt : std::optional(entry->second);
}

void VersionRunner::record(State &state, const VersionEvent &event) {
  if (hasTested(state) && !isProducing)
    behaviour.trace.append(context, state, idOf(event));
}

void VersionRunner::recordValue(State &state, VersionEvent event) {
  if (!hasTested(state) || isProducing)
    return;
  llvm::SmallVector<EventId, 2> alternatives;
  for (const auto &[value, guard] : variants(context, state, event.value)) {
    event.value = value;
    if (isKnown(values, value))
      alternatives.push_back(idOf(event));
  }
  behaviour.trace.append(context, state, alternatives);
}

void VersionRunner::noteTable(const Call &call, State &state) {
  constexpr int64_t MostKeys = 64;
  constexpr int64_t LengthOfList = 8;
  const ir::Type &list = program.type(call.argumentType(1));
  if (list.name != "std::initializer_list" || list.typeArguments.empty())
    return;
  engine::Storage storage(context, state);
  const ir::Type &entry = program.type(list.typeArguments[0]);
  const ir::TypeId keyType = program.pointee(call.argumentType(0)).typeArguments.empty()
                                 ? ir::None
                                 : program.pointee(call.argumentType(0)).typeArguments[0];
  const int64_t count =
      values.asConstant(storage.load(values.add(call.arguments[1], LengthOfList))).value_or(0);
  std::vector<Value> keys;
  keys.reserve(MostKeys);
  for (int64_t index = 0; index < std::min(count, MostKeys); ++index)
    keys.push_back(
        storage.load(values.add(storage.load(call.arguments[1]), index * entry.size), keyType));
  if (count <= MostKeys)
    tables[call.arguments[0]] = std::move(keys);
}

/// The engine finds a key without comparing it, so the comparisons are made here.
void VersionRunner::lookUp(const Call &call, State &state) {
  const auto table = tables.find(call.arguments[0]);
  const Value owner = values.base(call.arguments[0]);
  if (table == tables.end() || (!state.memory.find(owner) && !context.constants.find(owner)))
    return;
  const llvm::StringRef name = engine::unqualified(call.name);
  const bool isTest = program.isNamed(name, "table-test");
  if (!isTest && !program.isNamed(name, "table-find")) {
    if (!program.pointee(call.argumentType(0)).isConst && name != "at")
      tables.erase(table);
    return;
  }
  const Value key = engine::Storage(context, state)
                        .load(call.arguments[1], program.type(call.argumentType(1)).element);
  if (!isVersion(key))
    return;
  bool isListed = false;
  for (Value listed : table->second) {
    const VersionTest test{Opcode::Equal, values.subtract(key, listed)};
    if (!isVersion(test.difference))
      return;
    behaviour.comparisons.push_back({test, call.site});
    isListed |= passes(test, current());
  }
  noteTest(call.site, state);
  if (isTest)
    state.returned = values.constant(isListed);
}

void VersionRunner::onCall(const Call &call, State &state) {
  if (isTableMethod(program, call) && call.callee->kind == ir::Function::Kind::Constructor)
    noteTable(call, state);
  if (!hasTested(state) || !isDiagnostic(context, call))
    return;
  behaviour.complaints.emplace(call.site.instruction, Value{});
  for (Value argument : call.arguments)
    if (values.kind(argument) == Kind::String)
      behaviour.complaints.emplace(call.site.instruction, argument);
}

void VersionRunner::onReturn(const Call &call, State &state) {
  if (isTableMethod(program, call) && call.callee->kind != ir::Function::Kind::Constructor)
    return lookUp(call, state);
  if (const VersionSource *source = setting.sources.at(*call.site.instruction))
    return fillOutputs(*source, call, state);
  // What a helper that tests the version does is told by the events inside it.
  if (!hasTested(state) ||
      (context.functionAt(call.site.frame).isSystem && (!call.callee || call.callee->isSystem)) ||
      callsThatTest.contains({call.site.frame, call.site.instruction}) ||
      isDiagnostic(context, call))
    return;
  const bool isEntered = call.callee && call.callee->hasBody() &&
                         !program.info(call.calleeId).model &&
                         (!isUserCode(*call.callee) || !skips(call, state));
  if (isEntered && !isUserCode(*call.callee))
    return;
  record(state, {EventKind::Call, call.name.str(), call.calleeId, {}, call.site});
  if (isEntered)
    return;
  for (auto [index, argument] : llvm::enumerate(call.arguments))
    recordValue(state, {EventKind::Argument, call.name.str(), static_cast<int64_t>(index), argument,
                        call.site});
}

void VersionRunner::onComparison(Site site, Value difference, Value &result, State &state) {
  bool isTest = false;
  for (const auto &[variant, guard] : variants(context, state, difference)) {
    if (isVersion(variant))
      behaviour.comparisons.push_back({{site.instruction->opcode, variant}, site});
    else if (values.is(variant, engine::Vague) &&
             llvm::any_of(values.terms(variant),
                          [&](engine::Term term) { return isVersion(term.value); }))
      behaviour.hasUnknownBound = true;
    isTest |= isVersion(variant);
  }
  if (!isTest)
    return;
  noteTest(site, state);
  if (isVersion(difference))
    result = values.constant(passes({site.instruction->opcode, difference}, current()));
}

void VersionRunner::noteTest(Site site, State &state) {
  advance(state, HasTested);
  for (Site call = context.invocations[site.frame].call; call.isValid();
       call = context.invocations[call.frame].call)
    callsThatTest.emplace(call.frame, call.instruction);
}

Version VersionRunner::current() const {
  return {values.traits(major).bounds.low, values.traits(minor).bounds.low};
}

void VersionRunner::load(Site site, Value address, Value &result, State &state) {
  const VersionSource *source = setting.sources.at(*site.instruction);
  if (const auto field = versionFields.find(address); field != versionFields.end())
    source = field->second;
  if (source) {
    for (const VersionOutput &output : source->outputs)
      if (output.scheme == setting.scheme.name && values.kind(result) != Kind::Constant)
        result = encode(output);
    return;
  }
  const std::optional<FieldKey> key = context.fields.keyOf(address);
  if (isProducing || !key || !given.carried.contains(*key))
    return;
  const auto known = inherited.find(*key);
  if (known != inherited.end() && values.kind(result) == Kind::Initial)
    result = known->second;
  if (known == inherited.end() || !isVersion(known->second))
    advance(state, HasTested);
}

void VersionRunner::store(Site site, Value address, Value value, State &state) {
  const ir::Function &function = context.functionAt(site.frame);
  const std::optional<FieldKey> key = context.fields.keyOf(address);
  const bool isNamed = key && key->depth == 0;
  const bool isOutParameter = values.kind(values.base(address)) == Kind::Symbol;
  if (values.kind(value) == Kind::VTable) {
    // Which class is made shows even when its constructor is the compiler's.
    if (function.kind == ir::Function::Kind::Constructor && function.isImplicit &&
        !function.isSystem)
      record(state, {EventKind::Call, function.name, 0, {}, site});
  } else if (isSentence(context, value) && hasTested(state)) {
    behaviour.complaints.emplace(site.instruction, value);
  } else if (isNamed && llvm::any_of(variants(context, state, value), [&](const auto &variant) {
               if (isVersion(variant.first))
                 behaviour.leftBehind[*key] = variant.first;
               return isVersion(variant.first);
             })) {
    return;
  } else if (isNamed && setting.readers.contains(*key) && !function.isSystem) {
    // Those who read it show what the value is for.
    engine::Storage storage(context, state);
    const Value shadow =
        storage.hidden(key->isGlobal ? "global" : "field", {values.constant(key->id)});
    shadows.try_emplace(*key, shadow);
    storage.store(shadow, value);
  } else if (isOutParameter || (isNamed && !function.isSystem)) {
    recordValue(state, {EventKind::Store,
                        isNamed && !function.isSystem ? nameOf(program.module, *key)
                                                      : context.fields.nameOf(address),
                        values.constantPart(address), value, site, site.instruction->type});
  }
}

void VersionRunner::launch(Site site, llvm::ArrayRef<Value> operands, State &state) {
  enum : size_t { KernelAt, GridAt, BlockAt };
  if (values.kind(operands[KernelAt]) != Kind::Function)
    return;
  const int64_t kernel = values[operands[KernelAt]].number;
  const std::string &name = program.function(kernel).name;
  record(state, {EventKind::Call, name, kernel, {}, site});
  for (size_t index = GridAt; index < operands.size(); ++index)
    recordValue(state, {EventKind::Argument, name, static_cast<int64_t>(index),
                        index <= BlockAt ? engine::Storage(context, state).load(operands[index])
                                         : operands[index],
                        site});
}

void VersionRunner::onInstruction(Site site, llvm::ArrayRef<Value> operands, Value &result,
                                  State &state) {
  const Opcode opcode = site.instruction->opcode;
  if (opcode == Opcode::Load)
    load(site, operands[0], result, state);
  else if (opcode == Opcode::FieldAddress && setting.sources.at(*site.instruction))
    versionFields[result] = setting.sources.at(*site.instruction);
  else if (opcode == Opcode::Store)
    store(site, operands[0], operands[1], state);
  else if (opcode == Opcode::Launch)
    launch(site, operands, state);
}

void VersionRunner::onBranch(Site site, Value condition, bool isTaken, State &state) {
  if (values.kind(condition) == Kind::Constant)
    return;
  const ir::BlockId target = site.instruction->target;
  record(state, {EventKind::Fork, "", int64_t{site.instruction->location.offset} * 2 + isTaken,
                 values.constant(target), site});
}

void VersionRunner::onAbort(Site site, const State &state) {
  if (hasTested(state))
    behaviour.complaints.emplace(site.instruction, Value{});
}

} // namespace streamtidy
