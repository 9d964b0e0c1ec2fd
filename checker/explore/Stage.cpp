// Made-up calls teach nothing about fields, so no harness depends on another.

#include "explore/Stage.h"

#include "analysis/Interface.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {

void Stage::learnFrom(const Stage &copy) {
  facts.merge(copy.facts);
  coverage.entered.insert(copy.coverage.entered.begin(), copy.coverage.entered.end());
  coverage.finished.insert(copy.coverage.finished.begin(), copy.coverage.finished.end());
  coverage.tooCostly.insert(copy.coverage.tooCostly.begin(), copy.coverage.tooCostly.end());
  for (const auto &[id, count] : copy.coverage.overruns)
    coverage.overruns[id] = std::max(coverage.overruns.lookup(id), count);
  givenStream.insert(copy.givenStream.begin(), copy.givenStream.end());
}

Harness::Harness(Stage &stage, Observer &observer)
    : context(stage.program, stage.facts, observer), stage(stage),
      interpreter(context, stage.coverage) {
  context.isStrict = stage.isStrict;
  context.fields.learns = false;
}

Harness::~Harness() {
  stage.steps += context.steps;
  stage.harnessSteps += context.steps;
}

void Harness::show(uint8_t topics) {
  run = stage.nextRun++;
  stage.audience.attend(context, *run, topics);
}

void Harness::assume(ir::FunctionId id, std::string text) {
  if (run)
    stage.audience.discard(*run);
  context.assumption = {id, std::move(text)};
}

llvm::SmallVector<Value, 6> Harness::argumentsFor(ir::FunctionId id) {
  const Program &program = stage.program;
  const Interface &interface = program.interface();
  llvm::SmallVector<Value, 6> arguments = interpreter.unknownArguments(id);
  llvm::StringSet<> given;
  for (auto [argument, parameter] : llvm::zip(arguments, program.function(id).parameters)) {
    const ir::Type &record = interface.record(parameter.type);
    if (program.isStream(parameter.type)) {
      argument = *(stream = stream.value_or(argument));
    } else if (interface.isStreamOrWrapper(parameter.type)) {
      stream = stream ? *stream : unknownOfType(context, ir::None);
      for (State &state : states)
        Storage(context, state).store(argument, *stream);
    } else if (program.type(parameter.type).kind == ir::Type::Kind::Pointer &&
               record.kind == ir::Type::Kind::Record && given.insert(record.name).second) {
      argument = shared.try_emplace(record.name, argument).first->second;
    }
  }
  return arguments;
}

bool Harness::call(ir::FunctionId id, bool hasNewStream) {
  if (hasNewStream)
    stream.reset();
  return enter(id, argumentsFor(id));
}

bool Harness::callOn(ir::FunctionId id, llvm::ArrayRef<Value> objects) {
  llvm::SmallVector<Value, 6> arguments = interpreter.unknownArguments(id);
  llvm::copy(objects, arguments.begin());
  return enter(id, arguments);
}

bool Harness::enter(ir::FunctionId id, llvm::ArrayRef<Value> arguments) {
  if (stage.replay && context.steps == 0 && !stage.replay->mayRun(stage.steps, id))
    return false;
  if (stage.focus && context.steps == 0 && !stage.focus->contains(id))
    return false;
  if (stage.harnessSteps > ModuleBudget) {
    stage.program.concede("the harnesses of a file spent their budget, and this call is not made",
                          id);
    stage.unfinished.insert(id);
    return false;
  }
  context.hasSpentBudget = false;
  for (State &state : std::exchange(states, {}))
    for (State &exit : interpreter.runEntry(id, arguments, std::move(state), CallBudget))
      if (!exit.hasFailed && !exit.isUnwinding)
        states.push_back(std::move(exit));
  merge(context, states);
  if (states.empty() && context.hasSpentBudget)
    stage.unfinished.insert(id);
  return !states.empty();
}

} // namespace streamtidy::engine
