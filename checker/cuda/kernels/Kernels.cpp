// A kernel's body runs once at each launch, with the launch's arguments and symbolic thread
// indices, so that offsets, guards, captures and struct members need no rules of their own.

#include "cuda/kernels/Kernels.h"

#include "cuda/order/Streams.h"
#include "cuda/resources/Resources.h"
#include "symex/Interpreter.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {
namespace {

/// For each buffer and mode in one launch.
constexpr size_t MostFootprints = 4;
constexpr int64_t DimensionSize = 4;

bool isPrivate(const Context &context, Value base) {
  const Recording &recording = *Machine::of(context).kernels.recording();
  const Values &values = context.values;
  if (values.kind(base) != Kind::Object)
    return false;
  // A kernel's by-value arguments are copies on the host's stack.
  const Space space = values.traits(base).space;
  if (space == Space::Stack)
    return recording.isKernel || base >= recording.since;
  return recording.isKernel ? space == Space::Static || space == Space::Unknown
                            : space == Space::Heap && base >= recording.since;
}

std::optional<Selection> selectionOf(Context &context, const Constraints &constraints) {
  Values &values = context.values;
  const Recording &recording = *Machine::of(context).kernels.recording();
  std::optional<Selection> selection;
  for (const Fact &fact : constraints.facts()) {
    if (!dependsOnData(values, fact.form, recording.since))
      continue;
    // Each launch names its data anew, so all of it gets one name.
    const Value test = values.rewrite(
        fact.form, [](const Node &node) { return node.flags & Blurred; },
        [&](Value atom) {
          return isData(values, atom, recording.since)
                     ? std::optional(values.named(Kind::Apply, "data"))
                     : std::nullopt;
        });
    selection = {recording.kernel, llvm::hash_combine(selection ? selection->tests : 0, test.id,
                                                      fact.range.low, fact.range.high)};
  }
  return selection;
}

void record(Context &context, const Constraints &constraints, Site site, Value address, Value bytes,
            Mode mode) {
  Recording &recording = *Machine::of(context).kernels.recording();
  Touch touch{footprintOf(context.values, constraints, address, bytes, recording.since,
                          recording.dimensions),
              mode};
  for (const Fact &fact : constraints.facts())
    if (context.values.kind(fact.form) == Kind::Choice && fact.form < recording.since &&
        !recording.atLaunch.find(fact.form))
      touch.guard.push_back({fact.form, fact.range.low != 0});
  if (recording.isKernel)
    touch.selection = selectionOf(context, constraints);
  touch.isSignal = site.instruction->isVolatile;
  if (mode == Mode::Write)
    llvm::erase_if(recording.touches, [&](const Touch &known) {
      return known.mode == Mode::Read && known.footprint == touch.footprint &&
             known.guard == touch.guard;
    });
  size_t similar = 0;
  for (const Touch &known : recording.touches) {
    if (known.footprint.buffer != touch.footprint.buffer || known.mode != mode)
      continue;
    if (known.footprint == touch.footprint && (known.guard.empty() || known.guard == touch.guard))
      return;
    ++similar;
  }
  // A loop's last iteration stands for the rest, so the newest footprint matters most.
  if (similar >= MostFootprints) {
    context.concede("a kernel uses one buffer in too many ways, and one is dropped", 1);
    recording.touches.erase(
        std::prev(llvm::find_if(llvm::reverse(recording.touches), [&](const Touch &known) {
                    return known.footprint.buffer == touch.footprint.buffer && known.mode == mode;
                  }).base()));
  }
  recording.touches.push_back(std::move(touch));
}

void setUpIndices(Context &context, State &state, const Launch &launch, Recording &recording) {
  Values &values = context.values;
  const auto sizeAt = [&](size_t which, int64_t axis) {
    if (launch.shape)
      if (const Cells *cells = state.memory.find(values.base((*launch.shape)[which]))) {
        const Address at = values.split(values.add((*launch.shape)[which], axis * DimensionSize));
        const Cells found =
            slice(values, *cells, at.variable, at.constant, at.constant + DimensionSize);
        if (!found.empty())
          return settle(context, state,
                        found[0].isMirror ? initialValue(values, found[0].value) : found[0].value);
      }
    return axis == 0 ? values.fresh() : values.constant(1);
  };
  for (int64_t axis = 0; axis < 3; ++axis) {
    // The block's size bounds threadIdx, and the grid's bounds blockIdx.
    for (const size_t level : {0, 1}) {
      Value count = sizeAt(1 - level, axis);
      if (values[count].choiceCount > 0 || values.is(count, Vague))
        count = values.fresh();
      recording.indices[6 + 3 * level + axis] = count;
      const std::optional<int64_t> known = values.asConstant(count);
      if (known && *known <= 1)
        continue;
      const Value index = values.fresh(Kind::Symbol, Sweeping);
      values.editTraits(index).bounds = {0, known ? *known - 1 : Interval::Highest};
      recording.indices[3 * level + axis] = index;
      recording.dimensions.push_back({index, count});
    }
  }
}

/// Without a body, a pointer to const is read and any other may be written, from its start.
void addTouchesBySignature(Context &context, State &state, const Launch &launch,
                           const ir::Function *kernel, bool onlyReads,
                           std::vector<Touch> &touches) {
  Values &values = context.values;
  const auto add = [&](Value pointer, ir::TypeId type, llvm::StringRef text) {
    const bool isRead = onlyReads || context.program.pointee(type).isConst;
    if (onlyReads && llvm::any_of(touches, [&](const Touch &t) {
          return t.footprint.buffer == values.base(pointer);
        }))
      return;
    const size_t first = touches.size();
    addTouch(context, state, touches, pointer, values.constant(1),
             isRead ? Mode::Read : Mode::Write, text);
    for (Touch &touch : llvm::drop_begin(touches, first))
      touch.isPresumed = onlyReads;
  };
  for (auto [index, argument] : llvm::enumerate(launch.arguments)) {
    if (!kernel || index >= kernel->parameters.size()) {
      const Value base = values.base(argument.value);
      const Space space = context.fields.spaceOf(base);
      if (!isPageable(space) && (space != Space::Unknown || values.traits(base).isPointer))
        add(argument.value, ir::None, argument.text);
      continue;
    }
    const ir::TypeId type = kernel->parameters[index].type;
    if (context.program.isAddress(type))
      add(argument.value, type, argument.text);
    for (ir::FieldId id : context.program.type(type).fields) {
      const ir::Field &field = context.program.module.fields[id];
      if (!context.program.isAddress(field.type))
        continue;
      const Value held =
          Storage(context, state).load(values.add(argument.value, field.offset), field.type);
      // A member such as `const int &rows` is for the host's half of the class.
      if (values.traits(values.base(held)).space != Space::Stack)
        add(held, field.type, "");
    }
    addHeldTouches(context, state, touches, argument.value, type);
  }
}

void noteGuessedWrites(Value kernel, std::vector<Touch> &touches) {
  llvm::hash_code written{0};
  for (const Touch &touch : touches)
    if (touch.mode == Mode::Write)
      written = llvm::hash_combine(written, touch.footprint.buffer.id, touch.footprint.start.id);
  for (auto [index, touch] : llvm::enumerate(touches))
    if (touch.mode == Mode::Write)
      touch.guess = {kernel, static_cast<uint32_t>(index), written};
}

} // namespace

bool KernelDomain::run(Interpreter &interpreter, const State &state, Site site,
                       ir::FunctionId function, llvm::ArrayRef<Value> arguments,
                       Recording &recording) {
  recording.atLaunch = state.constraints;
  recording.site = site;
  innermost = &recording;
  return interpreter.runDetached(function, arguments, site, recording.since, state);
}

bool KernelDomain::touch(State &state, Site site, Value address, Value bytes, Mode mode) {
  if (!recording() || isPrivate(context, values.base(address)))
    return true;
  if (state.openChoices.empty())
    record(context, state.constraints, site, address, bytes, mode);
  else
    for (const Constraints &threads : sweepCases(context, state, innermost->since))
      record(context, threads, site, address, bytes, mode);
  return !innermost->isKernel;
}

bool KernelDomain::access(State &state, const MemoryAccess &access) {
  if (!recording())
    return true;
  innermost->signalsHost |=
      !innermost->isKernel && access.isWrite && access.site.instruction->isVolatile;
  return touch(state, access.site, access.address, access.bytes,
               access.isWrite ? Mode::Write : Mode::Read);
}

void KernelDomain::poll(State &, Value address, Value result) {
  if (recording())
    innermost->signalReads[result] = values.base(address);
}

/// A host function that frees what its caller made may be telling it that the work is done.
void KernelDomain::endLifetime(State &, Site site, Value pointer, llvm::StringRef) {
  if (recording() && site.isValid() && site.instruction->opcode == ir::Opcode::Deallocate &&
      pointer < innermost->since)
    innermost->signalsHost = true;
}

void KernelDomain::leaveLoop(State &, Value condition, uint64_t, bool) {
  if (!recording())
    return;
  const std::optional<Value> signal =
      values.findAtom(condition, [&](Value atom) { return innermost->signalReads.contains(atom); });
  if (signal && !values.findAtom(condition, [&](Value atom) {
        return atom != signal && isData(values, atom, innermost->since);
      }))
    innermost->polledBuffers.push_back(innermost->signalReads[*signal]);
}

void KernelDomain::afterUnseen(State &state, const Unseen &unseen) {
  if (!recording())
    return;
  if (!innermost->isKernel) {
    innermost->signalsHost = true;
    return;
  }
  const Program &program = context.program;
  const Call &call = unseen.call;
  // Device libraries deduce their pointer types, so theirs say little about what they write.
  const bool mayWrite = !call.callee || !call.callee->isSystem ||
                        context.program.isNamed(unqualified(call.name), "device-store");
  for (size_t index = call.hasThis(); index < call.arguments.size(); ++index) {
    const ir::TypeId type = call.argumentType(index);
    const ir::Type &pointee = program.pointee(type);
    if (program.type(type).kind == ir::Type::Kind::Pointer && !program.type(type).isReference)
      touch(state, call.site, settle(context, state, call.arguments[index]),
            values.constant(std::max<int64_t>(1, pointee.size)),
            mayWrite && !pointee.isConst ? Mode::Write : Mode::Read);
  }
}

void KernelDomain::launch(State &state, Interpreter &interpreter, Value kernel, const Call &call) {
  enum : size_t { GridAt, BlockAt, StreamAt, ArgumentsAt };
  if (context.detachedSince)
    return;
  Launch launch{.operation = {call.site, Streams(context, state).timeline(call.arguments[StreamAt]),
                              call.argumentText(StreamAt)},
                .kernel = kernel,
                .shape = {{call.arguments[GridAt], call.arguments[BlockAt]}}};
  for (size_t index = ArgumentsAt; index < call.arguments.size(); ++index)
    launch.arguments.push_back({call.arguments[index], call.argumentText(index)});
  enqueueKernel(interpreter, state, launch);
}

void addTouch(Context &context, const State &state, std::vector<Touch> &touches, Value address,
              Value bytes, Mode mode, llvm::StringRef text) {
  for (auto &[variant, guard] : variants(context, state, address))
    if (state.constraints.truth(context.values, variant) != false)
      touches.push_back(
          {Footprint::at(context.values, variant, bytes), mode, text, false, std::move(guard)});
}

void addHeldTouches(Context &context, const State &state, std::vector<Touch> &touches,
                    Value address, ir::TypeId type) {
  Values &values = context.values;
  const ir::Type &record = context.program.type(type);
  const Address at = values.split(address);
  const Cells *cells = record.isAggregate() ? state.memory.find(at.base) : nullptr;
  if (!cells)
    return;
  for (const Cell &cell : slice(values, *cells, at.variable, at.constant,
                                at.constant + static_cast<int64_t>(record.size))) {
    const Value buffer = values.base(cell.value);
    const Space space = values.traits(buffer).space;
    if (cell.isMirror || (space != Space::Device && space != Space::Pool) ||
        llvm::any_of(touches, [&](const Touch &known) { return known.footprint.buffer == buffer; }))
      continue;
    Touch &touch = touches.emplace_back(
        Touch{Footprint::at(values, cell.value, values.constant(1)), Mode::Read});
    touch.footprint.shape = Footprint::Shape::Scattered;
    touch.isPresumed = true;
  }
}

void noteWrittenOutOfView(Context &context, State &state, const Touch &touch, Site writer) {
  Values &values = context.values;
  const Footprint &footprint = touch.footprint;
  const Space space = context.fields.spaceOf(footprint.buffer);
  const bool isOnDevice = space == Space::Device || space == Space::Pool || space == Space::Unknown;
  if ((touch.mode != Mode::Write && touch.mode != Mode::Atomic) ||
      (isOnDevice && !state.memory.find(footprint.buffer)))
    return;
  const bool isExact =
      footprint.shape == Footprint::Shape::Range && values.asConstant(footprint.start);
  const Value address = isExact ? values.add(footprint.buffer, footprint.start) : footprint.buffer;
  const std::optional<int64_t> bytes = isExact ? values.asConstant(footprint.extent) : std::nullopt;
  const bool isKnown = bytes && *bytes > 1;
  Storage(context, state)
      .havoc(address,
             isKnown ? *bytes : context.fields.bytesLeftInField(address).value_or(Cell::Endless),
             isKnown ? Storage::Keep::Nothing : Storage::Keep::Handles, writer);
}

void enqueueKernel(Interpreter &interpreter, State &state, const Launch &launch) {
  Context &context = interpreter.context;
  Values &values = context.values;
  if (context.detachedSince || state.hasFailed)
    return;
  const bool isKnown = values.kind(launch.kernel) == Kind::Function;
  const auto id = static_cast<ir::FunctionId>(values[launch.kernel].number);
  const ir::Function *kernel = isKnown ? &context.program.function(id) : nullptr;

  Recording recording{.isKernel = true, .kernel = launch.kernel, .since = values.watermark()};
  const bool hasBody =
      kernel && kernel->hasBody() && kernel->parameters.size() == launch.arguments.size();
  bool isComplete = false;
  if (hasBody && Machine::of(context).runsKernels) {
    setUpIndices(context, state, launch, recording);
    const auto arguments =
        llvm::map_to_vector(launch.arguments, [](const Launch::Argument &a) { return a.value; });
    isComplete = Machine::of(context).kernels.run(interpreter, state, launch.operation.site, id,
                                                  arguments, recording);
  }
  const bool isInView = hasBody || (kernel && kernel->isOmitted);
  if (!isInView)
    context.concede("an unseen kernel's accesses are taken from its signature", 1);
  else if (!hasBody)
    context.concede("a file has too many kernel instances, and this one has no body", 1);
  if (!isComplete)
    addTouchesBySignature(context, state, launch, kernel, isInView, recording.touches);
  if (!isInView)
    noteGuessedWrites(launch.kernel, recording.touches);
  // A kernel that updates a buffer atomically also sets it up and reads it in step with the others.
  for (Touch &touch : recording.touches)
    if (llvm::any_of(recording.touches, [&](const Touch &other) {
          return other.mode == Mode::Atomic && other.footprint == touch.footprint;
        }))
      touch.mode = Mode::Atomic;
  // An unseen kernel that is named for it polls what the host then writes.
  const bool polls =
      kernel && !isInView && context.program.isNamed(unqualified(kernel->name), "polling-kernel");
  for (Touch &touch : recording.touches) {
    touch.isSignal |= polls;
    for (const Launch::Argument &argument : launch.arguments)
      if (touch.text.empty() &&
          values.base(settle(context, state, argument.value)) == touch.footprint.buffer)
        touch.text = argument.text;
    noteWrittenOutOfView(context, state, touch, launch.operation.site);
  }
  Streams streams(context, state);
  for (const Value flags : recording.polledBuffers)
    streams.waitForSignal(*launch.operation.stream, flags);
  streams.enqueue(launch.operation, recording.touches);
}

void enqueueHostFunction(Interpreter &interpreter, State &state, const Operation &operation,
                         Value function, Value data, llvm::StringRef dataText) {
  Context &context = interpreter.context;
  Values &values = context.values;
  Recording recording{.since = values.watermark(), .signalsHost = true};
  const auto id = static_cast<ir::FunctionId>(values[function].number);
  if (values.kind(function) == Kind::Function && context.program.function(id).hasBody()) {
    // The data comes last, after a stream and a status for the older kind of callback.
    llvm::SmallVector<Value, 3> arguments(context.program.function(id).parameters.size());
    if (!arguments.empty())
      arguments.back() = data;
    recording.signalsHost = false;
    if (!Machine::of(context).kernels.run(interpreter, state, operation.site, id, arguments,
                                          recording))
      recording.signalsHost = true;
  }
  for (Touch &touch : recording.touches) {
    if (touch.footprint.buffer == values.base(data))
      touch.text = dataText;
    noteWrittenOutOfView(context, state, touch, operation.site);
  }
  // The function may own its data from now on.
  Reach reach(context, state);
  reach.add(data);
  Machine::of(context).resources.handOn(state, reach);
  Streams(context, state).enqueue(operation, recording.touches, recording.signalsHost);
}

} // namespace streamtidy::engine
