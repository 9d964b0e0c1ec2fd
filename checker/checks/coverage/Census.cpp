// It only looks on: evaluating an operand would make values, and so could change a finding.

#include "checks/coverage/Census.h"

#include "analysis/Interface.h"
#include "checks/common/Wording.h"
#include "cuda/Listener.h"
#include "cuda/capture/Captures.h"

namespace streamtidy {
namespace {

using engine::Site;
using engine::State;

class Counter : public engine::Listener {
public:
  Counter(engine::Context &context, Census &census, engine::RunId run)
      : Listener(context), census(census), run(run) {}
  ~Counter() override {
    const std::scoped_lock lock(census.mutex);
    census.followed.insert(followed.begin(), followed.end());
  }

  void beforeModel(State &state, const engine::Call &call, const models::FunctionModel &) override {
    const bool isFirst =
        !state.hasFailed && !context.detachedSince && followed.insert(call.site.instruction).second;
    onTrial = isFirst ? call.site : Site{};
  }

  void onStream(State &, engine::Value stream) override {
    if (onTrial.isValid() && onTrial == context.running && values.is(stream, engine::Vague))
      followed.erase(onTrial.instruction);
  }

  void onEnqueue(State &, const engine::Operation &work, llvm::ArrayRef<engine::Touch>) override {
    if (work.site.instruction->opcode == ir::Opcode::Launch &&
        !values.is(*work.stream, engine::Vague))
      followed.insert(work.site.instruction);
  }

  void beforeEffect(State &state, const engine::Call &call, const models::Effect &effect) override {
    if (!engine::isWait(effect) || state.hasFailed || context.detachedSince)
      return;
    const bool hasWork = !std::as_const(state).of<engine::Order>().pending.empty();
    for (Site site = call.site; site.isValid(); site = context.invocations[site.frame].call) {
      if (!census.waits.contains(site.instruction->location))
        continue;
      const std::scoped_lock lock(census.mutex);
      Census::Meetings &meetings = census.meetings[site.instruction->location];
      meetings.roots.insert(context.invocations[0].function);
      meetings.hasWork |= hasWork;
      if (isEntry() && (hasWork || mayMatterWithoutWork(state)))
        meetings.entries.insert(run);
    }
  }

  void exit(engine::States &, const engine::Return &left) override {
    if (left.frame != 0 || !isEntry())
      return;
    const std::scoped_lock lock(census.mutex);
    census.stepsOfEntries[run] = context.steps;
  }

private:
  bool isEntry() const { return run < context.program.module.functions.size(); }

  /// A wait may also join a capture, end a timing or keep a promise.
  bool mayMatterWithoutWork(const State &state) const {
    return !state.of<engine::RunningCaptures>().all.empty() ||
           context.program.uses(models::Effect::Kind::ElapsedTime) ||
           context.program.interface().promisesToBlock(context.invocations[0].function);
  }

  Census &census;
  engine::RunId run;
  engine::Program::Instructions followed;
  Site onTrial; ///< The running call, if this run has not followed it before.
};

} // namespace

Census::Census(const engine::Program &program) : program(program), waits(findWaits(program)) {}

void Census::attend(engine::Context &context, engine::RunId run) {
  context.add<Counter>(*this, run);
}

std::vector<StreamOperation> Census::operations() const {
  std::map<ir::Location, bool> places;
  for (const auto &[id, function] : llvm::enumerate(program.module.functions)) {
    const engine::FunctionInfo &info = program.info(id);
    if (isUserCode(function) && !info.model && (info.summary & engine::IsTracked))
      forEachInstruction(function, [&](const ir::Instruction &call) {
        if (call.location.isValid() && isStreamOperation(program, function, call))
          places[call.location] |= followed.contains(&call);
      });
  }
  std::vector<StreamOperation> all;
  all.reserve(places.size());
  for (const auto &[place, isFollowed] : places)
    all.push_back({positionOf(program.module, place), isFollowed});
  return all;
}

} // namespace streamtidy
