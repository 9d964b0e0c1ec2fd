// Looks for evidence in the blocks that only one side of the branch reaches, and for excuses in
// all that a zero reaches.

#include "checks/zero/Arms.h"

namespace streamtidy::zero {
namespace {

using Kind = Action::Kind;
using TypeKind = ir::Type::Kind;

constexpr int64_t LegacyStream = 1;
constexpr int64_t PerThreadStream = 2;
/// In bytes. A larger record that holds a stream is more than a name for it.
constexpr uint64_t LargestWrapper = 24;

/// What a stream or a device is, compared with the one that zero names.
enum class Identity : uint8_t { Same, Other, Unclear };

class Arms {
public:
  Arms(Flow &flow, const Decision &decision)
      : flow(flow), program(flow.program), decision(decision), routes(*decision.routes),
        subject(decision.test.subject()), branch(decision.block),
        zeroEdge(routes.successor(branch, decision.test.answers[0])),
        otherEdge(routes.successor(branch, decision.test.answers[1])),
        withZero(routes.from(zeroEdge, branch, assuming(true))),
        withOther(routes.from(otherEdge, branch, assuming(false))),
        earlier(actionsIn(routes.before(branch))) {
    findAliases();
    findUses();
  }

  std::optional<Loss> compare() {
    if (!routes.returnsIn(withZero) || identifiesDefault() || isGuardedByOwnership() ||
        llvm::any_of(uses, [](const Action &use) { return use.kind == Kind::Destroy; }))
      return std::nullopt;
    const Actions instead = actionsIn(zeroArm);
    for (const bool inCallee : {false, true})
      for (const Action &action : instead)
        if (action.isInCallee() == inCallee && replaces(action))
          return excusesReplacing(action) ? std::nullopt
                                          : std::optional(Loss{Loss::Kind::Replaced, action});
    if (uses.empty() || excusesOmitting())
      return std::nullopt;
    for (const Action &use : uses)
      if (isSkipped(use))
        return Loss{Loss::Kind::Skipped, purposeOf(use)};
    for (const Action &use : uses)
      if (isIgnored(use))
        return Loss{Loss::Kind::Ignored, use};
    return std::nullopt;
  }

private:
  bool isStream() const { return decision.role == Role::Stream; }

  Routes::Assumption assuming(bool isZero) const {
    if (!decision.isThroughFlag)
      return {subject, isZero};
    const Term &flag = routes.condition(branch);
    return {flag.subject(), flag.answers[0] == decision.test.answers[isZero ? 0 : 1]};
  }

  Actions actionsIn(const Blocks &blocks) {
    Actions actions = actionsOf(flow.terms, routes.id, routes.list(blocks));
    for (Action &action : actions) {
      action.value = flow.canonical(action.value);
      if (action.assigns())
        action.role =
            isWrapper(action.target.variable) ? Role::Stream : flow.role(action.target.variable);
    }
    return actions;
  }

  bool isWrapper(VariableId variable) const {
    const ir::TypeId type = flow.terms[variable].type;
    return holdsStream(program, type) && program.type(type).size <= LargestWrapper;
  }

  // Which values are the subject.

  void findAliases() {
    aliases.push_back(subject);
    if (isStream() && subject.object != ir::None && isWrapper(subject.object))
      aliases.push_back(subject.enclosing());
    for (const Action &action : earlier) {
      if (action.kind != Kind::Copy || !action.value.isValue())
        continue;
      if (isAlias(action.value))
        aliases.push_back(action.target);
      else if (action.target.isSamePlace(subject) && !flow.terms[subject.variable].isInFunction())
        aliases.push_back(action.value);
    }
  }

  bool isAlias(const Term &term) const {
    return llvm::any_of(aliases, [&](const Term &alias) { return alias.isSamePlace(term); });
  }

  bool carriesSubject(const Term &term) {
    if (!term.isValue())
      return false;
    const bool mayDerive = decision.isThroughFlag ||
                           flow.terms[term.variable].kind == Variable::Kind::Call ||
                           flow.terms[term.variable].kind == Variable::Kind::Decoded;
    return isAlias(term) || (mayDerive && flow.derivesFrom(term.variable, subject.variable));
  }

  /// The uses of the subject that only this branch keeps from a zero, and what runs in their place.
  void findUses() {
    const Blocks around =
        decision.isThroughFlag ? routes.from(0, branch) : routes.holdingZero(subject, branch);
    otherArm = actionsIn(withOther - routes.from(zeroEdge, branch) - around);
    Blocks afterUses(withZero.size());
    for (const Action &action : otherArm) {
      if ((action.role != decision.role && action.kind != Kind::Destroy) ||
          !carriesSubject(action.value))
        continue;
      uses.push_back(action);
      if (!afterUses.test(action.outermost.block))
        afterUses |= routes.from(action.outermost.block, branch);
    }
    zeroArm = withZero - (uses.empty() ? routes.from(otherEdge, branch) : afterUses);
    Blocks all = withZero - withOther;
    zeroOnly = actionsIn(all |= zeroArm);
  }

  Identity identityOf(int64_t number) const {
    const bool isSame =
        number == 0 || (isStream() && number == LegacyStream) ||
        (isStream() && number == PerThreadStream && program.module.perThreadDefaultStream);
    return isSame ? Identity::Same : Identity::Other;
  }

  /// A library's `default` is stream 0, where a project's may be any stream.
  bool namesDefaultStream(Site call) const {
    const Callee callee(program, program.function(call.function), *call.instruction);
    const llvm::StringRef name = engine::unqualified(callee.name);
    const bool isKnown = callee.model || (callee.function && isLibrary(program, *callee.function));
    return isStream() && (program.isNamed(name, "legacy-stream") ||
                          (isKnown && program.isNamed(name, "default-stream")));
  }

  Identity identityOf(const Term &value) {
    if (value.kind == Term::Kind::Constant)
      return identityOf(value.number);
    if (!value.isValue())
      return value.kind == Term::Kind::Unknown && !isStream() && value.root != subject.variable
                 ? Identity::Other
                 : Identity::Unclear;
    if (isAlias(value))
      return Identity::Same;
    return carriesSubject(value) ? Identity::Unclear : identityOfSources(value.variable);
  }

  Identity identityOfSources(VariableId start) {
    bool isOther = false;
    bool isUnclear = false; // What a wrapper holds is known only from its members.
    llvm::SmallVector<int64_t> constants;
    flow.search(start, [&](VariableId id, const Definition *definition) {
      const Variable &variable = flow.terms[id];
      if (!definition && variable.kind == Variable::Kind::Global) {
        const ir::Global &global = program.module.globals[variable.index];
        isOther |= global.isExternal && !global.isConst;
      } else if (!definition) {
        isOther |= !variable.isInFunction() && !isWrapper(id);
        isUnclear |= isWrapper(id);
      } else if (definition->source.kind == Term::Kind::Constant) {
        constants.push_back(definition->source.number);
      } else if (definition->kind == Definition::Kind::Produced) {
        isOther |= !namesDefaultStream(definition->site);
      } else {
        isOther |= !definition->source.isValue();
      }
      return !isOther;
    });
    // A choice between the two default streams only spells out what zero means.
    const bool spellsOutZero = isStream() && llvm::is_contained(constants, LegacyStream);
    isOther |= !spellsOutZero && llvm::any_of(constants, [&](int64_t number) {
      return identityOf(number) == Identity::Other;
    });
    return isOther ? Identity::Other : isUnclear ? Identity::Unclear : Identity::Same;
  }

  Identity identityOf(const Action &action) {
    if (action.kind == Kind::Produce && namesDefaultStream(action.site))
      return Identity::Same;
    if (action.kind == Kind::Create || action.kind == Kind::Produce)
      return Identity::Other;
    return identityOf(action.value);
  }

  // Reasons that hold whatever the zero arm does.

  /// Code that also looks for the special handles, or sets device 0 beside the subject, knows what
  /// zero means.
  bool identifiesDefault() const {
    if (!isStream())
      return llvm::any_of(otherArm, [](const Action &action) {
        return !action.assigns() && action.role == Role::Device && action.value.isZero();
      });
    for (ir::BlockId block = 0; block < withZero.size(); ++block)
      if (const Term &test = routes.condition(block);
          test.isTest() && test.isSamePlace(subject) && !test.treatsNonzeroAlike())
        return true;
    return false;
  }

  /// The constant that a flag gets wherever the subject is stored from a parameter, provided that
  /// the flag changes only together with the subject.
  std::optional<int64_t> valueWhenBorrowed(VariableId flag) {
    std::optional<int64_t> value;
    for (const Definition &setting : flow.definitions(flag)) {
      if (setting.input || setting.source.variable == flag)
        continue;
      bool isTogether = false;
      for (const Definition &store : flow.definitions(subject.variable)) {
        if (store.site.function != setting.site.function)
          continue;
        isTogether = true;
        if (setting.source.kind == Term::Kind::Constant && store.source.isValue() &&
            store.source.variable != subject.variable && !flow.isOwner(store.source.variable) &&
            (!value || store.site.block == setting.site.block))
          value = setting.source.number;
      }
      if (!isTogether)
        return std::nullopt;
    }
    return value;
  }

  /// Whether a flag keeps a borrowed stream away from the branch or from its zero arm.
  bool isGuardedByOwnership() {
    if (!flow.terms[subject.variable].isShared() || decision.isThroughFlag)
      return false;
    for (ir::BlockId block = 0; block < withZero.size(); ++block) {
      const Term &test = routes.condition(block);
      if (!test.isTest() || !flow.terms[test.variable].isShared() ||
          flow.role(test.variable) != Role::None)
        continue;
      const std::optional<int64_t> value = valueWhenBorrowed(test.variable);
      if (!value || *value < 0 || *value > 2)
        continue;
      const ir::BlockId borrowed = routes.successor(block, test.answers[*value]);
      if (!routes.from(0, block).test(branch) && !routes.from(borrowed, block).test(branch))
        return true;
    }
    return false;
  }

  // The zero arm takes another stream or device.

  bool isInPlace(const Action &action) const {
    // A wrapper is replaced by way of a temporary.
    const auto copiesItOver = [&](const Action &copy) {
      return copy.kind == Kind::Copy && isAlias(copy.target) &&
             copy.value.isSamePlace(action.target.enclosing());
    };
    return action.assigns() && (isAlias(action.target) || llvm::any_of(zeroOnly, copiesItOver));
  }

  static bool isSameSink(const Action &left, const Action &right) {
    if (left.assigns() || right.assigns())
      return left.target.variable == right.target.variable;
    return left.site.instruction->operands[0] == right.site.instruction->operands[0];
  }

  bool matchesUse(const Action &action) const {
    return llvm::any_of(uses, [&](const Action &use) { return isSameSink(use, action); });
  }

  /// A wrapper that is passed by value is first copied to a temporary.
  bool isPassed(const Action &action) const {
    return !action.assigns() ||
           (isWrapper(action.target.variable) && flow.terms.isTemporary(action.target.variable));
  }

  bool replaces(const Action &action) {
    if (action.role != decision.role || action.kind == Kind::Destroy)
      return false;
    // Many calls return a stream in passing; what matters is where it goes.
    if (action.assigns() && flow.terms[action.target.variable].kind == Variable::Kind::Call)
      return false;
    if (isInPlace(action)) {
      const bool isLazyState = isStream() && decision.input.kind == Input::Kind::OpenMember;
      return !isLazyState && identityOf(action) == Identity::Other;
    }
    if (uses.empty())
      return false;
    const bool isWork = isStream() && action.kind != Kind::Wait && action.kind != Kind::Record;
    const bool isInBothArms = isPassed(action) && llvm::any_of(otherArm, [&](const Action &other) {
                                return isPassed(other) && other.value.isSamePlace(action.value);
                              });
    return (matchesUse(action) || (isWork && !onlyWaits())) && !isInBothArms &&
           identityOf(action) == Identity::Other;
  }

  bool onlyWaits() const {
    return llvm::any_of(uses, [](const Action &use) { return use.kind == Kind::Wait; }) &&
           llvm::none_of(
               uses, [](const Action &use) { return use.assigns() || use.kind == Kind::Enqueue; });
  }

  /// Whether a zero can get past the replacement, as when it is one of several that must be zero.
  bool isAvoidable(const Action &replacement) {
    const ir::BlockId block = replacement.outermost.block;
    if (routes.from(zeroEdge, block, assuming(true)).anyCommon(withOther - zeroArm) &&
        !isAssignedOnEveryRoute(replacement))
      return true;
    const Blocks around = routes.holdingZero(subject, branch) - routes.before(branch);
    if (!isInPlace(replacement))
      return false;
    if (around.test(otherEdge))
      return true;
    return llvm::any_of(actionsIn(around), [&](const Action &action) {
      return action.role == decision.role && action.kind != Kind::Destroy && isAlias(action.value);
    });
  }

  /// Whether every route from the zero edge to the code that both arms share passes a replacement.
  bool isAssignedOnEveryRoute(const Action &replacement) {
    Blocks seen(withZero.size());
    for (const Action &action : zeroOnly)
      if (isSameSink(action, replacement) || isFailure(action))
        seen.set(action.outermost.block);
    for (std::vector<ir::BlockId> pending{zeroEdge}; !pending.empty();) {
      const ir::BlockId block = pending.back();
      pending.pop_back();
      if (seen.test(block) || !withZero.test(block))
        continue;
      if (!zeroArm.test(block))
        return false;
      seen.set(block);
      llvm::append_range(pending, routes.successors(block));
    }
    return true;
  }

  bool excusesReplacing(const Action &replacement) {
    // The legacy stream cannot be captured, so code that captures has to replace it.
    if (isStream() && llvm::any_of(actionsIn(withZero), [](const Action &action) {
          return action.kind == Kind::BeginCapture;
        }))
      return true;
    const Blocks leading = routes.before(replacement.outermost.block);
    return isAvoidable(replacement) || llvm::any_of(zeroOnly, [&](const Action &action) {
             const ir::BlockId block = action.outermost.block;
             if (action.kind == Kind::Diagnose)
               return leading.test(block) || routes.from(block, branch).anyCommon(withOther);
             if (isFailure(action))
               return block == replacement.outermost.block;
             const bool seesReplacement = isInPlace(replacement) && isAlias(action.value);
             return !seesReplacement && honoursZero(action);
           });
  }

  bool honoursZero(const Action &action) {
    if (action.kind == Kind::WaitForAll)
      return isStream();
    if (action.role != decision.role || action.kind == Kind::Destroy)
      return false;
    const bool isChosen = action.assigns()
                              ? !action.isInCallee() && (isInPlace(action) || matchesUse(action))
                              : isStream() || matchesUse(action);
    return isChosen && identityOf(action) == Identity::Same;
  }

  // The zero arm does less.

  /// Whether the action makes the function return an error.
  bool isFailure(const Action &action) {
    if (action.kind != Kind::Copy || action.isInCallee() || action.role != Role::None ||
        action.value.kind != Term::Kind::Constant)
      return false;
    const ir::TypeId type = flow.terms[action.target.variable].type;
    const VariableId result = flow.terms.resultOf(routes.id).variable;
    if (!program.isStatus(type) && !flow.derivesFrom(result, action.target.variable))
      return false;
    const TypeKind kind = program.type(type).kind;
    return action.value.isZero() == (kind == TypeKind::Bool || kind == TypeKind::Pointer);
  }

  /// Whether the instruction may do the work in another way, or give a message.
  bool mayCompensate(const ir::Instruction &instruction) const {
    if (llvm::any_of(instruction.operands,
                     [](ir::Operand operand) { return operand.kind == ir::Operand::Kind::String; }))
      return true;
    if (instruction.opcode != ir::Opcode::Call)
      return instruction.opcode == ir::Opcode::Launch;
    const Callee callee(program, routes.function, instruction);
    if ((callee.function && callee.function->kind == ir::Function::Kind::Destructor) ||
        program.isNamed(engine::unqualified(callee.name), "no-work"))
      return false;
    const uint8_t summary = program.summary(routes.function, instruction);
    if (joinsNegativeDevices())
      return (summary & engine::IsTracked) ||
             program.isNamed(engine::unqualified(callee.name), "device");
    return summary != 0 || (isStream() && callee.site.arguments.size() > callee.hasThis());
  }

  /// Whether an earlier test has sent zero a way that enqueues nothing, so no wait is due.
  bool wentSynchronously() {
    Blocks own = routes.from(0, branch, assuming(true)) - routes.from(0, branch, assuming(false));
    own &= routes.before(branch);
    return isStream() &&
           llvm::any_of(own.set_bits(), [&](ir::BlockId block) { return calls(block); }) &&
           llvm::none_of(actionsIn(own),
                         [](const Action &action) { return action.kind == Kind::Enqueue; });
  }

  bool calls(ir::BlockId block) const {
    return llvm::any_of(
        routes.function.blocks[block].instructions,
        [](const ir::Instruction &step) { return step.opcode == ir::Opcode::Call; });
  }

  bool excusesOmitting() {
    for (const ir::BlockId block : zeroArm.set_bits())
      for (const ir::Instruction &instruction : routes.function.blocks[block].instructions)
        if (mayCompensate(instruction))
          return true;
    return wentSynchronously() || llvm::any_of(zeroOnly, [&](const Action &action) {
             return action.kind == Kind::Diagnose || isFailure(action) || honoursZero(action);
           });
  }

  bool otherArmHas(Kind kind) const {
    return llvm::any_of(otherArm, [&](const Action &action) { return action.kind == kind; });
  }

  /// The wait that a record prepares, or the switch of context that a device is looked up for.
  Action purposeOf(const Action &use) const {
    if (use.kind == Kind::Wait || use.kind == Kind::Select)
      return use;
    return *std::ranges::find(otherArm, isStream() ? Kind::Wait : Kind::SwitchContext,
                              &Action::kind);
  }

  /// Whether device 0 goes the way of the negative numbers, to code that runs without a GPU.
  bool joinsNegativeDevices() const {
    const ir::Opcode opcode = decision.test.comparison.instruction->opcode;
    return !isStream() && (opcode == ir::Opcode::Less || opcode == ir::Opcode::LessEqual) &&
           llvm::any_of(zeroArm.set_bits(), [&](ir::BlockId block) { return calls(block); });
  }

  bool isSkipped(const Action &use) {
    if (use.kind == Kind::Select || (!isStream() && otherArmHas(Kind::SwitchContext)))
      return !use.assigns() && (!otherArmHas(Kind::Enqueue) || joinsNegativeDevices()) &&
             !isSelectedAnyway();
    const bool waits =
        use.kind == Kind::Wait || (use.kind == Kind::Record && otherArmHas(Kind::Wait));
    return waits && !decision.isAdopted && decision.input.kind != Input::Kind::OpenMember &&
           llvm::none_of(actionsIn(withZero), [&](const Action &later) {
             return later.kind == Kind::WaitForAll ||
                    (later.kind == Kind::Wait && identityOf(later.value) == Identity::Same);
           });
  }

  /// A process starts on device 0, and a new library handle on stream 0.
  bool isSelectedAnyway() {
    const auto selectsZero = [&](const Action &action) {
      return action.kind == Kind::Select && action.role == decision.role &&
             identityOf(action.value) == Identity::Same;
    };
    const auto createsHandle = [&](const Action &action) {
      return isStream() && action.kind == Kind::Produce &&
             program.isHandle(flow.terms[action.target.variable].type) &&
             program.isNamed(
                 Callee(program, program.function(action.site.function), *action.site.instruction)
                     .name,
                 "create");
    };
    return routes.function.name == "main" || llvm::any_of(earlier, selectsZero) ||
           llvm::any_of(earlier, createsHandle) || llvm::any_of(actionsIn(withZero), selectsZero);
  }

  /// Whether the variable that gets any other value holds another stream or device after a zero.
  bool isIgnored(const Action &use) {
    if (use.kind != Kind::Copy || isAlias(use.target) || addsElement(use) ||
        llvm::any_of(zeroOnly, [&](const Action &action) {
          return action.assigns() && !flow.terms[action.target.variable].isInFunction();
        }))
      return false;
    for (const Action &action : llvm::reverse(earlier))
      if (action.assigns() && action.target.isSamePlace(use.target))
        return identityOf(action) == Identity::Other;
    if (!flow.terms[use.target.variable].isShared() || use.target.root == ir::None ||
        routes.function.kind == ir::Function::Kind::Constructor)
      return false;
    const Variable &root = flow.terms[use.target.root];
    const bool outlivesCall = root.isShared() || (root.kind == Variable::Kind::Register &&
                                                  root.index < routes.function.parameters.size());
    return outlivesCall && (program.isNamed(engine::unqualified(routes.function.name), "setter") ||
                            holdsOther(use.target.variable));
  }

  bool addsElement(const Action &copy) const {
    const ir::Type &type = program.type(flow.terms[copy.target.variable].type);
    return type.isAggregate() && !isWrapper(copy.target.variable);
  }

  bool holdsOther(VariableId variable) {
    return llvm::any_of(flow.definitions(variable), [&](const Definition &definition) {
      return !definition.input && definition.site.function != routes.id &&
             (definition.kind == Definition::Kind::Created ||
              identityOf(definition.source) == Identity::Other);
    });
  }

  Flow &flow;
  const engine::Program &program;
  const Decision &decision;
  const Routes &routes;
  const Term subject;
  const ir::BlockId branch;
  const ir::BlockId zeroEdge;
  const ir::BlockId otherEdge;
  const Blocks withZero;  ///< All that may run after the branch with a zero.
  const Blocks withOther; ///< The same with any other value.
  const Actions earlier;
  std::vector<Term> aliases; ///< The places that hold the subject at the branch.
  Actions otherArm;
  Actions uses;     ///< Those of `otherArm` that take the subject.
  Blocks zeroArm;   ///< What a zero runs instead of the uses.
  Actions zeroOnly; ///< What that does, and what later tests of the subject add.
};

} // namespace

std::optional<Loss> compareArms(Flow &flow, const Decision &decision) {
  return Arms(flow, decision).compare();
}

} // namespace streamtidy::zero
