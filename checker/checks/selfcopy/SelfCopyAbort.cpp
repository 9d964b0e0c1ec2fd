// Reports a copy routine that fails when its source is its destination, although that is
// legitimate.
//
// The evidence is another branch, overload or override that does nothing in that case, or a caller
// that passes one buffer twice. Without any, forbidding overlap is the routine's contract.

#include "analysis/CallGraph.h"
#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "checks/fixes/Fixes.h"
#include "checks/selfcopy/CopyRun.h"

namespace streamtidy {
namespace {

constexpr llvm::StringLiteral Name = "stream-self-copy-abort";

using engine::Site;

/// How many calls may lie between a routine and its copy or its comparison.
constexpr unsigned RoutineDepth = 4;
constexpr unsigned CallerDepth = 4;
constexpr uint64_t ModuleBudget = 2'000'000;

/// Whether the function compares two things that may both be addresses, or indices of rows.
bool comparesAddresses(const engine::Program &program, const ir::Function &function) {
  std::vector<bool> isAddress(function.registerCount);
  for (auto [index, parameter] : llvm::enumerate(function.parameters))
    isAddress[index] = program.isAddress(parameter.type) && !program.isHandle(parameter.type);
  std::vector<bool> isParameter(function.parameters.size(), true);
  isParameter.resize(function.registerCount);
  std::vector<bool> isDistance(function.registerCount);
  bool isFound = false;
  forEachInstruction(function, [&](const ir::Instruction &instruction) {
    const auto count = [&](const std::vector<bool> &set) {
      return llvm::count_if(instruction.operands, [&](const ir::Operand &operand) {
        return operand.kind == ir::Operand::Kind::Register && set[operand.value];
      });
    };
    if (isComparison(instruction.opcode)) {
      isFound |= count(isAddress) == 2 ||
                 (instruction.opcode <= ir::Opcode::NotEqual && count(isParameter) == 2) ||
                 count(isDistance) > 0;
    } else if (instruction.result != ir::None) {
      const bool isDerived = instruction.opcode <= ir::Opcode::Subtract;
      const ir::Type &type = program.type(instruction.type);
      if (isDerived && (count(isAddress) == 2 || count(isDistance) > 0))
        isDistance[instruction.result] = true;
      if ((isDerived && count(isAddress) > 0) ||
          llvm::any_of(
              type.aliases,
              [&](llvm::StringRef alias) { return program.isNamed(alias, "address-integer"); }) ||
          (program.isAddress(instruction.type) && !program.isHandle(instruction.type)))
        isAddress[instruction.result] = true;
    }
  });
  return isFound;
}

/// Those of iterators are left out, since every loop over a container calls one.
bool isLibraryComparison(const engine::Program &program, const ir::Function &function) {
  if (program.isNamed(function.name, "address-order"))
    return true;
  return program.isNamed(function.name, "library-equality") &&
         llvm::all_of(function.parameters, [&](const ir::Parameter &parameter) {
           return program.isNamed(program.pointee(parameter.type).name, "smart-pointer");
         });
}

/// `memcpy(&number, bytes, 4)` reads a value: a local variable is nobody's second buffer.
bool copiesBuffers(const engine::Program &program, const ir::Function &function) {
  std::vector<bool> isLocalAddress(function.registerCount);
  const auto isLocal = [&](const ir::Operand &operand) {
    return operand.kind == ir::Operand::Kind::Local ||
           (operand.kind == ir::Operand::Kind::Register && isLocalAddress[operand.value]);
  };
  bool copies = false;
  forEachInstruction(function, [&](const ir::Instruction &instruction) {
    if (instruction.opcode == ir::Opcode::Move)
      isLocalAddress[instruction.result] = isLocal(instruction.operands[0]);
    if (!isCopy(program, function, instruction))
      return;
    const ir::FunctionId callee = directCallee(instruction);
    const models::FunctionModel *model = callee == ir::None ? nullptr : program.info(callee).model;
    copies |= !model || !model->has(models::Effect::Kind::HostCopy) ||
              llvm::none_of(instruction.operands, isLocal);
  });
  return copies;
}

class SelfCopyCheckRun {
public:
  SelfCopyCheckRun(const engine::Program &program, const SourceText &source, AnalysisResult &result)
      : program(program), source(source), result(result), graph(program.callGraph),
        budget(ModuleBudget, result.statistics.steps, result.statistics.spentBudgets) {}

  void run(FunctionSet comparing, FunctionSet copying) {
    comparing = graph.withCallers(std::move(comparing), RoutineDepth);
    const std::vector<ir::FunctionId> order = graph.outermostFirst(comparing);
    copying = graph.withCallers(std::move(copying), RoutineDepth);
    for (ir::FunctionId id : llvm::reverse(order))
      if (comparing.contains(id) && copying.contains(id) && mayTakeTwoBuffers(id))
        runRoutine(id);
    // The innermost routine that has the evidence is the one to repair.
    for (ir::FunctionId id : llvm::reverse(order))
      if (const auto entry = runners.find(id); entry != runners.end())
        for (const AliasTest &test : entry->second.tests())
          if (test.rejects() && !reported.contains(entry->second.placeOf(test).instruction))
            judge(id, entry->second, test);
  }

private:
  struct Evidence {
    SourcePosition position;
    std::string message;
  };

  bool mayTakeTwoBuffers(ir::FunctionId id) const {
    const ir::Function &function = program.function(id);
    return isUserCode(function) && !program.info(id).model &&
           llvm::any_of(function.parameters, [&](const ir::Parameter &parameter) {
             return program.isAddress(parameter.type) || program.type(parameter.type).isAggregate();
           });
  }

  void runRoutine(ir::FunctionId id) {
    if (!budget.allows(program, id))
      return;
    const CopyRunner &runner = runners.try_emplace(id, program, source, id).first->second;
    budget.charge(runner.engineContext().steps);
    if (runner.tests().empty())
      runners.erase(id);
  }

  SourcePosition at(const CopyRunner &runner, Site site) const {
    const engine::Context &context = runner.engineContext();
    while (!isUserCode(context.functionAt(site.frame)))
      site = context.invocations[site.frame].call;
    return positionOf(program.module, site.instruction->location);
  }

  static const AliasTest *findNoOp(const CopyRunner &runner) {
    const auto *test = llvm::find_if(runner.tests(), [](const auto &t) { return t.ignores(); });
    return test == runner.tests().end() ? nullptr : test;
  }

  FunctionSet withOverridden(ir::FunctionId id) const {
    FunctionSet found{id};
    for (ir::FunctionId base : program.function(id).overrides)
      found.merge(withOverridden(base));
    return found;
  }

  /// How the two are alternatives for one job; empty if they are not.
  llvm::StringRef kinship(ir::FunctionId a, ir::FunctionId b) const {
    const FunctionSet bases = withOverridden(a);
    if (llvm::any_of(withOverridden(b), [&](ir::FunctionId id) { return bases.contains(id); }))
      return "override";
    // A guard against self-assignment says nothing of the assignments from other types.
    if (program.function(a).name == program.function(b).name &&
        program.function(a).kind != ir::Function::Kind::Lambda &&
        !program.function(a).name.ends_with("operator="))
      return "overload";
    const auto isEntryOfTable = [&](ir::FunctionId id) {
      return program.info(id).isAddressTaken && !program.info(id).hasCaller;
    };
    const bool haveOneSignature =
        std::ranges::equal(program.function(a).parameters, program.function(b).parameters, {},
                           &ir::Parameter::type, &ir::Parameter::type);
    return isEntryOfTable(a) && isEntryOfTable(b) && haveOneSignature ? "implementation" : "";
  }

  /// Whether the routines that call this one all return first when the buffers are the same.
  bool isGuardedByCallers(ir::FunctionId id) const {
    bool isGuarded = false;
    for (ir::FunctionId callee : withOverridden(id)) {
      for (const auto &[caller, runner] : runners) {
        if (runner.callsWhenSame(callee))
          return false;
        isGuarded |= runner.callsWhenApart(callee);
      }
    }
    return isGuarded;
  }

  std::optional<Evidence> findSibling(ir::FunctionId id) const {
    if (isGuardedByCallers(id))
      return std::nullopt;
    for (const auto &[other, runner] : runners) {
      const AliasTest *noOp = other == id ? nullptr : findNoOp(runner);
      if (const llvm::StringRef kin = noOp ? kinship(id, other) : ""; !kin.empty())
        return Evidence{at(runner, noOp->comparison),
                        "this " + kin.str() + " treats the same case as nothing to do"};
    }
    return std::nullopt;
  }

  std::optional<Evidence> findCaller(ir::FunctionId id, CopyRunner &runner, const AliasTest &test) {
    FunctionSet tried{id};
    for (unsigned distance = 1; distance <= CallerDepth; ++distance) {
      for (ir::FunctionId caller : graph.withCallers({id}, distance)) {
        if (!tried.insert(caller).second || !isUserCode(program.function(caller)) ||
            runner.engineContext().steps > ModuleBudget / 4)
          continue;
        if (const std::optional<Site> call = runner.findCallWithOneBuffer(caller, test))
          return Evidence{at(runner, *call), "this call passes one buffer as both"};
      }
    }
    return std::nullopt;
  }

  void judge(ir::FunctionId id, CopyRunner &runner, const AliasTest &test) {
    std::optional<Evidence> evidence;
    if (const AliasTest *noOp = findNoOp(runner); noOp && !isGuardedByCallers(id))
      evidence = {at(runner, noOp->comparison == test.comparison ? noOp->branch : noOp->comparison),
                  "this branch treats the same case as nothing to do"};
    if (!evidence)
      evidence = findSibling(id);
    if (!evidence)
      evidence = findCaller(id, runner, test);
    if (!evidence)
      return;
    const Site place = runner.placeOf(test);
    reported.insert(place.instruction);
    FindingBuilder builder(runner.engineContext(), Name, test.comparison, place.frame);
    builder.noteMain("the two are compared here");
    builder.note(builder.anchor(), evidence->message).position = evidence->position;
    builder.note(builder.anchor(), "return early when the source is the destination");
    Finding finding = builder.finish(quoted(program.function(id).name) + " " + test.failureVerb +
                                     " when a buffer is copied onto itself");
    finding.fix = returnEarlyFix(runner, test, source);
    result.findings.push_back(std::move(finding));
  }

  const engine::Program &program;
  const SourceText &source;
  AnalysisResult &result;
  const CallGraph &graph;
  engine::WhatIfBudget budget;
  std::map<ir::FunctionId, CopyRunner> runners;
  std::set<const ir::Instruction *> reported;
};

void checkSelfCopies(const engine::Program &program, const SourceText &source,
                     AnalysisResult &result) {
  FunctionSet comparing;
  FunctionSet copying;
  for (ir::FunctionId id = 0; id < program.module.functions.size(); ++id) {
    const ir::Function &function = program.function(id);
    if (isUserCode(function) ? comparesAddresses(program, function)
                             : isLibraryComparison(program, function))
      comparing.insert(id);
    if (isUserCode(function) &&
        (program.isNamed(engine::unqualified(function.name), "element-copy") ||
         copiesBuffers(program, function)))
      copying.insert(id);
  }
  if (!comparing.empty() && !copying.empty())
    SelfCopyCheckRun(program, source, result).run(std::move(comparing), std::move(copying));
}

} // namespace

const Check SelfCopyCheck{
    .info = {Name, "A copy routine fails when its source is its destination."},
    .run = checkSelfCopies};

} // namespace streamtidy
