// Every guess here can only remove findings.

#include "symex/UnseenCall.h"

#include "analysis/Interface.h"
#include "symex/Paths.h"
#include "symex/Reach.h"
#include "symex/Storage.h"

#include <llvm/Support/xxhash.h>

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
    const Unseen unseen{call,      declaredArguments(), isSkipped(),
                        mayWait(), mayEndProcess(),     onlyReads()};
    if (!context.detachedSince)
      withhold(unseen);
    // The result first, since it depends on the arguments as they were given.
    const std::optional<Value> result = makeResult();
    changeArguments();
    state.returned = call.destination ? Value{} : result.value_or(Value{});
    if (call.destination && result)
      storage.copy(*call.destination, *result, values.constant(program.type(call.resultType).size));
    context.tell(&Domain::afterUnseen, state, unseen);
  }

private:
  uint8_t summary() const { return call.callee ? program.info(call.calleeId).summary : 0; }
  bool hasBody() const { return call.callee && program.isReadFromBody(call.calleeId); }
  bool isSkipped() const { return hasBody() && !(call.details && call.details->isVirtual); }
  Value argument(size_t index) const { return settle(context, state, call.arguments[index]); }

  size_t declaredArguments() const {
    return call.callee && program.isLogger(*call.callee)
               ? std::min(call.callee->parameters.size(), call.arguments.size())
               : call.arguments.size();
  }

  bool mayWait() const {
    const bool onlyComputes = isSkipped() && summary() == 0;
    return summary() & Waits ||
           (!onlyComputes && program.isNamedLikeWait(call.name, call.resultType));
  }

  /// A helper that is named so, and is given no status to judge, lacks a `[[noreturn]]`.
  bool mayEndProcess() const {
    return program.type(call.resultType).kind == TypeKind::Void &&
           !(call.callee && call.callee->isSystem) && program.isNamed(shortName, "exit") &&
           llvm::none_of(call.arguments,
                         [&](Value given) { return values.kind(given) == Kind::Status; });
  }

  bool isConstMethod() const {
    return call.hasThis() && program.pointee(call.argumentType(0)).isConst;
  }

  /// A number, a string or a part that is read off an object, given numbers and strings.
  bool onlyReads() const {
    const auto isPlainData = [&](ir::TypeId id) {
      const ir::Type &type = program.type(id);
      const ir::Type &data = type.kind == TypeKind::Pointer ? program.pointee(id) : type;
      return data.name.starts_with("std::basic_string") || (data.name == "char" && data.isConst) ||
             (type.kind != TypeKind::Void && type.kind < TypeKind::Pointer &&
              !program.isStatus(id) && !program.isAddress(id));
    };
    const bool givesStream = program.interface().isStreamOrWrapper(call.resultType);
    // A future's `const T &get() const` waits.
    const bool givesPart =
        givesStream ||
        (program.type(call.resultType).kind == TypeKind::Pointer && shortName != "get");
    if (call.arguments.empty() || summary() & IsTracked ||
        !(isPlainData(call.resultType) || (givesPart && !program.isNamed(shortName, "factory"))))
      return false;
    const ir::Type &object = program.pointee(call.argumentType(0));
    return (object.isConst || givesStream || shortName == "data") &&
           object.kind == TypeKind::Record &&
           (call.hasThis() || program.isNamed(shortName, "getter")) &&
           !program.isNamed(shortName, "result") &&
           llvm::all_of(llvm::seq<size_t>(1, call.arguments.size()),
                        [&](size_t index) { return isPlainData(call.argumentType(index)); });
  }

  /// Flags that code out of view may set: `&verbose` in a table of options, a variable that a
  /// lambda captures, or whatever another thread can see while this one sleeps.
  void blurFlags(Value base) {
    const Cells *cells = state.memory.find(base);
    for (const Cell &cell : cells ? *cells : Cells{})
      if (const std::optional<int64_t> number = values.asConstant(cell.value);
          !cell.isMirror && (number == 0 || number == 1))
        state.memory.write(values, base, {cell.variable, cell.offset, cell.size, values.blurred()});
  }

  void changeFlags(const Reach &reach) {
    constexpr int64_t LargestFlag = 4;
    for (const Value atom : reach.atoms())
      if (const std::optional<Value> size = values.traits(atom).size;
          size && values.asConstant(*size) && *values.asConstant(*size) <= LargestFlag &&
          !values.traits(atom).name.empty() && !llvm::is_contained(call.arguments, atom))
        blurFlags(atom);
    if (!call.callee || !call.callee->isSystem || !program.isNamed(shortName, "yield"))
      return;
    for (const Memory::Entry &object : llvm::to_vector(state.memory.objects()))
      if (const Space space = values.traits(object.base).space;
          values.kind(object.base) != Kind::Hidden && space != Space::Stack && space != Space::Heap)
        blurFlags(object.base);
  }

  int64_t reachOf(size_t index) const {
    // The object may be of a derived class.
    if (index == 0 && call.details && call.details->isVirtual)
      return Cell::Endless;
    return storage.reachOf(argument(index), call.argumentType(index));
  }

  void withhold(const Unseen &unseen) {
    Reach reach(context, state);
    for (size_t index = 0; index < declaredArguments(); ++index) {
      const TypeKind kind = program.type(call.argumentType(index)).kind;
      const Value base = values.base(argument(index));
      const bool isNumber = kind == TypeKind::Integer || kind == TypeKind::Enum ||
                            kind == TypeKind::Bool || kind == TypeKind::Float;
      if (!isNumber || values.kind(base) == Kind::Object || values.traits(base).isPointer)
        reach.add(argument(index), reachOf(index));
    }
    const size_t tracked = context.countTracked(state);
    bool hasWithheld = false;
    for (const auto &domain : context.domains)
      hasWithheld |= domain->withhold(state, unseen, reach);
    if (hasWithheld)
      ++context.withholdingCallees[call.name.empty() ? "(a call through a pointer)" : call.name];
    if (hasWithheld)
      context.concede(
          unseen.mayEndProcess
              ? llvm::StringLiteral("an unseen callee is named like one that ends the process")
          : unseen.mayWait
              ? llvm::StringLiteral("an unseen callee may wait for all work")
              : llvm::StringLiteral("an unseen callee may order, release or keep what it is given"),
          std::max<size_t>(1, tracked - std::min(tracked, context.countTracked(state))));
    changeFlags(reach);
    context.thread.maySignal = true;
    if (!call.callee || unseen.mayWait || call.callee->isImplicit ||
        (!call.callee->isSystem && !unseen.onlyReads && !program.isNamed(call.name, "logger")))
      noteThreadMayBlock(context, state);
  }

  void changeArguments() {
    const auto questions = llvm::map_to_vector(llvm::seq(call.arguments.size()), [&](size_t index) {
      const ir::TypeId type = call.argumentType(index);
      return program.type(type).kind == TypeKind::Pointer && !program.pointee(type).isConst &&
                     values.traits(values.base(argument(index))).space == Space::Stack
                 ? questionOf(context, state, call, index)
                 : std::nullopt;
    });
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
      const bool keepsBooks = index == 0 && call.hasThis() && summary() & IsTracked;
      if ((isConstructed || keepsBooks) && isSkipped())
        storage.copy(pointer, values.blurred(),
                     values.constant(std::max<int64_t>(1, pointee.size)));
      else if (isConstructed || (isScalar && !program.isBuffer(type)))
        storage.havoc(pointer,
                      isOurs && isScalar ? reachOf(index) : std::max<int64_t>(1, pointee.size),
                      Storage::Keep::Nothing, call.site, questions[index]);
      else if (isScalar && (isOurs ? isPageable(values.traits(base).space)
                                   : context.fields.bytesLeftInField(pointer).has_value()))
        storage.havoc(pointer, reachOf(index), Storage::Keep::Nothing, call.site, questions[index]);
      else if (!isOurs || state.memory.find(base) || isPageable(values.traits(base).space))
        storage.havoc(pointer, reachOf(index), Storage::Keep::Handles, call.site, questions[index]);
    }
  }

  /// Whether two calls with the same arguments are taken to return the same thing.
  bool isGetter() const {
    const ir::Type &type = program.type(call.resultType);
    if (call.name.empty() || program.isNamed(shortName, "factory"))
      return false;
    if (hasBody())
      return summary() == 0 && !program.isBuffer(call.resultType);
    if (program.isBuffer(call.resultType))
      return isConstMethod() || shortName == "data";
    if (type.kind == TypeKind::Pointer || program.isStreamWrapper(call.resultType))
      return true;
    return isConstMethod() || program.isNamed(shortName, "getter");
  }

  Value getterResult() {
    const auto arguments = llvm::map_to_vector(llvm::seq(call.arguments.size()), [&](size_t index) {
      return identifyArgument(context, state, call, index);
    });
    const auto name = static_cast<int64_t>(
        llvm::xxh3_64bits(call.callee ? llvm::StringRef(call.callee->symbol) : call.name));
    const auto make = [&](uint8_t flags) {
      return values.atom(Kind::Apply, name, arguments, flags);
    };
    const std::optional<Value> question = questionOf(context, state, call);
    const Value result = question ? context.repeats.answer(*question, make) : make(0);
    // Only a signature is evidence that the call changes nothing.
    if (values.traits(result).isTyped && !hasBody() && !isConstMethod() && shortName != "data" &&
        !program.type(call.resultType).isReference) {
      context.concede("two calls of an unseen getter are taken to give one value");
      values.editTraits(result).isGuessedTwice = true;
    }
    return result;
  }

  std::optional<Value> makeResult() {
    const ir::Type &type = program.type(call.resultType);
    if (type.kind == TypeKind::Void)
      return std::nullopt;
    Value result;
    // The answer of a predicate that was skipped is a guess, not an input.
    if (context.detachedSince || (type.kind == TypeKind::Bool && isSkipped())) {
      result = values.blurred();
    } else if (program.isStatus(call.resultType)) {
      result = values.fresh(Kind::Status);
    } else if (program.isHandle(call.resultType) && !program.isStream(call.resultType)) {
      // An event from a pool may or may not be the one that the last call gave.
      result = values.fresh(Kind::Symbol, Vague);
    } else if (isGetter()) {
      result = getterResult();
    } else {
      result = context.repeats.unknown(questionOf(context, state, call));
    }
    if (!values.traits(result).isTyped) {
      applyType(context, result, call.resultType);
      values.editTraits(result).origin = call.site;
      values.editTraits(result).name = (shortName + "()").str();
    }
    return result;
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

void noteThreadMayBlock(Context &context, State &state) {
  if (context.thread.id != Value{} && !std::exchange(context.thread.mayBlock, true))
    context.tell(&Domain::forget, state);
}

void applyUnseenCall(Context &context, const Call &call, State &state) {
  context.steps += 4;
  UnseenCall(context, call, state).apply();
}

} // namespace streamtidy::engine
