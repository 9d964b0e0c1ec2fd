// Reports a resource that has no owner when a later step fails or the function returns early.
//
// Many steps can lose one resource, so the warning stands on the acquisition. Silent unless another
// path releases the resource or hands it on, since a program may hold one for its whole life.

#include "analysis/Interface.h"
#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "checks/fixes/Fixes.h"
#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy {
namespace {

constexpr llvm::StringLiteral Name = "stream-acquire-before-fallible-query";

using engine::Resource;
using engine::State;
using TypeKind = ir::Type::Kind;

struct Leak {
  enum class Kind : uint8_t { Failure, EarlyReturn, OutParameter };

  Kind kind = Kind::Failure;
  Resource resource;
  engine::FrameId frame; ///< The invocation that loses it.
  engine::Site exit;     ///< The `return` or `throw`.
  bool isThrown = false;
  bool isLeftCurrent = false;
  llvm::StringRef parameter;
};

std::string describe(const Resource &resource) {
  return resource.noun.str() + (resource.text.empty() ? "" : " " + quoted(resource.text));
}

Finding reportLeak(const engine::Context &context, const Leak &leak) {
  const Resource &resource = leak.resource;
  const bool isEarly = leak.kind == Leak::Kind::EarlyReturn;
  // A helper that fails while holding the resource has one bug, however many callers drop it.
  const bool failsInside = resource.hasStepFailed && resource.step.isValid();
  FindingBuilder builder(context, Name, resource.acquired,
                         failsInside ? std::max(resource.step.frame, leak.frame) : leak.frame);
  const std::string step =
      resource.step.isValid() && !isEarly ? describeCall(context, resource.step) : "";

  builder.noteMain("it is acquired here by " + describeCall(context, resource.acquired));
  if (!step.empty() && !llvm::StringRef(step).starts_with("'__"))
    builder.noteOperation(resource.step, resource.hasStepFailed
                                             ? step + " can fail here"
                                             : "the result of " + step + " decides the path here");
  const std::string way = leak.isThrown ? "this exception" : "this return";
  if (leak.exit.isValid())
    builder.noteOperation(leak.exit, leak.kind == Leak::Kind::OutParameter
                                         ? way + " leaves it in " + quoted(leak.parameter) +
                                               ", assuming a caller that frees it only on success"
                                         : way + " leaves it without an owner");
  builder.note(builder.anchor(),
               llvm::Twine(isEarly ? "return before acquiring it" : "run the fallible step first") +
                   ", give it an owner at once, or call " + quoted(resource.releaser) +
                   " on that path");
  return builder.finish(describe(resource) + " leaks" +
                        (leak.isLeftCurrent ? ", and stays current on this thread," : "") +
                        (isEarly ? " when the function returns early"
                         : resource.hasStepFailed && !step.empty() ? " when " + step + " fails"
                                                                   : " when a later step fails"));
}

class Leaks : public Watcher {
public:
  using Watcher::Watcher;

  void enter(State &, const engine::Call &call, engine::FrameId frame) override {
    if (frame == 0)
      parameters = call.arguments;
    noteValidation(call);
  }
  void afterUnseen(State &, const engine::Unseen &unseen) override { noteValidation(unseen.call); }

  void onLoss(State &state, const engine::Loss &loss) override {
    const Resource &resource = loss.resource;
    const std::optional<engine::Constraints> path =
        loss.isKeptElsewhere ? pathHolding(state, resource) : std::nullopt;
    if (!path)
      return;
    if (state.isUnwinding && !resource.hasStepFailed && isValidatedAgain(resource))
      return context.concede("input that was validated is taken to pass again", 1);
    Leak leak = leakAt(state, resource, loss.frame);
    const bool isPlain = isFailure(state, loss, *path);
    if (isPlain && resource.loans.empty() && !resource.isLostOnOneSide)
      return add(leak);
    if (resource.isLostOnOneSide) {
      // The resource remembers the step and the `throw` of just one of the merged paths.
      leak.resource.step = failedStep(*path, resource);
      if (leak.isThrown && leak.resource.step != resource.step)
        leak.exit = {};
    }
    if (!isPlain && !resource.isRefused) {
      if (!isEarlyReturn(state, loss, *path) || leak.isLeftCurrent)
        return;
      leak.kind = Leak::Kind::EarlyReturn;
    }
    indirect.push_back(std::move(leak));
  }

  void exit(engine::States &exits, const engine::Return &left) override {
    if (left.frame != 0)
      return;
    if (!context.hasHiddenCallers)
      checkOutParameters(exits);
    checkScratchMembers(exits);
    addIndirect();
  }

private:
  void noteValidation(const engine::Call &call) {
    if (call.callee && context.program.isNamed(engine::unqualified(call.name), "validator"))
      validations[call.calleeId].push_back(values.fresh(engine::Kind::Symbol));
  }

  /// `validate(input); acquire(); set(input);`, where `set` validates for its other callers.
  bool isValidatedAgain(const Resource &resource) const {
    return llvm::any_of(llvm::make_second_range(validations), [&](const auto &calls) {
      return calls.front() < resource.handle && resource.handle < calls.back();
    });
  }

  Leak leakAt(State &state, const Resource &resource, engine::FrameId frame) {
    engine::Storage storage(context, state);
    return {.resource = resource,
            .frame = frame,
            .exit = state.isUnwinding ? resource.thrown : state.exit,
            .isThrown = state.isUnwinding,
            .isLeftCurrent = storage.load(storage.hidden("context")) == resource.handle};
  }

  void add(const Leak &leak) {
    Finding finding = reportLeak(context, leak);
    finding.fix = hoistQueriesFix(context, leak.resource, report.source);
    // A fix must cover every step that loses the resource.
    if (Finding *known = findingAt(finding.position); known && known->fix != finding.fix)
      known->fix.clear();
    report.add(std::move(finding));
  }

  Finding *findingAt(const SourcePosition &position) {
    const auto known = llvm::find_if(report.findings, [&](const Finding &finding) {
      return finding.position == position && finding.check == Name;
    });
    return known == report.findings.end() ? nullptr : &*known;
  }

  /// A plain failure is the better witness, so these come last. Those that share an exit are one
  /// mistake, and stand on the first acquisition.
  void addIndirect() {
    std::map<const ir::Instruction *, SourcePosition> byExit;
    std::set<SourcePosition> told;
    for (const Leak &leak : std::exchange(indirect, {})) {
      const SourcePosition position = reportLeak(context, leak).position;
      if (findingAt(position)) {
        add(leak);
      } else if (told.insert(position).second) {
        const auto [first, isNew] = byExit.try_emplace(leak.exit.instruction, position);
        if (isNew || !leak.exit.isValid())
          add(leak);
        else
          findingAt(first->second)
              ->notes.push_back({position, describe(leak.resource) + " leaks the same way"});
      }
    }
  }

  /// A real path through the state on which the resource was acquired and is still held.
  std::optional<engine::Constraints> pathHolding(const State &state, const Resource &resource) {
    const bool isOwnFailure = resource.step == values.traits(resource.status).origin &&
                              state.constraints.exactly(values, resource.status) != 0;
    std::optional<engine::Constraints> path =
        isOwnFailure ? std::nullopt : witness(context, state, resource.guard);
    return path && !restsOnGuess(context, *path, resource.handle) ? path : std::nullopt;
  }

  engine::Site failedStep(const engine::Constraints &path, const Resource &resource) const {
    for (const engine::Fact &fact : path.facts())
      if (const auto status = values.findAtom(
              fact.form,
              [&](engine::Value atom) { return values.kind(atom) == engine::Kind::Status; });
          status > resource.handle && path.truth(values, *status) == true)
        return values.traits(*status).origin;
    return {};
  }

  const ir::Type &resultOf(engine::FrameId frame) const {
    return context.program.type(context.functionAt(frame).returnType);
  }

  /// False, a null pointer or a code other than zero, where another exit returns something else.
  bool returnsFailure(const State &state, llvm::ArrayRef<State> exits, engine::FrameId frame,
                      const engine::Constraints &path) const {
    const TypeKind kind = resultOf(frame).kind;
    const bool isCode = kind == TypeKind::Integer || kind == TypeKind::Enum;
    if (!isCode && kind != TypeKind::Bool && kind != TypeKind::Pointer)
      return false;
    const std::optional<int64_t> result = path.exactly(values, state.returned);
    return result && (*result != 0) == isCode && llvm::any_of(exits, [&](const State &other) {
             return !other.isUnwinding && other.returned != values.constant(*result);
           });
  }

  static bool returnsLater(const State &later, const State &state) {
    return !later.isUnwinding &&
           later.exit.instruction->location > state.exit.instruction->location;
  }

  bool isFailure(const State &state, const engine::Loss &loss, const engine::Constraints &path) {
    if (loss.resource.hasStepFailed || state.isUnwinding ||
        returnsFailure(state, loss.exits, loss.frame, path))
      return true;
    // An early `return` from a function that reports nothing, after a call's answer.
    const ir::Type &type = resultOf(loss.frame);
    const bool hasCode = type.kind != TypeKind::Void && !type.isAggregate();
    return loss.resource.step.isValid() &&
           llvm::any_of(loss.exits,
                        [&](const State &other) { return returnsLater(other, state); }) &&
           (!hasCode || !path.exactly(values, state.returned));
  }

  /// This `return` loses the resource, and a later, successful one does not.
  bool isEarlyReturn(const State &state, const engine::Loss &loss, engine::Constraints path) {
    const Resource &resource = loss.resource;
    const std::optional<engine::Value> size = values.traits(resource.handle).size;
    const bool mayHaveFailed = values.traits(resource.status).origin != resource.acquired &&
                               path.exactly(values, resource.status) != 0;
    // `cudaMalloc(&p, n); if (n == 0) return;` has allocated nothing.
    if (mayHaveFailed || resource.releaseKey != resource.handle ||
        (size && !path.assumeWithin(values, *size, {.low = 1})))
      return false;
    // In `if (a) acquire(); if (b) return;` the two conditions may exclude each other.
    const auto isCertain = [&](engine::Literal side) {
      return side.choice > resource.forkedAt || state.constraints.find(side.choice);
    };
    return resource.forkedAt != engine::Value{} && llvm::all_of(resource.guard, isCertain) &&
           llvm::any_of(loss.carefulExits, [&](const State *other) {
             return returnsLater(*other, state) &&
                    !returnsFailure(*other, loss.exits, loss.frame, other->constraints);
           });
  }

  bool reportsFailure(const State &state) const {
    const TypeKind kind = resultOf(0).kind;
    const std::optional<bool> isSet = state.constraints.truth(values, state.returned);
    if (state.isUnwinding || kind == TypeKind::Bool)
      return state.isUnwinding || isSet == false;
    return state.hasFailed && (kind == TypeKind::Integer || kind == TypeKind::Enum) &&
           isSet == true;
  }

  bool leadsTo(const State &state, engine::Value root, const Resource &resource) const {
    engine::Owners reach(values, state);
    reach.add(root);
    return reach.contains(resource.handle);
  }

  /// Whether the function shows that its callers do not clean up after a failure: another failure
  /// releases the resource itself. A member must also be left dangling, since a caller may hand
  /// the record to a routine that frees whatever is set.
  bool isUndoneElsewhere(const engine::States &exits, engine::Value parameter, bool isMember,
                         const Resource &resource) const {
    const auto holds = [&](const State &state) {
      return llvm::any_of(state.of<engine::HeldResources>().all,
                          [&](const Resource &other) { return other.key() == resource.key(); });
    };
    const bool isOutput = llvm::any_of(exits, [&](const State &state) {
      return !state.hasFailed && !reportsFailure(state) && holds(state);
    });
    if (!isOutput || (context.isStrict && !isMember))
      return isOutput;
    return engine::Machine::of(context).resources.fateOf(resource).isReleased &&
           llvm::any_of(exits, [&](const State &state) {
             return reportsFailure(state) && !holds(state) &&
                    (!isMember || (state.constraints.exactly(values, resource.status) == 0 &&
                                   leadsTo(state, parameter, resource)));
           });
  }

  /// An entry point's callers are out of view, so no loss shows in them.
  void checkOutParameters(engine::States &exits) {
    const ir::Function &function = context.functionAt(0);
    for (State &state :
         llvm::make_filter_range(exits, [&](auto &s) { return reportsFailure(s); })) {
      for (const Resource &resource : state.of<engine::HeldResources>().all) {
        const engine::Fate fate = engine::Machine::of(context).resources.fateOf(resource);
        if (!fate.isOnlyLent(resource) || !(fate.isReleased || context.isStrict))
          continue;
        for (auto [parameter, value] :
             llvm::drop_begin(llvm::zip(function.parameters, parameters), function.hasThis)) {
          const bool isMember = context.program.pointee(parameter.type).isAggregate();
          if (!values.traits(value).isPointer || !leadsTo(state, value, resource) ||
              !isUndoneElsewhere(exits, value, isMember, resource) || !pathHolding(state, resource))
            continue;
          Leak &leak = indirect.emplace_back(leakAt(state, resource, 0));
          leak.kind = Leak::Kind::OutParameter;
          leak.parameter = parameter.name;
        }
      }
    }
  }

  /// A private member that only the entry point uses, and that it sets without looking at it.
  bool isScratch(const State &state, const Resource &resource) {
    const engine::Program &program = context.program;
    const std::optional<engine::Value> home = values.traits(resource.handle).home;
    const ir::FieldId field = home ? context.fields.fieldAt(*home) : ir::None;
    if (field == ir::None || program.module.fields[field].isPublic ||
        !context.functionAt(0).hasThis || values.base(*home) != parameters.front() ||
        state.constraints.truth(values, initialValue(values, *home)).has_value() ||
        program.interface().hasUnseenMethods(context.functionAt(0).parameters[0].type))
      return false;
    return llvm::all_of(program.module.functions, [&](const ir::Function &other) {
      bool mentions = false;
      forEachInstruction(other, [&](const ir::Instruction &instruction) {
        mentions |= instruction.opcode == ir::Opcode::FieldAddress && instruction.index == field;
      });
      return !mentions || other.isImplicit || other.kind == ir::Function::Kind::Constructor ||
             other.location == context.functionAt(0).location;
    });
  }

  /// Such a member is no owner: `cudaMalloc(&count_, 4); if (none) return; cudaFree(count_);`
  void checkScratchMembers(engine::States &exits) {
    const auto isSuccess = [](const State &state) {
      return !state.hasFailed && !state.isUnwinding;
    };
    for (State &state : llvm::make_filter_range(exits, isSuccess)) {
      for (const Resource &resource : state.of<engine::HeldResources>().all) {
        const engine::Fate fate = engine::Machine::of(context).resources.fateOf(resource);
        if (!fate.isReleased || !fate.isOnlyLent(resource) || !isScratch(state, resource))
          continue;
        engine::Loss loss{resource, 0, exits, true};
        for (const State &other : llvm::make_filter_range(exits, isSuccess))
          if (llvm::none_of(other.of<engine::HeldResources>().all,
                            [&](const Resource &held) { return held.key() == resource.key(); }))
            loss.carefulExits.push_back(&other);
        if (const auto path = pathHolding(state, resource);
            path && isEarlyReturn(state, loss, *path))
          indirect.emplace_back(leakAt(state, resource, 0)).kind = Leak::Kind::EarlyReturn;
      }
    }
  }

  llvm::SmallVector<engine::Value, 6> parameters; ///< Of the entry point.
  /// A value made at each call, since values are in the order of their making.
  std::map<ir::FunctionId, std::vector<engine::Value>> validations;
  std::vector<Leak> indirect; ///< Those that rest on what other paths do with the resource.
};

} // namespace

const Check AcquireCheck{.info = {Name, "A resource has no owner when a later step fails."},
                         .watch = watchWith<Leaks>,
                         .topic = engine::Leaks};

} // namespace streamtidy
