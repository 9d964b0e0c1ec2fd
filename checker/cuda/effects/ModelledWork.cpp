// The effects that enqueue work, and when each of them makes the host wait.
//
// A wait that the driver makes without promising it counts as one, except in StrictMode.

#include "analysis/Interface.h"
#include "cuda/effects/ModelledCall.h"
#include "symex/Interpreter.h"
#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

using models::Expression;

/// An upload of pageable memory up to this size has landed when the blocking call returns.
constexpr int64_t LargestInlineUpload = int64_t{64} * 1024;
/// Copies up to this size carry their contents, so that pointers in them reach kernels.
constexpr int64_t LargestTrackedCopy = 512;
constexpr int64_t MostBatchEntries = 16;
constexpr size_t MostUnknownArguments = 64;
constexpr int64_t WordSize = 8;

enum Direction : int64_t { ToDevice = 1, FromDevice = 2, ByPointers = 4 };

/// One end of a copy.
enum class End : uint8_t { Device, Managed, Pinned, Pageable, SomeHost, Anywhere };

End classify(Space space, std::optional<bool> isOnDevice) {
  if (space == Space::Managed)
    return End::Managed;
  if (space == Space::Pinned)
    return End::Pinned;
  // Code that picks the direction by asking where a pointer lies never calls this a device's.
  if (isPageable(space))
    return End::Pageable;
  // A pool's memory is pinned if its resource is, which is seldom in view.
  if (space == Space::Device || isOnDevice.value_or(space == Space::Pool))
    return End::Device;
  return isOnDevice ? End::SomeHost : End::Anywhere;
}

bool isOnHost(End end) {
  return end == End::Pinned || end == End::Pageable || end == End::SomeHost;
}
bool mayBePageable(End end) { return end >= End::Pageable; }

/// An argument of the entry point, or a pointer that such a view or span holds.
bool isFromCaller(const Values &values, Value buffer) {
  const Value holder =
      values.kind(buffer) == Kind::Initial ? values.base(values[buffer].operand(0)) : buffer;
  return values.traits(holder).isParameter && values.traits(holder).name != "this";
}

/// As by `resource->allocate(bytes, stream)`.
bool isMadeOnStream(const Context &context, Value buffer) {
  const Site origin = context.values.traits(buffer).origin;
  return context.values.kind(buffer) == Kind::Symbol && origin.isValid() &&
         origin.instruction->opcode == ir::Opcode::Call &&
         context.program.interface().streamArgument(
             context.functionAt(origin.frame).callSites[origin.instruction->index],
             ir::Opcode::Call);
}

} // namespace

bool ModelledCall::isListed(Key key, size_t argument) const {
  return call.callee && argument < call.callee->parameters.size() &&
         llvm::any_of(
             effect.operands,
             [&](const models::Effect::Operand &operand) {
               return operand.key == key &&
                      models::matchesPattern(operand.expression.name,
                                             call.callee->parameters[argument].name);
             });
}

/// How the work uses what the argument points to, by the parameter's name or else by its type.
std::optional<Mode> ModelledCall::parameterMode(size_t argument) {
  const Program &program = context.program;
  ir::TypeId type = call.argumentType(argument);
  if (program.type(type).isReference)
    type = program.type(type).element;
  if (!program.isAddress(type) && !program.isPointerWrapper(type))
    return std::nullopt;
  const Mode byType = program.pointee(type).isConst ? Mode::Read : Mode::Write;
  if (isListed(Key::Outputs, argument))
    return byType;
  if (isListed(Key::Inputs, argument))
    return Mode::Read;
  if (program.isBuffer(type) && operands.holds(effect, Key::ByType))
    return byType;
  return std::nullopt;
}

/// One byte, unless the next argument is the end of its range, or its size and zero.
Value ModelledCall::parameterExtent(size_t argument) {
  const size_t next = argument + 1;
  if (!call.callee || next >= call.callee->parameters.size())
    return values.constant(1);
  const llvm::StringRef nextName = call.callee->parameters[next].name;
  if (nextName.starts_with_insensitive(call.callee->parameters[argument].name + "size") &&
      state.constraints.truth(values, operands.argument(next)) == false)
    return {};
  if (nextName.contains("last") && call.argumentType(next) == call.argumentType(argument)) {
    const Value first = operands.argument(argument);
    const Value last = operands.argument(next);
    if (values.base(first) == values.base(last))
      return values.subtract(last, first);
  }
  return values.constant(1);
}

ModelledCall::HostResult ModelledCall::addParameterTouches(std::vector<Touch> &touches) {
  HostResult result = HostResult::No;
  const size_t named = touches.size();
  for (size_t index = call.hasThis(); index < call.arguments.size(); ++index) {
    const std::optional<Mode> mode = parameterMode(index);
    if (!mode)
      continue;
    const Value pointer = operands.argument(index);
    if (state.constraints.truth(values, pointer) == false ||
        llvm::any_of(llvm::ArrayRef(touches).take_front(named), [&](const Touch &touch) {
          return values.add(touch.footprint.buffer, touch.footprint.start) == pointer;
        }))
      continue;
    // A library reads a scalar in host memory at once, and waits before it returns one there.
    const Space space = spaceOf(context, state, pointer);
    const bool mayBeOnHost = isListed(Key::Scalars, index) && space != Space::Device &&
                             space != Space::Pool && !operands.holds(effect, Key::ScalarsOnDevice);
    if (!isPageable(space) && !mayBeOnHost) {
      const size_t first = touches.size();
      if (const Value bytes = parameterExtent(index); bytes != Value{})
        addTouch(context, state, touches, pointer, bytes, *mode, call.argumentText(index));
      if (isListed(Key::Scattered, index))
        for (Touch &touch : llvm::drop_begin(touches, first))
          touch.footprint.shape = Footprint::Shape::Scattered;
    } else if (mode == Mode::Write) {
      storage.havoc(pointer, storage.reachOf(pointer, call.argumentType(index)),
                    Storage::Keep::Nothing, call.site);
      result = std::max(result, isPageable(space) ? HostResult::Yes : HostResult::Perhaps);
    }
  }
  return result;
}

/// A handle's buffers are a list: its length, a mark that it was used, then pairs of a pointer and
/// a mode. The first buffer after a use begins a new list, since it may replace any of the old one.
void ModelledCall::attach() {
  const Value list = storage.hidden("attached", {value(Key::Handle)});
  int64_t length = 0;
  if (state.memory.find(list) && storage.load(values.add(list, WordSize)) == Value{})
    length = state.constraints.exactly(values, storage.load(list)).value_or(0);
  for (const models::Effect::Operand &operand : effect.operands) {
    if ((operand.key != Key::Reads && operand.key != Key::Writes) || length == MostBatchEntries)
      continue;
    const Value entry = values.add(list, ++length * 2 * WordSize);
    storage.store(entry, operands.value(operand.expression));
    storage.store(values.add(entry, WordSize), values.constant(operand.key == Key::Writes));
  }
  storage.store(list, values.constant(length));
  storage.store(values.add(list, WordSize), {});
}

void ModelledCall::addAttachedTouches(std::vector<Touch> &touches) {
  const Value list = storage.hidden("attached", {value(Key::Attached)});
  if (!state.memory.find(list))
    return;
  const int64_t length = state.constraints.exactly(values, storage.load(list)).value_or(0);
  for (int64_t index = 1; index <= length; ++index) {
    const Value entry = values.add(list, index * 2 * WordSize);
    const bool isWritten = storage.load(values.add(entry, WordSize)) == values.constant(1);
    addTouch(context, state, touches, storage.load(entry), values.constant(1),
             isWritten ? Mode::Write : Mode::Read, "");
  }
  storage.store(values.add(list, WordSize), values.constant(1));
}

void ModelledCall::enqueue() {
  std::vector<Touch> touches;
  for (const models::Effect::Operand &operand : effect.operands) {
    if (operand.key != Key::Reads && operand.key != Key::Writes)
      continue;
    const bool isSpan = operand.expression.kind == Expression::Kind::Span;
    addTouch(context, state, touches, operands.value(operand.expression),
             isSpan ? operands.value(operand.expression.operands[1]) : values.constant(1),
             operand.key == Key::Reads ? Mode::Read : Mode::Write,
             operands.text(operand.expression));
  }
  if (has(Key::Attached))
    addAttachedTouches(touches);
  const HostResult result = addParameterTouches(touches);
  // The first argument is an algorithm's policy or its temporary storage.
  for (size_t index = call.hasThis() + 1; has(Key::Inputs) && index < call.arguments.size();
       ++index)
    addHeldTouches(context, state, touches, settle(context, state, call.arguments[index]),
                   call.argumentType(index));
  for (Touch &touch : touches) {
    const Space space = spaceOf(context, state, touch.footprint.buffer);
    touch.mayBeStaged = isPageable(space) || space == Space::Unknown;
    noteWrittenOutOfView(context, state, touch, call.site);
  }
  const Operation work = operation();
  if (operands.holds(effect, Key::Grouped))
    return streams.enqueueAtGroupEnd(work, touches);
  streams.enqueue(work, touches, operands.holds(effect, Key::Signal));
  if (result == HostResult::Perhaps ||
      (result == HostResult::Yes && !captures.rejectOnStream(call.site, *work.stream)))
    finishOnHost(work);
}

void ModelledCall::finishOnHost(const Operation &work) {
  if (!captures.holding(*work.stream))
    streams.hostWait({}, *work.stream);
}

void ModelledCall::copy() {
  const std::optional<int64_t> direction =
      state.constraints.exactly(values, value(Key::Direction, values.constant(ByPointers)));
  const auto endOf = [&](Key key, int64_t bit) {
    const bool isStated = direction && *direction != ByPointers;
    return classify(spaceOf(context, state, value(key)),
                    isStated ? std::optional<bool>(*direction & bit) : std::nullopt);
  };
  const End to = endOf(Key::To, ToDevice);
  const End from = endOf(Key::From, FromDevice);
  const bool isBlocking = operands.holds(effect, Key::Blocking);
  const Value bytes = value(Key::Bytes, values.constant(1));
  const auto touchOf = [&](Key key, Key pitch, Mode mode, End end) {
    Touch made = touch(key, mode, bytes);
    if (has(Key::Rows))
      made.footprint =
          Footprint::pitched(values, value(key), bytes, value(pitch), value(Key::Rows));
    made.mayBeStaged = mayBePageable(end);
    made.isOnHost = isOnHost(end);
    return made;
  };
  Touch writing = touchOf(Key::To, Key::ToPitch, Mode::Write, to);
  const Touch reading = touchOf(Key::From, Key::FromPitch, Mode::Read, from);
  const Operation work = operation();
  if (isBlocking && captures.holding(*work.stream))
    captures.rejectOnStream(call.site, *work.stream);

  const int64_t mostBytes = state.constraints.range(values, writing.footprint.extent).high;
  const bool isStagedUpload = from == End::Pageable && to == End::Device &&
                              (context.isStrict || mostBytes > LargestInlineUpload);
  const bool isWithinDevice =
      (to == End::Device && (from == End::Device || (from == End::Managed && direction == 3))) ||
      (context.isStrict && to == End::Managed && !isOnHost(from));
  const bool completes =
      isBlocking ? !isStagedUpload && !isWithinDevice : isOnHost(to) && isOnHost(from);
  const bool waitsUnpromised = !isBlocking && !completes && to == End::Pageable &&
                               !context.isStrict && !captures.holding(*work.stream);
  // `cudaMemcpyDefault` lets the caller pass device memory, and what is made on a stream is that.
  const Value source = reading.footprint.buffer;
  const bool mayBeOnDevice = from == End::Anywhere && direction == ByPointers &&
                             (isMadeOnStream(context, source) ||
                              (!context.hasHiddenCallers && isFromCaller(values, source)));
  writing.isDownload = !isBlocking && mayBePageable(to) &&
                       (from == End::Device || from == End::Managed || mayBeOnDevice);
  writing.hasLanded = writing.isDownload && waitsUnpromised;
  const bool readsAtOnce =
      from == End::Pageable && (isBlocking || !context.isStrict) && !captures.holding(*work.stream);
  if (isBlocking && isStagedUpload)
    finishOnHost(work);
  if (readsAtOnce)
    streams.enqueue(work, writing);
  else
    streams.enqueue(work, {reading, writing});
  if (completes)
    finishOnHost(work);
  else if (waitsUnpromised)
    streams.hostWaitUnpromised(*work.stream);

  noteWrittenOutOfView(context, state, writing, call.site);
  if (!isOnHost(to) && from != End::Device && !has(Key::Rows) && values.asConstant(bytes) &&
      mostBytes <= LargestTrackedCopy)
    storage.copy(value(Key::To), value(Key::From), bytes);
}

void ModelledCall::copyBatch() {
  const int64_t count = state.constraints.exactly(values, value(Key::Count)).value_or(1);
  const bool isInStreamOrder = operands.holds(effect, Key::Always);
  std::vector<Touch> touches;
  if (count > MostBatchEntries)
    context.concede("a batch has too many copies, and the later ones are left out",
                    count - MostBatchEntries);
  for (int64_t index = 0; index < std::min(count, MostBatchEntries); ++index) {
    const auto entry = [&](Key key) {
      return storage.load(values.add(value(key), index * WordSize));
    };
    if (isInStreamOrder)
      addTouch(context, state, touches, entry(Key::From), entry(Key::Bytes), Mode::Read, "");
    addTouch(context, state, touches, entry(Key::To), entry(Key::Bytes), Mode::Write, "");
  }
  for (const Touch &touch : touches)
    noteWrittenOutOfView(context, state, touch, call.site);
  streams.enqueue(operation(), touches);
}

void ModelledCall::fill() {
  const Value bytes = value(Key::Bytes, values.constant(1));
  Touch writing = touch(Key::To, Mode::Write, bytes);
  if (has(Key::Rows))
    writing.footprint =
        Footprint::pitched(values, value(Key::To), bytes, value(Key::ToPitch), value(Key::Rows));
  const Space space = spaceOf(context, state, value(Key::To));
  const bool isBlocking = operands.holds(effect, Key::Blocking);
  writing.mayBeStaged = isBlocking && space == Space::Unknown;
  const Operation work = operation();
  streams.enqueue(work, writing);
  if (isBlocking && (space == Space::Pinned || (space == Space::Managed && !context.isStrict)))
    finishOnHost(work);
  noteWrittenOutOfView(context, state, writing, call.site);
}

void ModelledCall::launch() {
  Launch launch{.operation = operation(), .kernel = value(Key::Function)};
  if (has(Key::Grid) && has(Key::Block))
    launch.shape = {value(Key::Grid), value(Key::Block)};
  const ir::Function *kernel = values.kind(launch.kernel) == Kind::Function
                                   ? &context.program.function(values[launch.kernel].number)
                                   : nullptr;
  if (const std::optional<int64_t> first =
          values.asConstant(value(Key::FirstArgument, values.fresh()))) {
    for (size_t index = *first + call.hasThis(); index < call.arguments.size(); ++index)
      launch.arguments.push_back({operands.argument(index), call.argumentText(index)});
  } else if (has(Key::ArgumentArray)) {
    // Without a signature, the array goes on for as long as it points to variables.
    const size_t count = kernel ? kernel->parameters.size() : MostUnknownArguments;
    for (size_t index = 0; index < count; ++index) {
      const Value place = settle(
          context, state, storage.load(values.add(value(Key::ArgumentArray), index * WordSize)));
      if (!kernel && (place == Value{} || (values.kind(place) == Kind::Initial)))
        break;
      const ir::TypeId type = kernel ? kernel->parameters[index].type : ir::None;
      const bool isKnown = kernel || state.memory.find(values.base(place));
      launch.arguments.push_back({context.program.type(type).isAggregate() ? place
                                  : isKnown ? storage.load(place, type)
                                            : Value{}});
    }
  }
  enqueueKernel(interpreter, state, launch);
}

} // namespace streamtidy::engine
