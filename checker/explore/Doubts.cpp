// One invocation in doubt is enough: it may be the one that has the bug.

#include "explore/Doubts.h"

namespace streamtidy::engine {

void Doubts::enter(State &, const Call &call, FrameId) {
  const bool hasLostCallers =
      context.hasHiddenCallers && context.program.info(context.invocations[0].function).hasCaller;
  if (hasLostCallers ||
      llvm::any_of(call.arguments, [&](Value given) { return values.is(given, Vague); }))
    doubted.insert(call.calleeId);
}

void Doubts::exit(States &exits, const Return &left) {
  if (context.hasSpentBudget || exits.empty())
    doubted.insert(context.invocations[left.frame].function);
}

void Doubts::afterUnseen(State &, const Unseen &unseen) {
  const llvm::StringRef name = unseen.call.name;
  const uint64_t count = context.withholdingCallees.lookup(name);
  if (!name.empty() && (count == 0 || std::exchange(withholdingCallees[name], count) == count))
    return;
  // The functions of the file that makes the call have met it alone too.
  bool isNew = unseen.isSkipped;
  ir::FileId innermost = ir::None;
  for (Site site = unseen.call.site; site.isValid(); site = context.invocations[site.frame].call) {
    const ir::Location place = context.functionAt(site.frame).location;
    if (place.isValid() && context.program.module.files[place.file].isLinkedSource) {
      isNew |= innermost != ir::None && innermost != place.file;
      innermost = place.file;
    }
    if (isNew)
      doubted.insert(context.invocations[site.frame].function);
  }
}

} // namespace streamtidy::engine
