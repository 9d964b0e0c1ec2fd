#include "cuda/order/Launchers.h"

#include "analysis/Interface.h"
#include "symex/Context.h"
#include "symex/Paths.h"

namespace streamtidy::engine {

bool isLauncher(Context &context, State &state, const Unseen &unseen) {
  using TypeKind = ir::Type::Kind;
  const Program &program = context.program;
  const Call &call = unseen.call;
  const ir::Type &result = program.type(call.resultType);
  const bool givesStatus = program.isStatus(call.resultType) ||
                           (result.kind == TypeKind::Record && result.typeArguments.empty() &&
                            program.isNamed(unqualified(result.name), "status"));
  if (!call.callee || call.hasThis() || unseen.mayWait ||
      program.isNamed(unqualified(call.name), "transfer") ||
      (result.kind != TypeKind::Void && !givesStatus))
    return false;
  unsigned streams = 0;
  unsigned buffers = 0;
  for (const size_t index : llvm::seq(call.arguments.size())) {
    const ir::TypeId type = call.argumentType(index);
    if (program.interface().isStreamOrWrapper(type)) {
      ++streams;
    } else if (program.isBuffer(type)) {
      const Value base = context.values.base(settle(context, state, call.arguments[index]));
      const Space space = context.values.traits(base).space;
      if (!program.pointee(type).isConst && (isPageable(space) || space == Space::Pinned))
        return false;
      ++buffers;
    } else if (program.type(type).kind >= TypeKind::Pointer) {
      return false;
    }
  }
  return streams == 1 && buffers > 0;
}

} // namespace streamtidy::engine
