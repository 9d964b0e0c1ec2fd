// Blocks and instructions. Each instruction runs on all the paths that have reached it.

#include "symex/Interpreter.h"

#include "ir/Builder.h"
#include "symex/Integers.h"
#include "symex/Paths.h"
#include "symex/Storage.h"
#include "symex/UnseenCall.h"

namespace streamtidy::engine {
namespace {

using ir::Opcode;

/// `i % n` with a small i is taken to be i, so that the first iterations use different slots.
constexpr int64_t LargestUnwrappedIndex = 7;
constexpr uint32_t InstructionsBetweenSweeps = 32;
constexpr uint64_t InitializerBudget = 3000;

bool catches(const Program &program, ir::TypeId handler, ir::TypeId thrown, unsigned depth = 0) {
  constexpr unsigned DeepestBase = 16;
  const auto strip = [&](ir::TypeId id) -> const ir::Type & {
    return program.type(id).kind == ir::Type::Kind::Pointer ? program.pointee(id)
                                                            : program.type(id);
  };
  const ir::Type &wanted = strip(handler);
  const ir::Type &given = strip(thrown);
  if (wanted.name == given.name ||
      (wanted.name == "std::exception" && given.name.starts_with("std::")))
    return true;
  return depth < DeepestBase && llvm::any_of(
                                    given.fields,
                                    [&](ir::FieldId id) {
                                      const ir::Field &field = program.module.fields[id];
                                      return field.isBase &&
                                             catches(program, handler, field.type, depth + 1);
                                    });
}

Space spaceOf(const ir::Global &global) {
  switch (global.space) {
  case ir::Global::Space::Device:
    return Space::Device;
  case ir::Global::Space::Managed:
    return Space::Managed;
  default:
    return Space::Static;
  }
}

size_t addressOperands(Opcode opcode) {
  switch (opcode) {
  case Opcode::CopyBytes:
    return 2;
  case Opcode::Load:
  case Opcode::Store:
  case Opcode::ZeroBytes:
  case Opcode::Deallocate:
  case Opcode::EndLifetime:
    return 1;
  default:
    return 0;
  }
}

} // namespace

void Interpreter::assign(State &state, ir::Register reg, Value value) {
  auto &registers = state.registers;
  const auto place =
      llvm::partition_point(registers, [&](const auto &entry) { return entry.first < reg; });
  if (place != registers.end() && place->first == reg)
    place->second = value;
  else
    registers.insert(place, {reg, value});
}

Value Interpreter::globalAddress(ir::GlobalId id) {
  if (const auto known = globals.find(id); known != globals.end())
    return known->second;
  Values &values = context.values;
  const ir::Global &global = context.program.module.globals[id];
  const Value address = values.object(spaceOf(global), global.name);
  globals[id] = address;
  if (const uint64_t size = context.program.type(global.type).size)
    values.editTraits(address).size = values.constant(size);
  values.editTraits(address).isGlobal = true;
  context.fields.noteGlobal(address, id);
  if (!context.program.isConstant(id))
    return address;

  State blank;
  Storage(context, blank).zero(address, values.constant(Cell::Endless));
  std::optional<States> exits(std::in_place, 1, blank);
  if (global.initializer != ir::None && context.program.function(global.initializer).hasBody()) {
    const std::optional<Value> detachedSince = std::exchange(context.detachedSince, {});
    exits = invoke(
        {.calleeId = global.initializer, .callee = &context.program.function(global.initializer)},
        std::move(blank), context.steps + InitializerBudget);
    context.detachedSince = detachedSince;
    if (!exits)
      context.concede("a constant's initializer spent its budget");
  }
  if (exits && !exits->empty())
    for (const Memory::Entry &object : exits->front().memory.objects())
      if (object.base == address ||
          (object.base > address && values.traits(object.base).space == Space::Heap))
        context.constants.edit(object.base) = *object.cells;
  return address;
}

Value Interpreter::operand(Frame &frame, const State &state, ir::Operand operand) {
  Values &values = context.values;
  using enum ir::Operand::Kind;
  switch (operand.kind) {
  case Absent:
    return {};
  case Register: {
    const auto entry = llvm::partition_point(
        state.registers, [&](const auto &e) { return e.first < operand.value; });
    if (entry == state.registers.end() || entry->first != operand.value)
      return values.blurred();
    return settle(context, state, entry->second);
  }
  case Constant:
    return values.constant(operand.value);
  case Local: {
    Value &address = frame.locals[operand.value];
    if (address == Value{}) {
      const ir::Variable &variable = frame.function.locals[operand.value];
      address = values.object(Space::Stack, variable.name);
      values.editTraits(address).size = values.constant(context.program.type(variable.type).size);
    }
    return address;
  }
  case Global:
    return globalAddress(operand.value);
  case Function:
    return values.atom(Kind::Function, operand.value);
  case String:
    return values.atom(Kind::String, operand.value);
  case VTable:
    return values.atom(Kind::VTable, operand.value);
  }
  return {};
}

Value Interpreter::arithmetic(const ir::Instruction &instruction, Value a, Value b, State &state) {
  Values &values = context.values;
  const Opcode opcode = instruction.opcode;
  const ir::Type &type = context.program.type(instruction.type);
  Integers integers(values, state.constraints);
  if (instruction.hasOperandType())
    return integers.compare(opcode, a, b, context.program.type(instruction.index));
  if (type.isUnsigned &&
      (opcode == Opcode::Divide || opcode == Opcode::Remainder || opcode == Opcode::ShiftRight)) {
    a = integers.wrap(a, type);
    b = integers.wrap(b, type);
  }
  if (opcode == Opcode::Remainder)
    noteWrap(values.asConstant(b).value_or(0));
  if (const std::optional<int64_t> mask = values.asConstant(b);
      opcode == Opcode::BitAnd && mask && llvm::isMask_64(*mask))
    noteWrap(static_cast<uint64_t>(*mask) + 1);
  if (values.asConstant(a) && values.asConstant(b))
    if (const auto result =
            ir::fold(opcode, *values.asConstant(a), *values.asConstant(b), type.isUnsigned))
      return values.constant(*result);
  const auto assumeAtLeast = [&](Value value, int64_t least) {
    if (state.constraints.range(values, value).high < least || values.is(value, Vague) ||
        values[value].choiceCount > 0)
      return false;
    return state.constraints.assumeWithin(values, value, {.low = least});
  };
  switch (opcode) {
  case Opcode::Add:
    return values.add(a, b);
  case Opcode::Subtract:
    return values.subtract(a, b);
  case Opcode::Multiply:
    return values.multiply(a, b);
  case Opcode::Divide:
    if (!values.asConstant(b))
      assumeAtLeast(b, 1);
    return values.divide(a, b);
  case Opcode::Remainder:
    if (const auto index = values.asConstant(a); index && !values.asConstant(b) && *index >= 0 &&
                                                 *index <= LargestUnwrappedIndex &&
                                                 assumeAtLeast(b, *index + 1)) {
      context.concede("a small index is taken not to wrap");
      return a;
    }
    return values.remainder(a, b);
  case Opcode::BitAnd:
    return values.bitAnd(a, b);
  case Opcode::BitOr:
    return values.bitOr(a, b);
  case Opcode::BitXor:
    return values.bitXor(a, b);
  default:
    return values.shift(a, b, opcode == Opcode::ShiftLeft);
  }
}

/// The text of a literal is a number that tells which.
Value Interpreter::intrinsic(const ir::Instruction &instruction, llvm::ArrayRef<Value> operands) {
  constexpr int64_t FirstText = 1 << 20;
  Values &values = context.values;
  const auto which = static_cast<ir::Intrinsic>(instruction.index);
  const Node &first = values[operands.front()];
  const std::vector<std::string> &strings = context.program.module.strings;
  const auto literalOf = [&](Value text) -> const std::string * {
    const auto index = static_cast<uint64_t>(values.asConstant(text).value_or(0)) - FirstText;
    return index < strings.size() ? &strings[index] : nullptr;
  };
  if (which == ir::Intrinsic::Differs) {
    // `name != ""` is `!name.empty()`.
    const std::string *right = literalOf(operands[1]);
    return values.isNonZero(right && right->empty()
                                ? intrinsic({.index = uint32_t(ir::Intrinsic::Length)}, operands[0])
                                : values.subtract(operands[0], operands[1]));
  }
  if (first.kind == Kind::Select && operands.size() == 1)
    return values.select(first.operand(0), intrinsic(instruction, first.operand(1)),
                         intrinsic(instruction, first.operand(2)));
  if (which == ir::Intrinsic::Text && first.kind == Kind::String)
    return values.constant(FirstText + first.number);
  if (const std::string *literal = literalOf(operands[0]);
      literal && which == ir::Intrinsic::Length)
    return values.constant(literal->size());
  Value result = values.atom(Kind::Apply, instruction.index << 8 | 0xff, operands);
  // An array of ours may hold other characters each time.
  if (const Value base = values.base(operands.front()); which == ir::Intrinsic::Text &&
                                                        values.kind(base) == Kind::Object &&
                                                        !context.constants.find(base))
    result = context.repeats.unknown(result);
  applyType(context, result, instruction.type);
  return result;
}

Value Interpreter::load(Site site, Value address, State &state) {
  Values &values = context.values;
  const ir::TypeId type = site.instruction->type;
  const Value size = values.constant(context.program.type(type).size);
  // A parameter that was read through is not null, whatever later tests it.
  if (const Value base = values.base(address);
      values.traits(base).isParameter && values.traits(base).isPointer && !context.detachedSince)
    if (state.constraints.range(values, base).high > 0)
      (void)state.constraints.assume(values, base, true);
  if (site.instruction->isVolatile && !context.detachedSince) {
    const Value current = values.blurred();
    noteThreadMayBlock(context, state);
    context.tell(&Domain::poll, state, address, current);
    // What another thread can change was passed out of view, and is no longer a known number.
    const Value known = Storage(context, state).load(address, type);
    if (values.kind(values.base(address)) == Kind::Object && values.asConstant(known))
      return known;
    applyType(context, current, type);
    return current;
  }
  if (accessMemory(context, state, {site, address, size}))
    return Storage(context, state).load(address, type);
  // Of memory that is not tracked, only pointers are followed.
  if (context.program.isAddress(type))
    return Storage(context, state).load(atOrigin(values, address, *context.detachedSince), type);
  const Value data = values.blurred();
  if (site.instruction->isVolatile)
    context.tell(&Domain::poll, state, address, data);
  return data;
}

void Interpreter::changeMemory(Frame &frame, const ir::Instruction &instruction, State &state) {
  Values &values = context.values;
  const Site site{frame.id, &instruction};
  const auto at = [&](size_t index) { return operand(frame, state, instruction.operands[index]); };
  const Value address = at(0);
  const auto size = static_cast<int64_t>(context.program.type(instruction.type).size);
  Storage storage(context, state);
  switch (instruction.opcode) {
  case Opcode::Store:
    // A volatile store is a signal to running work, not a race with it.
    if ((instruction.isVolatile && !context.detachedSince) ||
        accessMemory(context, state, {site, address, values.constant(size), true}))
      storage.store(address, at(1), instruction.type);
    return;
  case Opcode::CopyBytes: {
    const bool isKnown = accessMemory(context, state, {site, at(1), at(2)});
    if (accessMemory(context, state, {site, address, at(2), true}))
      storage.copy(address, isKnown || !values.is(at(1), Sweeping) ? at(1) : values.blurred(),
                   at(2));
    // Bytes that nothing has read yet would hide which handle a member is given.
    if (const ir::TypeId handle = context.program.handleIn(instruction.type);
        handle != ir::None && !context.detachedSince && at(2) == values.constant(size) &&
        context.fields.keyOf(address))
      storage.store(address, storage.load(address, handle), handle);
    return;
  }
  case Opcode::ZeroBytes:
    if (accessMemory(context, state, {site, address, at(1), true}))
      storage.zero(address, at(1));
    return;
  case Opcode::Deallocate:
    return endLifetime(context, state, site, address);
  default:
    if (instruction.operands[0].kind == ir::Operand::Kind::Local)
      return endLifetime(context, state, site, address);
    return storage.discard(address, size);
  }
}

Value Interpreter::compute(Frame &frame, const ir::Instruction &instruction, State &state) {
  Values &values = context.values;
  const auto at = [&](size_t index) { return operand(frame, state, instruction.operands[index]); };
  switch (instruction.opcode) {
  case Opcode::Move:
    return Integers(values, state.constraints)
        .convert(at(0), context.program.type(instruction.index),
                 context.program.type(instruction.type));
  case Opcode::Unknown: {
    if (!instruction.operands.empty() && !context.detachedSince)
      return intrinsic(instruction,
                       llvm::map_to_vector<3>(llvm::seq(instruction.operands.size()), at));
    // An unknown number is like an input. A pointer or a flag is one that the frontend lost.
    const ir::Type::Kind kind = context.program.type(instruction.type).kind;
    const bool isNumber = kind == ir::Type::Kind::Float || kind == ir::Type::Kind::Integer;
    const Value unknown = isNumber && !context.detachedSince ? values.fresh() : values.blurred();
    applyType(context, unknown, instruction.type);
    return unknown;
  }
  case Opcode::FieldAddress: {
    const Value address =
        values.add(at(0), context.program.module.fields[instruction.index].offset);
    context.fields.noteField(address, instruction.index);
    return address;
  }
  case Opcode::Load: {
    const Site site{frame.id, &instruction};
    const Value address = at(0);
    Value loaded = load(site, address, state);
    if (context.program.isHandle(instruction.type))
      context.tell(&Domain::load, state, site, address, loaded);
    return loaded;
  }
  case Opcode::Allocate: {
    const Value block = values.object(Space::Heap);
    values.editTraits(block).size = at(0);
    if (instruction.operands.size() > 1 && at(1) == values.constant(1))
      Storage(context, state).zero(block, values.constant(Cell::Endless));
    return block;
  }
  case Opcode::ExceptionMatches:
    return values.constant(catches(context.program, instruction.type, state.exception.type));
  case Opcode::BeginCatch:
    state.isUnwinding = false;
    return state.exception.address;
  case Opcode::Store:
  case Opcode::CopyBytes:
  case Opcode::ZeroBytes:
  case Opcode::Deallocate:
  case Opcode::EndLifetime:
    changeMemory(frame, instruction, state);
    return {};
  default: {
    // Only `++` and `+=` compute in a type that is smaller than int.
    const Value result = arithmetic(instruction, at(0), at(1), state);
    const ir::Type &type = context.program.type(instruction.type);
    const bool mayCarry = instruction.opcode <= Opcode::Multiply && type.size < 4;
    return mayCarry ? Integers(values, state.constraints).wrap(result, type) : result;
  }
  }
}

void Interpreter::splitOnElement(Frame &frame, const ir::Instruction &load, States &states) {
  for (size_t index = states.size(); index-- > 0;) {
    const Value address = operand(frame, states[index], load.operands[0]);
    for (Value test : Storage(context, states[index]).elementTests(address, load.type)) {
      State chosen = states[index];
      if (!chosen.constraints.assume(context.values, test, true))
        continue;
      if (!states[index].constraints.assume(context.values, test, false)) {
        states[index] = std::move(chosen);
        break;
      }
      states.push_back(std::move(chosen));
    }
  }
}

void Interpreter::observe(Frame &frame, const ir::Instruction &instruction, Value &result,
                          State &state) {
  if (!context.observer.followsValues() || context.detachedSince)
    return;
  const auto operands = llvm::map_to_vector<4>(
      instruction.operands, [&](ir::Operand given) { return operand(frame, state, given); });
  context.observer.afterInstruction(context, {frame.id, &instruction}, operands, result, state);
}

void Interpreter::execute(Frame &frame, const ir::Instruction &instruction, States &states) {
  if (instruction.opcode == Opcode::Call)
    return call(frame, instruction, states);
  if (instruction.opcode == Opcode::Launch)
    return launch(frame, instruction, states);
  if (instruction.opcode == Opcode::Assume) {
    llvm::erase_if(states, [&](State &state) {
      const Value condition = operand(frame, state, instruction.operands[0]);
      return !context.values.is(condition, Blurred) &&
             !state.constraints.assume(context.values, condition, true);
    });
    return;
  }
  const size_t before = states.size();
  for (size_t which = 0; which < addressOperands(instruction.opcode); ++which) {
    for (size_t index = states.size(); index-- > 0;) {
      const Value address = operand(frame, states[index], instruction.operands[which]);
      if (context.values[address].choiceCount == 0)
        continue;
      State state = std::move(states[index]);
      states.erase(states.begin() + index);
      decide(context, std::move(state), address, states);
    }
  }
  if (instruction.opcode == Opcode::Load)
    splitOnElement(frame, instruction, states);
  for (State &state : states) {
    Value result = compute(frame, instruction, state);
    observe(frame, instruction, result, state);
    if (instruction.result != ir::None)
      assign(state, instruction.result, result);
  }
  if (states.size() > before)
    merge(context, states);
}

void Interpreter::send(Frame &frame, ir::BlockId target, State state) {
  const Position position = frame.order.positionOf(target);
  llvm::erase_if(state.registers,
                 [&](const auto &entry) { return !frame.order.isLiveInto(entry.first, position); });
  frame.inbox[position].push_back(std::move(state));
  // A label that thousands of checks jump to must not keep thousands of states.
  constexpr size_t MostWaiting = 32;
  if (frame.inbox[position].size() > MostWaiting)
    merge(context, frame.inbox[position]);
}

void Interpreter::unwind(Frame &frame, ir::BlockId target, State state) {
  state.isUnwinding = true;
  if (target != ir::None)
    send(frame, target, std::move(state));
  else if (!frame.function.isNoexcept)
    frame.exits.push_back(std::move(state));
}

void Interpreter::branch(Frame &frame, Position position, const ir::Instruction &instruction,
                         State state) {
  Values &values = context.values;
  const Site site{frame.id, &instruction};
  const auto take = [&](State path, Value condition, bool isTaken, bool isFork) {
    const ir::BlockId target = isTaken ? instruction.target : instruction.otherwise;
    const Position to = frame.order.positionOf(target);
    const Position other =
        frame.order.positionOf(isTaken ? instruction.otherwise : instruction.target);
    if (isFork && (!assume(context, path, condition, isTaken) ||
                   (!repeatsExitTest(frame, instruction, context.repeats.original(condition)) &&
                    !assumeOriginal(context, path, condition, isTaken))))
      return;
    if (!admitLoopEdge(frame, position, to, other, isFork ? std::optional(condition) : std::nullopt,
                       path))
      return;
    context.observer.onBranch(context, site, condition, isTaken, path);
    if (const Loop *loop = frame.loop;
        isFork && loop && loop->iteration == 0 && position == loop->head && other != loop->head &&
        loop->contains(other) && !loop->contains(to) && !path.hasFailed)
      return skipLoop(frame, target, std::move(path));
    send(frame, target, std::move(path));
  };
  Value merged = asBoundTest(frame, instruction, operand(frame, state, instruction.operands[0]));
  // `while (!queue.empty())` ends, though an unseen getter is guessed to give one answer.
  if (!values.asConstant(merged) && !values.is(merged, Repeated) &&
      repeatsExitTest(frame, instruction, merged) && values.findAtom(merged, [&](Value atom) {
        return values.kind(atom) == Kind::Apply && values.traits(atom).origin.isValid();
      }))
    merged = values.isNonZero(values.fresh());
  if (const std::optional<bool> isTrue = state.constraints.truth(values, merged))
    return take(std::move(state), merged, *isTrue, false);

  States decided;
  decide(context, std::move(state), merged, decided);
  for (State &path : decided) {
    Value condition = settle(context, path, merged);
    if (const std::optional<bool> isTrue = path.constraints.truth(values, condition)) {
      take(std::move(path), condition, *isTrue, false);
      continue;
    }
    if (values[condition].choiceCount > 0) {
      context.concede("a branch depends on too many merges, and proves nothing");
      condition = values.blurred();
    }
    context.steps += 4;
    if (!frame.function.isSystem)
      context.tell(&Domain::fork, path, condition);
    take(path, condition, true, true);
    take(std::move(path), condition, false, true);
  }
}

void Interpreter::leaveBlock(Frame &frame, Position position, const ir::Instruction &instruction,
                             State state) {
  const Site site{frame.id, &instruction};
  const bool hasOperand = !instruction.operands.empty() && instruction.operands[0].isPresent();
  switch (instruction.opcode) {
  case Opcode::Jump:
    return send(frame, instruction.target, std::move(state));
  case Opcode::Branch:
    return branch(frame, position, instruction, std::move(state));
  case Opcode::Return:
    state.returned = hasOperand ? operand(frame, state, instruction.operands[0]) : Value{};
    state.exit = site;
    frame.exits.push_back(std::move(state));
    return;
  case Opcode::Throw:
    if (hasOperand)
      state.exception = {instruction.type, operand(frame, state, instruction.operands[0]), site};
    else if (!state.exception.thrown.isValid())
      state.exception.thrown = site;
    state.exception.through = &instruction;
    context.tell(&Domain::raise, state);
    [[fallthrough]];
  case Opcode::Unwind:
    return unwind(frame, instruction.target, std::move(state));
  default:
    return context.observer.onAbort(context, site, state);
  }
}

void Interpreter::runBlock(Frame &frame, Position position) {
  States states = std::exchange(frame.inbox[position], {});
  const auto &instructions = frame.function.blocks[frame.order.blockAt(position)].instructions;
  context.running = {frame.id, &instructions.front()};
  merge(context, states);
  for (uint32_t index = 0; index + 1 < instructions.size() && !states.empty(); ++index) {
    context.steps += states.size();
    if (context.steps > frame.stepLimit) {
      frame.isAborted = true;
      return;
    }
    context.running.instruction = &instructions[index];
    execute(frame, instructions[index], states);
    if (index % InstructionsBetweenSweeps == InstructionsBetweenSweeps - 1)
      for (State &state : states)
        llvm::erase_if(state.registers, [&](const auto &entry) {
          return frame.order.isDeadAfter(entry.first, position, index);
        });
  }
  context.steps += states.size();
  frame.isAborted |= context.steps > frame.stepLimit;
  context.running.instruction = &instructions.back();
  for (State &state : states)
    leaveBlock(frame, position, instructions.back(), std::move(state));
}

void Interpreter::runBlocks(Frame &frame, Position begin, Position end) {
  for (Position position = begin; position < end && !frame.isAborted;) {
    if (const Position loopEnd = frame.order.loopEnd(position)) {
      runLoop(frame, position);
      position = loopEnd;
      continue;
    }
    if (!frame.inbox[position].empty())
      runBlock(frame, position);
    ++position;
  }
}

} // namespace streamtidy::engine
