// Calls: finding the target, choosing between its model, its body and knowing nothing, and
// dividing the budget so that one costly callee does not starve the code after it.

#include "symex/Interpreter.h"

#include "symex/Paths.h"
#include "symex/Storage.h"
#include "symex/UnseenCall.h"

namespace streamtidy::engine {
namespace {

constexpr unsigned DeepestCall = 48;
/// For a callee that only computes; ten times that while it might touch memory in use.
constexpr uint64_t PlainCallBudget = 4000;
constexpr uint64_t LeastCallBudget = 20'000;
/// Or each caller above a long function, up to `main`, would spend its own budget on it again.
constexpr uint64_t OtherFileBudget = 40'000;
constexpr uint64_t DetachedBudget = 4000;
/// After these, a detached body is taken to be too long for any arguments.
constexpr unsigned MostOverruns = 3;
/// For all the detached bodies of one entry point.
constexpr uint64_t AllDetachedBudget = 1'000'000;

} // namespace

llvm::SmallVector<Value, 6> Interpreter::unknownArguments(ir::FunctionId id) {
  const ir::Function &function = context.program.function(id);
  llvm::SmallVector<Value, 6> arguments;
  for (const ir::Parameter &parameter : function.parameters) {
    const bool isThis = function.hasThis && arguments.empty();
    Traits &traits =
        context.values.editTraits(arguments.emplace_back(unknownOfType(context, parameter.type)));
    traits.name = isThis ? "this" : parameter.name;
    traits.isParameter = true;
    if (isThis)
      traits.bounds.low = 1;
  }
  return arguments;
}

States Interpreter::runEntry(ir::FunctionId id, llvm::ArrayRef<Value> arguments, State state,
                             uint64_t budget) {
  const ir::Function &function = context.program.function(id);
  Call entry{.calleeId = id,
             .callee = &function,
             .name = function.name,
             .arguments = {arguments.begin(), arguments.end()},
             .resultType = function.returnType};
  if (context.program.type(function.returnType).isAggregate())
    entry.destination = unknownOfType(context, function.returnType);
  std::optional<States> exits = invoke(entry, std::move(state), context.steps + budget);
  if (!exits)
    context.concede("an entry point spent its budget", context.program.operationsUnder(id));
  context.hasSpentBudget |= !exits;
  context.steps += std::exchange(detachedSteps, 0);
  return std::move(exits).value_or(States{});
}

bool Interpreter::runDetached(ir::FunctionId id, llvm::ArrayRef<Value> arguments, Site site,
                              Value since, const State &state) {
  if (coverage.overruns.lookup(id) == MostOverruns) {
    context.concede("a kernel or host function was too long three times, and is not run again", 1);
    return false;
  }
  if (detachedSteps > AllDetachedBudget) {
    context.concede("the kernels of an entry point spent their budget", 1);
    context.hasSpentBudget = true;
    return false;
  }
  const uint64_t start = context.steps;
  const unsigned outerLoops = std::exchange(loopDepth, 0);
  const bool hadSpentBudget = context.hasSpentBudget;
  const Call body{.site = site,
                  .calleeId = id,
                  .callee = &context.program.function(id),
                  .arguments = {arguments.begin(), arguments.end()}};
  context.detachedSince = since;
  const bool isComplete = invoke(body, {.memory = state.memory, .constraints = state.constraints},
                                 start + DetachedBudget)
                              .has_value();
  context.detachedSince.reset();
  coverage.overruns[id] += !isComplete;
  if (!isComplete)
    context.concede("a kernel or host function is too long to run", 1);
  loopDepth = outerLoops;
  context.hasSpentBudget = hadSpentBudget;
  detachedSteps += std::exchange(context.steps, start) - start;
  return isComplete;
}

void Interpreter::finishInvocation(Frame &frame, const Call &call, Value born) {
  for (State &state : frame.exits) {
    state.registers.clear();
    for (Value local : frame.locals)
      if (local != Value{})
        endLifetime(context, state, state.isUnwinding ? state.exception.thrown : state.exit, local);
  }
  context.tell(&Domain::exit, frame.exits, Return{frame.id, born, call.destination});
  if (!context.observer.followsErrorPaths())
    llvm::erase_if(frame.exits, [&](const State &state) {
      return state.hasFailed && !context.has(state, Concern::ErrorPath);
    });
  merge(context, frame.exits, MergePoint::Return);
}

std::optional<States> Interpreter::invoke(const Call &call, State state, uint64_t stepLimit) {
  const ir::Function &function = *call.callee;
  const Value born = context.values.watermark();
  Frame frame{static_cast<FrameId>(context.invocations.size()), function,
              context.program.blockOrder(call.calleeId), stepLimit, current};
  // Cleanups are shared among the calls that may throw, so one stands at the call that did.
  context.invocations.push_back({call.calleeId, state.isUnwinding && call.site.isValid()
                                                    ? Site{call.site.frame, state.exception.through}
                                                    : call.site});
  context.arguments.emplace_back(llvm::ArrayRef(call.arguments))
      .push_back(call.destination.value_or(Value{}));
  coverage.entered.insert(call.calleeId);
  frame.inbox.resize(frame.order.size());
  frame.locals.resize(function.locals.size());

  // The caller's registers and exception wait here, outside the paths that fork.
  const auto callerRegisters = std::exchange(state.registers, {});
  const bool wasUnwinding = std::exchange(state.isUnwinding, false);
  const Exception callerException = state.exception;
  for (size_t index = 0; index < function.parameters.size(); ++index)
    state.registers.emplace_back(index, index < call.arguments.size() ? call.arguments[index]
                                                                      : context.values.blurred());
  if (call.destination)
    state.registers.emplace_back(function.parameters.size(), *call.destination);
  context.tell(&Domain::enter, state, call, frame.id);

  frame.inbox[0].push_back(std::move(state));
  current = &frame;
  ++callDepth;
  const Site running = context.running;
  runBlocks(frame, 0, frame.order.size());
  --callDepth;
  current = frame.caller;
  finishInvocation(frame, call, born);
  if (current)
    context.running = running;
  if (frame.isAborted)
    return std::nullopt;
  coverage.finished.insert(call.calleeId);

  // An exception out of a cleanup that runs during unwinding ends the process.
  llvm::erase_if(frame.exits, [&](const State &exit) { return exit.isUnwinding && wasUnwinding; });
  for (State &exit : frame.exits) {
    exit.registers = callerRegisters;
    if (!exit.isUnwinding)
      exit.exception = callerException;
  }
  return std::move(frame.exits);
}

std::optional<States> Interpreter::runCallee(const Call &call, State state, uint64_t budget) {
  const uint64_t limit = context.steps + budget;
  return invoke(call, std::move(state), current ? std::min(limit, current->stepLimit) : limit);
}

bool Interpreter::isTooCostly(ir::FunctionId id) const {
  return tooCostlyHere.contains(id) ||
         (coverage.tooCostly.contains(id) && !coverage.finished.contains(id));
}

std::optional<uint64_t> Interpreter::budgetFor(const Call &call, const State &state) const {
  unsigned recursions = 0;
  for (const Frame *frame = current; frame; frame = frame->caller)
    recursions += &frame->function == call.callee;
  // A library's helper may be entered again through a callback, with other arguments.
  if (callDepth >= DeepestCall || recursions > (call.callee->isSystem ? 2U : 0U))
    return std::nullopt;
  const uint64_t remaining = current->stepLimit - std::min(current->stepLimit, context.steps);
  if (context.detachedSince || call.callee->isSystem || call.callee->blocks.size() == 1)
    return remaining;
  const bool isPlain =
      !(context.program.info(call.calleeId).summary & (IsTracked | Waits | CallsPointer));
  if (isPlain && context.has(state, Concern::HostMemory))
    return std::min(remaining, 10 * PlainCallBudget);
  // Skipping it would give up pending work, and a loop that was endless for another entry point may
  // be short for this one.
  const bool deservesRetry = isPlain && context.has(state, Concern::Work);
  if (deservesRetry ? tooCostlyHere.contains(call.calleeId) : isTooCostly(call.calleeId))
    return std::nullopt;
  // These only compute, but a constructor may store a handle and a lambda may choose among some.
  if (isPlain && (call.callee->kind == ir::Function::Kind::Constructor ||
                  call.callee->kind == ir::Function::Kind::Lambda))
    return std::min(remaining, 4 * PlainCallBudget);
  if (isPlain)
    return std::min(remaining, PlainCallBudget);
  const uint64_t share = std::min(remaining, std::max(LeastCallBudget, remaining * 2 / 3));
  const ir::Location place = call.callee->location;
  const bool isInOtherFile = place.isValid() && place.file != current->function.location.file &&
                             context.program.module.files[place.file].isLinkedSource;
  return isInOtherFile ? std::min(share, OtherFileBudget) : share;
}

States Interpreter::dispatch(const Call &call, bool isTargetKnown, State state) {
  if (context.runOperation)
    return context.runOperation(call, std::move(state));
  const Program &program = context.program;
  const models::FunctionModel *model =
      call.callee ? program.info(call.calleeId).model : program.modelOfPointer(call.name);
  if (model)
    return context.applyModel(*this, call, *model, std::move(state));

  if (isTargetKnown && call.callee->kind == ir::Function::Kind::Thread)
    return runThread(call, std::move(state));
  if (isTargetKnown && program.isReadFromBody(call.calleeId) &&
      !context.observer.skips(call, state)) {
    const bool isTracked = program.info(call.calleeId).summary & IsTracked;
    const std::optional<uint64_t> budget = budgetFor(call, state);
    if (budget && context.steps + *budget >= current->stepLimit) {
      // If this runs out, so has the caller, and no fallback is needed.
      std::optional<States> exits = invoke(call, std::move(state), current->stepLimit);
      current->isAborted |= !exits;
      return std::move(exits).value_or(States{});
    }
    if (budget) {
      if (std::optional<States> exits = invoke(call, state, context.steps + *budget))
        return std::move(*exits);
      coverage.tooCostly.insert(call.calleeId);
      tooCostlyHere.insert(call.calleeId);
    }
    context.concede(
        isTooCostly(call.calleeId)
            ? llvm::StringLiteral("a callee spent its budget, and counts as unseen")
            : llvm::StringLiteral("a callee is recursive or too deep, and counts as unseen"),
        program.operationsUnder(call.calleeId));
    context.hasSpentBudget |= isTracked && isTooCostly(call.calleeId);
  }
  applyUnseenCall(context, call, state);
  States result;
  // What a `std::function` holds is the caller's code, which may throw.
  if (!call.callee && current->function.isImplicit && context.has(state, Concern::Exception)) {
    State &thrown = result.emplace_back(state);
    thrown.isUnwinding = true;
    thrown.exception = {.thrown = call.site};
    context.tell(&Domain::raise, thrown);
  }
  result.push_back(std::move(state));
  return result;
}

Call Interpreter::resolveCall(Frame &frame, const ir::Instruction &instruction, State &state,
                              bool &isTargetKnown) {
  const Program &program = context.program;
  Values &values = context.values;
  const ir::CallSite &details = frame.function.callSites[instruction.index];
  Call call{.site = {frame.id, &instruction},
            .details = &details,
            .name = details.pointerName,
            .resultType = instruction.type};
  for (const ir::Operand &argument : llvm::drop_begin(instruction.operands))
    call.arguments.push_back(operand(frame, state, argument));
  if (details.destination.isPresent())
    call.destination = operand(frame, state, details.destination);

  const Value target = operand(frame, state, instruction.operands[0]);
  // The one target in view stands for those out of view only if it does something to track. A mock
  // that does nothing would hide the wait that the real one makes.
  const auto isTracked = [&](ir::FunctionId id) {
    return id != ir::None && program.info(id).summary & IsTracked;
  };
  if (values.kind(target) == Kind::Function) {
    call.calleeId = values[target].number;
  } else if (values.kind(target) == Kind::Initial && !program.modelOfPointer(call.name)) {
    const std::optional<FieldKey> key = context.fields.keyOf(values[target].operand(0));
    if (key && key->depth == 0 && isTracked(program.callTargets.soleTarget(key->id, key->isGlobal)))
      call.calleeId = program.callTargets.soleTarget(key->id, key->isGlobal);
  }
  isTargetKnown = call.calleeId != ir::None;
  if (!isTargetKnown)
    return call;
  if (details.isVirtual && !call.arguments.empty()) {
    const Value table = settle(context, state, Storage(context, state).load(call.arguments[0]));
    // With no override in view, the body at hand is the best guess.
    isTargetKnown = !program.info(call.calleeId).isOverridden;
    std::optional<ir::VTable::Entry> entry;
    if (values.kind(table) == Kind::VTable) {
      for (const ir::VTable::Entry &each : program.module.vtables[values[table].number].entries)
        if (!entry && each.declared == call.calleeId)
          entry = each;
    } else if (const auto sole = program.callTargets.soleOverride(call.calleeId);
               sole && isTracked(sole->target) && !program.info(call.calleeId).model) {
      entry = sole;
    }
    if (entry) {
      call.calleeId = entry->target;
      call.arguments[0] = values.add(call.arguments[0], entry->thisAdjustment);
      isTargetKnown = true;
    }
  }
  call.callee = &program.function(call.calleeId);
  call.name = call.callee->name;
  call.resultType = call.callee->returnType;
  return call;
}

void Interpreter::call(Frame &frame, const ir::Instruction &instruction, States &states) {
  const ir::CallSite &details = frame.function.callSites[instruction.index];
  States callers;
  for (State &state : states) {
    Value target = operand(frame, state, instruction.operands[0]);
    if (details.isVirtual && instruction.operands.size() > 1) {
      target = operand(frame, state, instruction.operands[1]);
      if (context.values[target].choiceCount == 0)
        target = Storage(context, state).load(target);
    }
    if (context.values[target].choiceCount == 0)
      callers.push_back(std::move(state));
    else
      decide(context, std::move(state), target, callers);
  }
  states.clear();

  for (State &caller : callers) {
    if (const Value thread = operand(frame, caller, instruction.operands[0]);
        finishedThreads.contains(thread.id)) {
      context.tell(&Domain::joinThread, caller, thread);
      states.push_back(std::move(caller));
      continue;
    }
    bool isTargetKnown = false;
    const Call resolved = resolveCall(frame, instruction, caller, isTargetKnown);
    context.observer.beforeCall(context, resolved, caller);
    const bool wasUnwinding = caller.isUnwinding;
    for (State &result : dispatch(resolved, isTargetKnown, std::move(caller))) {
      if (result.isUnwinding && !wasUnwinding) {
        result.exception.through = &instruction;
        unwind(frame, details.unwind, std::move(result));
        continue;
      }
      result.isUnwinding = wasUnwinding;
      context.observer.afterCall(context, resolved, result);
      if (instruction.result != ir::None)
        assign(result, instruction.result, result.returned);
      states.push_back(std::move(result));
    }
  }
  // The caller tests a result at once, so keeping the outcomes apart saves splitting them again.
  merge(context, states, instruction.result == ir::None ? MergePoint::Block : MergePoint::Return);
}

void Interpreter::launch(Frame &frame, const ir::Instruction &instruction, States &states) {
  enum : size_t { KernelAt, GridAt, BlockAt, StreamAt };
  for (const size_t which : {KernelAt, StreamAt}) {
    States decided;
    for (State &state : states) {
      const Value value = operand(frame, state, instruction.operands[which]);
      decide(context, std::move(state), value, decided);
    }
    states = std::move(decided);
  }
  for (State &state : states) {
    Call call{.site = {frame.id, &instruction},
              .details = &frame.function.callSites[instruction.index]};
    for (const ir::Operand &argument : llvm::drop_begin(instruction.operands))
      call.arguments.push_back(operand(frame, state, argument));
    Value kernel = operand(frame, state, instruction.operands[KernelAt]);
    context.tell(&Domain::launch, state, *this, kernel, call);
    observe(frame, instruction, kernel, state);
  }
  merge(context, states);
}

} // namespace streamtidy::engine
