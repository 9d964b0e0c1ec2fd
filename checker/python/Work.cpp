// Operators, copies, collectives and kernels. docs/python.md lists the rules.
//
// Where an array lies is often unknown. Then it is touched on the stream, and never by the host.

#include "cuda/capture/Captures.h"
#include "cuda/order/Streams.h"
#include "python/Arrays.h"
#include "python/Runtime.h"

namespace streamtidy::engine::python {

/// The footprint is the whole block, and its start says which view. `excuses` compares those.
Touch Arrays::touchOf(const Argument &array, Mode mode, const Guard &guard) {
  const Value block = objects.rootOf(array.value);
  objects.noteName(block, array.text.split('[').first);
  return {.footprint = {.buffer = block, .start = array.value, .shape = Footprint::Shape::Whole},
          .mode = mode,
          .text = array.text,
          .guard = guard};
}

void Arrays::accessFromHost(State &state, Site site, const Argument &array, Mode mode) {
  for (const auto &[each, guard] : expand(state, array))
    if (isOnHost(sideOf(each.value)))
      Streams(context, state).accessFromHost(site, touchOf(each, mode, guard));
}

Value Arrays::makeArray(State &state, const Operation &operation, Side side) {
  // One that may be a number must not be known to differ from zero.
  const Value array = isTentative ? objects.unknown() : objects.make(Sort::Array);
  Object &object = objects[array];
  object.sort = Sort::Array;
  object.side = side;
  object.isTentative = isTentative;
  object.isMadeInCapture = Captures(context, state).holding(*operation.stream) != nullptr;
  values.editTraits(array).origin = operation.site;
  if (!isOnHost(side) && !values.is(*operation.stream, Vague) && !object.isMadeInCapture) {
    object.home = operation.stream;
    if (!isTentative)
      reuseBlocks(state, *operation.stream);
  }
  return array;
}

void Arrays::markAsHosts(Value array) {
  Object &block = objects[objects.rootOf(array)];
  if (block.side == Side::Unknown && !std::exchange(block.mayBeOnHost, true) &&
      block.sort == Sort::Array)
    for (const Value source : block.sources)
      markAsHosts(source);
}

/// What an operator computes during a capture is on the device, or the graph would lack it.
bool Arrays::isOnDeviceInCapture(Value array) const {
  const Object &block = objects.of(objects.rootOf(array));
  return block.side == Side::Device ||
         (block.side == Side::Unknown && block.isMadeInCapture && !block.mayBeOnHost);
}

void Arrays::waitOnHost(State &state, const Operation &operation, bool isCertain) {
  Captures captures(context, state);
  if (!captures.holding(*operation.stream))
    Streams(context, state).hostWait({}, *operation.stream);
  else if (isCertain)
    captures.rejectOnStream(operation.site, *operation.stream);
}

Value Arrays::operate(State &state, const Work &work) {
  Streams streams(context, state);
  const auto reads = expand(state, work.reads), writes = expand(state, work.writes);
  std::vector<Touch> touches;
  llvm::SmallVector<Value, 2> sources;
  bool hasDevice = false, hasHost = false, hasUnknown = false, mayBeOnHost = false,
       isCertain = false;
  for (const auto *operands : {&reads, &writes})
    for (const auto &[array, guard] : *operands) {
      const Side side = sideOf(array.value);
      // `int(x)` and `print(x)` wait only for what is known to be an array.
      if (work.blocks && !work.makesResult && !objects.isArray(array.value))
        continue;
      const Touch touch = touchOf(
          array,
          operands == &reads || objects.of(array.value).isReadOnly ? Mode::Read : Mode::Write,
          guard);
      if (isOnHost(side))
        streams.accessFromHost(work.operation.site, touch);
      else
        touches.push_back(touch);
      sources.push_back(array.value);
      hasDevice |= side == Side::Device;
      hasHost |= isOnHost(side);
      hasUnknown |= side == Side::Unknown && (objects.isArray(array.value) || !hasHost);
      mayBeOnHost |=
          objects.of(objects.rootOf(array.value)).mayBeOnHost ||
          runtime.isNamed(array.text, "host-memory") ||
          runtime.isNamed(values.traits(objects.rootOf(array.value)).name, "host-memory");
      isCertain |= guard.empty() && isOnDeviceInCapture(array.value);
    }
  if (llvm::any_of(writes, [&](const auto &each) { return isOnHost(sideOf(each.first.value)); }))
    return writes.front().first.value;
  const bool runsOnHost = hasHost && !hasDevice && !hasUnknown;
  Value result = writes.empty() ? objects.none : work.writes.front().value;
  if (work.makesResult && writes.empty()) {
    Side side = work.side;
    if (side == Side::LikeArguments)
      side = work.like    ? sideOf(*work.like)
             : hasDevice  ? Side::Device
             : runsOnHost ? Side::Pageable
                          : Side::Unknown;
    if (side == Side::Pinned && work.side != Side::Pinned)
      side = Side::Pageable;
    result = makeArray(state, work.operation, side);
    objects[result].mayBeOnHost = mayBeOnHost || (side == Side::Unknown && hasHost);
    objects[result].sources = sources;
    // A new block may be one that earlier work on its stream still uses.
    const bool isBusy = llvm::any_of(state.of<Order>().pending, [&](const Access &access) {
      return access.use->stream == work.operation.stream && access.use->mode != Mode::Allocate &&
             objects.isArray(access.use->footprint.buffer);
    });
    if (!isOnHost(side) && (work.writesResult || ((isBusy || work.blocks) && side == Side::Device)))
      touches.push_back(touchOf({result}, work.writesResult ? Mode::Write : Mode::Allocate));
  }
  if (touches.empty() || (runsOnHost && work.side != Side::Device))
    return result;
  // Arithmetic on numbers is no work of a capture.
  if (!isTentative || !Captures(context, state).isActive() || work.makesResult)
    streams.enqueue(work.operation, touches);
  if (work.blocks && work.writesResult)
    waitOnHost(state, work.operation, (isCertain || isOnDeviceInCapture(result)) && !mayBeOnHost);
  return result;
}

Value Arrays::copy(State &state, const Operation &operation, std::optional<Argument> target,
                   Side side, const Argument &source, bool blocks) {
  Streams streams(context, state);
  const Side from = sideOf(source.value);
  const bool isNew = !target;
  if (isNew && side == Side::Pinned && from != Side::Pinned) {
    markAsHosts(source.value);
    accessFromHost(state, operation.site, source, Mode::Read);
    return makeArray(state, operation, side);
  }
  if (isNew && (side == from || (isOnHost(side) && isOnHost(from))) && side != Side::Unknown)
    return source.value;
  // `download.float()` reads nothing if it has that type already.
  if (isNew && side == Side::LikeArguments && isOnHost(from))
    return view(source.value, "converted");
  if (isNew && side == Side::LikeArguments) {
    // It may be the source itself, which is not freed when the result is.
    const Value result = operate(state, {operation, {source}, {}, true});
    objects[result].parts = {source.value};
    if (objects.of(result).home != objects.of(objects.rootOf(source.value)).home)
      objects[result].home.reset();
    return result;
  }
  if (isNew) {
    target = {makeArray(state, operation, side == Side::Pageable && !blocks ? Side::Pinned : side)};
    if (blocks && side == Side::Unknown)
      objects[target->value].mayBeOnHost = true;
    if (!isOnHost(from) && !isOnHost(side)) {
      objects[target->value].parts = {source.value};
      if (objects.of(objects.rootOf(source.value)).home && objects.isArray(source.value) &&
          from == Side::Device)
        objects[target->value].home.reset();
    }
  }
  const Side to = sideOf(target->value);
  // What is copied into a buffer that is being uploaded is the host's.
  const bool isRefill = from == Side::Unknown && blocks && !isNew &&
                        llvm::any_of(state.of<Order>().pending, [&](const Access &access) {
                          return access.use->footprint.buffer == objects.rootOf(target->value) &&
                                 access.use->mode == Mode::Read;
                        });
  if (isOnHost(to) && (isOnHost(from) || isRefill || !objects.mayBeArray(source.value))) {
    accessFromHost(state, operation.site, source, Mode::Read);
    accessFromHost(state, operation.site, *target, Mode::Write);
    return target->value;
  }
  // An unknown source of an upload may be pageable, and is then free at once.
  const bool mayBeUpload = from == Side::Unknown && !isOnHost(to) && (isNew || !blocks);
  if (mayBeUpload)
    markAsHosts(source.value);
  std::vector<Touch> touches;
  if (from == Side::Pageable)
    accessFromHost(state, operation.site, source, Mode::Read);
  else if (!mayBeUpload)
    for (const auto &[array, guard] : expand(state, source))
      touches.push_back(touchOf(array, Mode::Read, guard));
  for (const auto &[array, guard] : expand(state, *target))
    touches.push_back(touchOf(array, Mode::Write, guard));
  streams.enqueue(operation, touches);
  const bool crosses = isOnHost(to) || isOnHost(from);
  const bool isCertain =
      isOnHost(to) ? isOnDeviceInCapture(source.value) : isOnHost(from) && to == Side::Device;
  const bool mayCross = isNew || runtime.isNamed(source.text, "host-memory") ||
                        runtime.isNamed(target->text, "host-memory");
  if ((blocks && (crosses || mayCross)) || to == Side::Pageable)
    waitOnHost(state, operation, isCertain);
  return target->value;
}

/// All groups share one stream here, so that waiting for the last handle covers the earlier ones.
std::optional<Value> Arrays::runCollective(State &state, Work work, bool isAsynchronous) {
  Streams streams(context, state);
  if (!collectiveStream) {
    collectiveStream = streams.timeline(values.object(Space::Unknown, "NCCL"));
    editStreamTraits(context, *collectiveStream).blocking = Blocking::No;
  }
  const Value current = *work.operation.stream;
  if (!isAsynchronous || Captures(context, state).isActive()) {
    streams.link(*collectiveStream, current);
    operate(state, work);
    return isAsynchronous ? std::optional(values.blurred()) : std::nullopt;
  }
  streams.link(current, *collectiveStream);
  work.operation = {work.operation.site, collectiveStream};
  operate(state, work);
  for (const auto *operands : {static_cast<llvm::SmallVectorImpl<Argument> *>(&work.reads),
                               static_cast<llvm::SmallVectorImpl<Argument> *>(&work.writes)})
    for (const auto &[array, guard] : expand(state, *operands))
      objects[objects.rootOf(array.value)].isHeld = true;
  const Value event = objects.make(Sort::Handle);
  streams.record(work.operation, event);
  return event;
}

void Arrays::runKernel(State &state, const Operation &operation, Value kernel,
                       const Arguments &arguments) {
  const auto &parameters = objects.of(kernel).parameters;
  llvm::SmallVector<Value, 8> numbers;
  std::vector<Touch> touches;
  size_t position = 0;
  for (const Argument &argument : arguments.list) {
    const auto parameter = argument.keyword.empty()
                               ? parameters.begin() + std::min(position++, parameters.size())
                               : llvm::find_if(parameters, [&](const auto &each) {
                                   return each.first == argument.keyword;
                                 });
    if (argument.keyword == "*")
      break;
    const Mode mode = parameter != parameters.end()                           ? parameter->second
                      : parameters.empty() && objects.isArray(argument.value) ? Mode::Read
                                                                              : Mode::None;
    if (mode == Mode::None) {
      numbers.push_back(objects.plain(argument.value));
      continue;
    }
    for (const auto &[array, guard] : expand(state, argument)) {
      objects.useAsArray(objects.rootOf(array.value));
      if (sideOf(array.value) != Side::Pageable)
        touches.push_back(touchOf(array, mode, guard));
    }
  }
  // Launches of one kernel with other numbers may work on other elements.
  for (Touch &touch : touches)
    touch.selection = {objects.plain(kernel), objects.derive(Sort::Number, "tuple", numbers).id};
  Streams(context, state).enqueue(operation, touches);
}

} // namespace streamtidy::engine::python
