// Every assumption here can only remove findings, except that a getter returns one value.

#include "engine/UnseenCall.h"

#include "engine/Captures.h"
#include "engine/Paths.h"
#include "engine/Resources.h"
#include "engine/Storage.h"
#include "engine/Streams.h"
#include "engine/Touches.h"

namespace streamtidy::engine {
namespace {

using TypeKind = ir::Type::Kind;

class UnseenCall {
public:
  UnseenCall(Context &context, const Call &call, State &state)
      : context(context), program(context.program), values(context.values), call(call),
        state(state), storage(context, state), shortName(unqualified(call.name)) {}

  void apply() {
    if (call.callee && call.callee->isNoReturn)
      return;
    if (context.recording)
      recordTouches();
    else
      withhold();
    changeArguments();
    makeResult();
    doubtReturnedStreams();
  }

private:
  uint8_t abilities() const { return call.callee ? program.info(call.calleeId).abilities : 0; }
  bool hasBody() const { return call.callee && program.isReadFromBody(call.calleeId); }
  bool isSkipped() const { return hasBody() && !(call.details && call.details->isVirtual); }
  Value argument(size_t index) const { return settle(context, state, call.arguments[index]); }

  /// What a logger is given beyond those, it only prints.
  size_t declaredArguments() const {
    return call.callee && isLogger(*call.callee)
               ? std::min(call.callee->parameters.size(), call.arguments.size())
               : call.arguments.size();
  }

  /// A helper that is named so, and is given no status to judge, lacks a `[[noreturn]]`.
  bool mayEndProcess() const {
    return program.type(call.resultType).kind == TypeKind::Void &&
           !(call.callee && call.callee->isSystem) &&
           hasWord(shortName, {"exit", "abort", "fatal", "die", "panic", "terminate"}) &&
           llvm::none_of(call.arguments,
                         [&](Value given) { return values.kind(given) == Kind::Status; });
  }

  int64_t reachOf(size_t index) const {
    // The object may be of a derived class.
    if (index == 0 && call.details && call.details->isVirtual)
      return Cell::Endless;
    return storage.reachOf(argument(index), call.argumentType(index));
  }

  void recordTouches() {
    Recording &recording = *context.recording;
    if (!recording.isKernel) {
      recording.signalsHost = true;
      return;
    }
    // Device libraries deduce their pointer types, so theirs say little about what they write.
    const bool mayWrite =
        !call.callee || !call.callee->isSystem || hasWord(shortName, {"store", "write", "scatter"});
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const ir::TypeId type = call.argumentType(index);
      const ir::Type &pointee = program.pointee(type);
      if (program.type(type).kind == TypeKind::Pointer && !program.type(type).isReference &&
          !(index == 0 && call.hasThis()))
        touchMemory(context, state, call.site, argument(index),
                    values.constant(std::max<int64_t>(1, pointee.size)),
                    mayWrite && !pointee.isConst ? Mode::Write : Mode::Read);
    }
  }

  bool dropOrdered(const Reach &reach) {
    Streams streams(context, state);
    const size_t before = state.pending.size();
    streams.noteHostSignal();
    if (isNamedLikeWait(call.name) || mayEndProcess() || (abilities() & Waits)) {
      streams.forget();
      return before > 0;
    }
    for (size_t index = 0; index < declaredArguments(); ++index) {
      const ir::TypeId type = call.argumentType(index);
      if (!program.isStream(type) && !program.isStreamWrapper(type))
        continue;
      // The special handles are numbers, which lead nowhere.
      const Value handle = program.isStream(type) ? argument(index) : storage.load(argument(index));
      for (const auto &variant : variants(context, state, handle))
        streams.hostWait({}, streams.timeline(variant.first));
    }
    const auto isReached = [&](const Access &access) {
      return reach.contains(access.use->footprint.buffer) ||
             llvm::any_of(access.followers, [&](Value follower) {
               return values.kind(follower) != Kind::Hidden && reach.contains(follower);
             });
    };
    llvm::erase_if(state.pending, isReached);
    llvm::erase_if(state.grouped, isReached);
    llvm::erase_if(state.freed, isReached);
    return state.pending.size() != before;
  }

  /// The callee may have recorded an event or made a stream wait for anything that it can name.
  void doubtEvents(const Reach &reach) {
    for (const auto &[event, record] : context.lastRecords)
      if (const Value flag = storage.hidden("recorded outside", {event});
          state.memory.find(flag) && reach.contains(event))
        storage.discard(flag);
  }

  /// The callee may have given another stream to a library's handle, or made one the current one.
  void doubtLibraryStreams(const Reach &reach) {
    llvm::SmallVector<Value, 2> changed;
    for (const Memory::Entry &object : state.memory.objects()) {
      const Node &node = values[object.base];
      if (node.kind == Kind::Hidden && node.terms.size() == 1 && reach.contains(node.operand(0)) &&
          object.base == storage.hidden("stream", {node.operand(0)}))
        changed.push_back(object.base);
    }
    for (const Value place : changed)
      storage.store(place, values.blurred());
    const bool takesStream = llvm::any_of(llvm::seq(call.arguments.size()), [&](size_t index) {
      return program.isStreamWrapper(call.argumentType(index));
    });
    if (takesStream && hasWord(shortName, {"guard", "scope", "set", "use", "push", "switch"}))
      storage.store(storage.hidden("stream"), values.blurred());
  }

  void withhold() {
    Reach reach(context, state);
    for (size_t index = 0; index < declaredArguments(); ++index) {
      const TypeKind kind = program.type(call.argumentType(index)).kind;
      const Value base = values.base(argument(index));
      const bool isNumber = kind == TypeKind::Integer || kind == TypeKind::Enum ||
                            kind == TypeKind::Bool || kind == TypeKind::Float;
      if (!isNumber || values.kind(base) == Kind::Object || values.traits(base).isPointer)
        reach.add(argument(index), reachOf(index));
    }
    // A status that the callee judges is from now on that callee's to report.
    for (Value given : call.arguments)
      if (values.kind(given) == Kind::Status &&
          llvm::any_of(state.held,
                       [&](const Resource &resource) { return resource.status == given; }))
        values.editTraits(given).origin = call.site;
    if (mayEndProcess())
      state.held.clear();
    bool hasWithheld = dropOrdered(reach);
    hasWithheld |= Resources(context, state).handOn(reach);
    doubtEvents(reach);
    doubtLibraryStreams(reach);
    Captures captures(context, state);
    if (!call.callee || !call.callee->isSystem || !reach.atoms().empty())
      captures.reviveEvents();
    if (captures.isActive() && (hasWord(shortName, {"captur", "recording"}) ||
                                (abilities() & Waits && call.callee->hasBody()))) {
      captures.doubt();
      hasWithheld = true;
    }
    if (hasWithheld)
      ++context.withholdingCallees[call.name.empty() ? "(a call through a pointer)" : call.name];
  }

  void changeArguments() {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const ir::TypeId type = call.argumentType(index);
      const ir::Type &pointee = program.pointee(type);
      const Value pointer = argument(index);
      const Value base = values.base(pointer);
      if (program.type(type).kind != TypeKind::Pointer || pointee.isConst ||
          program.isHandle(type) || pointee.kind == TypeKind::Function ||
          values[pointer].choiceCount > 0)
        continue;
      const bool isConstructed =
          index == 0 && call.callee && call.callee->kind == ir::Function::Kind::Constructor;
      const bool isScalar = pointee.size > 0 && !pointee.isAggregate();
      const bool isOurs = values.kind(base) == Kind::Object;
      // What a skipped body stores is the program's own values, which were given up. An object
      // that keeps track of its streams would otherwise seem to have forgotten one.
      const bool keepsBooks = index == 0 && call.hasThis() && abilities() & UsesCuda;
      if ((isConstructed || keepsBooks) && isSkipped())
        storage.copy(pointer, values.blurred(),
                     values.constant(std::max<int64_t>(1, pointee.size)));
      else if (isConstructed || (isScalar && !program.isBuffer(type)))
        storage.havoc(pointer,
                      isOurs && isScalar ? reachOf(index) : std::max<int64_t>(1, pointee.size),
                      Storage::Keep::Nothing, call.site);
      else if (isScalar && (isOurs ? isPageable(values.traits(base).space)
                                   : context.fields.bytesLeftInField(pointer).has_value()))
        storage.havoc(pointer, reachOf(index), Storage::Keep::Nothing, call.site);
      else if (!isOurs || state.memory.find(base) || isPageable(values.traits(base).space))
        storage.havoc(pointer, reachOf(index), Storage::Keep::Handles, call.site);
    }
  }

  /// Whether two calls with the same arguments return the same thing.
  bool isGetter() const {
    const ir::Type &type = program.type(call.resultType);
    if (call.name.empty() ||
        hasWord(shortName, {"create", "new", "make", "alloc", "malloc", "next", "acquire", "pop",
                            "take", "borrow", "pool", "open", "clone", "time"}))
      return false;
    if (hasBody())
      return abilities() == 0 && !program.isBuffer(call.resultType);
    const bool isConstMethod = call.hasThis() && program.pointee(call.argumentType(0)).isConst;
    if (program.isBuffer(call.resultType))
      return isConstMethod || shortName == "data";
    if (type.kind == TypeKind::Pointer || program.isStreamWrapper(call.resultType))
      return true;
    return isConstMethod || isNamedLikeGetter(call.name);
  }

  void makeResult() {
    const ir::Type &type = program.type(call.resultType);
    if (type.kind == TypeKind::Void) {
      state.returned = {};
      return;
    }
    Value result;
    // The answer of a predicate that was skipped is a guess, not an input.
    if (context.recording || (type.kind == TypeKind::Bool && isSkipped())) {
      result = values.blurred();
    } else if (program.isStatus(call.resultType)) {
      result = values.fresh(Kind::Status);
    } else if (program.isHandle(call.resultType) && !program.isStream(call.resultType)) {
      // An event from a pool may or may not be the one that the last call gave.
      result = values.fresh(Kind::Symbol, Vague);
    } else if (isGetter()) {
      result =
          values.named(Kind::Apply, call.callee ? llvm::StringRef(call.callee->symbol) : call.name,
                       llvm::map_to_vector(llvm::seq(call.arguments.size()),
                                           [&](size_t index) { return argument(index); }));
    } else {
      result = values.fresh();
    }
    if (!values.traits(result).isTyped) {
      applyType(context, result, call.resultType);
      values.editTraits(result).origin = call.site;
      values.editTraits(result).name = (shortName + "()").str();
    }
    state.returned = call.destination ? Value{} : result;
    if (call.destination)
      storage.copy(*call.destination, result, values.constant(type.size));
  }

  void blurStreamsIn(Value object, ir::TypeId type) {
    if (program.isStream(type))
      storage.store(object, values.blurred(), type);
    for (ir::FieldId id : program.type(type).fields) {
      const ir::Field &field = program.module.fields[id];
      blurStreamsIn(values.add(object, field.offset), field.type);
    }
  }

  /// A stream in what the callee returns or constructs may be one that it was given, or that its
  /// skipped body would have found.
  void doubtReturnedStreams() {
    const bool isGivenStream = llvm::any_of(llvm::seq(call.arguments.size()), [&](size_t index) {
      return program.isStream(call.argumentType(index));
    });
    if (context.recording || (!isGivenStream && !isSkipped()))
      return;
    if (call.destination)
      blurStreamsIn(*call.destination, call.resultType);
    else if (program.isStream(call.resultType))
      state.returned = values.blurred();
    else if (call.callee && call.callee->kind == ir::Function::Kind::Constructor)
      blurStreamsIn(argument(0), program.type(call.argumentType(0)).element);
  }

  Context &context;
  const Program &program;
  Values &values;
  const Call &call;
  State &state;
  Storage storage;
  llvm::StringRef shortName;
};

} // namespace

void applyUnseenCall(Context &context, const Call &call, State &state) {
  context.steps += 4;
  UnseenCall(context, call, state).apply();
}

} // namespace streamtidy::engine
