// A function promises to block by a wait that its `return` cuts off, or by being named as the
// blocking form of another, or by returning what it downloads.

#include "analysis/Interface.h"
#include "checks/common/Wording.h"
#include "checks/side-work/SideWork.h"
#include "cuda/contract/Contract.h"
#include "symex/Paths.h"
#include "symex/Reach.h"

namespace streamtidy {
namespace {

using engine::Site;
using engine::State;

class Promises : public Watcher {
public:
  using Watcher::Watcher;

  void onEnqueue(State &, const engine::Operation &work, llvm::ArrayRef<engine::Touch>) override {
    lastWork = work.site;
  }

  /// What a callee makes on a stream is ready only in the order of that stream.
  void afterUnseen(State &, const engine::Unseen &unseen) override {
    const engine::Call &call = unseen.call;
    if (call.details && !unseen.mayWait &&
        context.program.interface().streamArgument(*call.details, ir::Opcode::Call)) {
      lastWork = call.site;
      if (context.program.isBuffer(call.resultType))
        unseenProducer = call.site;
    }
  }

  void exit(engine::States &exits, const engine::Return &left) override {
    if (left.frame != 0 || !lastWork.isValid())
      return;
    const engine::Program &program = context.program;
    const ir::FunctionId entry = context.invocations[0].function;
    for (const ir::DeadCall &call : program.function(entry).deadCalls)
      if (isHostWait(call.callee))
        return reportDeadWait(call);
    if (left.destination && !program.info(entry).hasCaller &&
        llvm::is_contained({"std::vector", "std::basic_string"},
                           program.type(program.function(entry).returnType).name) &&
        !program.isNamed(program.function(entry).name, "asynchronous"))
      for (State &state : exits)
        checkReturnedDownload(state, *left.destination);
    if (!program.interface().promisesToBlock(entry))
      return;
    for (State &state : exits) {
      if (state.hasFailed || state.isUnwinding)
        continue;
      if (unseenProducer.isValid() && !(program.info(entry).summary & engine::Waits))
        return reportPending(state, unseenProducer);
      for (const engine::Access &access : state.of<engine::Order>().pending)
        if (access.use->mode != engine::Mode::None && !access.use->capture &&
            takesStream(access.use->site) && !(program.info(entry).summary & engine::Waits) &&
            witness(context, state, access.guard))
          return reportPending(state, access.use->site);
    }
  }

private:
  /// CUDA itself calls the other forms synchronous: `void clear_sync(...) { cudaMemset(...); }`.
  bool takesStream(Site site) const {
    const ir::Instruction &call = *site.instruction;
    return call.opcode != ir::Opcode::Call ||
           context.program.interface().streamArgument(
               context.functionAt(site.frame).callSites[call.index], call.opcode);
  }

  bool isHostWait(ir::FunctionId id) const {
    const engine::FunctionInfo &info = context.program.info(id);
    return info.model ? info.model->has(models::Effect::Kind::HostWait)
                      : (info.summary & engine::Waits) &&
                            context.program.isNamedLikeWait(context.program.function(id).name);
  }

  void checkReturnedDownload(State &state, engine::Value result) {
    engine::Reach returned(context, state);
    returned.add(result);
    for (const engine::Access &access : state.of<engine::Order>().pending) {
      const engine::Use &use = *access.use;
      if (!use.isDownload || use.capture || state.hasFailed || state.isUnwinding ||
          values.traits(use.footprint.buffer).space != engine::Space::Heap ||
          !returned.contains(use.footprint.buffer) || !witness(context, state, access.guard))
        continue;
      FindingBuilder builder(context, SideWorkName, state.exit, 0);
      builder.noteOperation(use.site,
                            "the download is enqueued here by " + describeCall(context, use.site));
      builder.note(use.site,
                   "the destination is pageable: today's drivers wait for such a copy, but "
                   "CUDA no longer promises that");
      builder.note(builder.anchor(),
                   "synchronize " + describeStream(context, use, 0) + " before returning");
      report.add(builder.finish(quoted(engine::unqualified(context.functionAt(0).name)) +
                                " returns data whose download has not been waited for"));
    }
  }

  void reportDeadWait(const ir::DeadCall &wait) {
    FindingBuilder builder(context, SideWorkName, lastWork, 0);
    builder.noteMain("the work is enqueued here by " + describeCall(context, lastWork));
    builder.note(builder.anchor(), "return after the wait");
    Finding finding =
        builder.finish(quoted(engine::unqualified(context.functionAt(0).name)) +
                       " returns with this work pending, because its wait is never reached");
    finding.notes.insert(std::prev(finding.notes.end()),
                         {positionOf(context.program.module, wait.location),
                          "this wait stands after the 'return'", true});
    report.add(std::move(finding));
  }

  void reportPending(const State &state, Site work) {
    FindingBuilder builder(context, SideWorkName, state.exit, 0);
    builder.noteOperation(work, "the work is enqueued here by " + describeCall(context, work));
    builder.note(builder.anchor(), "synchronize its stream before returning");
    report.add(builder.finish(quoted(engine::unqualified(context.functionAt(0).name)) +
                              " is named as a blocking form, but returns with work pending"));
  }

  Site lastWork;
  Site unseenProducer;
};

} // namespace

void watchPromises(engine::Context &context, Report &report) { context.add<Promises>(report); }

} // namespace streamtidy
