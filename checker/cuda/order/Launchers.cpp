#include "cuda/order/Launchers.h"

#include "analysis/Interface.h"
#include "symex/Context.h"
#include "symex/Paths.h"

namespace streamtidy::engine {

namespace {

using TypeKind = ir::Type::Kind;

/// Sizes, shapes and tables of buffers, by value or read-only.
bool isPlainInput(const Program &program, ir::TypeId id) {
  const ir::Type &type = program.type(id);
  if (type.kind == TypeKind::Pointer)
    return program.isBuffer(id) || (program.pointee(id).isConst && program.pointee(id).size > 0 &&
                                    isPlainInput(program, type.element));
  if (type.kind == TypeKind::Array)
    return isPlainInput(program, type.element);
  return type.kind < TypeKind::Pointer ||
         (!type.fields.empty() && llvm::all_of(
                                      type.fields,
                                      [&](ir::FieldId field) {
                                        const ir::TypeId held = program.module.fields[field].type;
                                        return program.type(held).kind == TypeKind::Pointer
                                                   ? program.isBuffer(held)
                                                   : isPlainInput(program, held);
                                      }));
}

} // namespace

bool isLauncher(Context &context, State &state, const Unseen &unseen) {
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
    } else if (!isPlainInput(program, type)) {
      return false;
    }
  }
  return streams == 1 && buffers > 0;
}

} // namespace streamtidy::engine
