// The life cycle of an owner that is moved: its constructor, the move, then both destructors.

#include "analysis/Interface.h"
#include "explore/Harnesses.h"

namespace streamtidy::engine {
namespace {

using Id = ir::FunctionId;
using FunctionKind = ir::Function::Kind;

/// A constructor that the user wrote, and that may change the object which it is made from.
bool isMoveConstructor(const Program &program, const ir::Function &function) {
  if (function.kind != FunctionKind::Constructor || function.parameters.size() != 2 ||
      !isUserCode(function) || function.isPrivate)
    return false;
  const ir::TypeId source = function.parameters[1].type;
  return program.type(source).isReference && !program.pointee(source).isConst &&
         program.pointee(source).fields == program.pointee(function.parameters[0].type).fields;
}

} // namespace

void runMoves(Stage &stage) {
  const Program &program = stage.program;
  const auto ids = llvm::seq<Id>(program.module.functions.size());
  std::set<ir::Location> places;
  for (const Id move : ids) {
    const ir::Function &function = program.function(move);
    if (!isMoveConstructor(program, function) || !places.insert(function.location).second)
      continue;
    const ir::Type &owner = program.pointee(function.parameters[0].type);
    const auto find = [&](FunctionKind kind, uint8_t summary) {
      return llvm::find_if(ids, [&](Id id) {
        const ir::Function &other = program.function(id);
        return other.kind == kind && id != move && isUserCode(other) &&
               (program.info(id).summary & summary) &&
               program.pointee(other.parameters[0].type).fields == owner.fields;
      });
    };
    const auto constructor = find(FunctionKind::Constructor, Creates);
    const auto destructor = find(FunctionKind::Destructor, IsTracked);
    if (owner.fields.empty() || constructor == ids.end() || destructor == ids.end())
      continue;
    Harness harness(stage);
    const Value source = harness.context.values.object(Space::Heap, "other");
    const Value target = harness.context.values.object(Space::Heap, "this");
    harness.show(Handles);
    if (!harness.callOn(*constructor, source))
      continue;
    harness.assume(move, "when an object is moved, and then both are destroyed");
    if (harness.callOn(move, {target, source}) && harness.callOn(*destructor, source))
      harness.callOn(*destructor, target);
  }
}

} // namespace streamtidy::engine
