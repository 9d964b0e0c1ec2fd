// The contract harness for a function that leaves out a stream in its own body. Its other runs may
// spend their budget before they get there, or start at a caller that has no contract.

#include "analysis/Interface.h"
#include "cuda/contract/Contract.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "explore/Harnesses.h"

namespace streamtidy::engine {
namespace {

using EffectKind = models::Effect::Kind;

/// The instances of one template mostly go the same way.
constexpr unsigned MostInstances = 2;

/// A helper is held to a contract once its caller hands on a stream that need not block. A run that
/// has created the stream sees all of its work, and needs no contract.
class GivenStreams : public Domain {
public:
  GivenStreams(Context &context, FunctionSet &given) : Domain(context), given(given) {}

  void enter(State &state, const Call &call, FrameId frame) override {
    const Interface &interface = context.program.interface();
    if (frame == 0 || !call.details || context.detachedSince || given.contains(call.calleeId) ||
        !isUserCode(*call.callee))
      return;
    const ir::Argument *argument = interface.streamArgument(*call.details, ir::Opcode::Call);
    if (!argument || argument->isDefault)
      return;
    const Value stream =
        Operands(context, state, call).argument(argument - call.details->arguments.data());
    const Blocking blocking = Streams(context, state).blockingOf(stream);
    if (!state.constraints.exactly(values, stream) && !values.is(stream, Vague) &&
        values[stream].choiceCount == 0 && values.kind(stream) != Kind::Object &&
        (blocking == Blocking::Either || blocking == Blocking::No))
      given.insert(call.calleeId);
  }

private:
  FunctionSet &given;
};

/// Leaves out the callees that use CUDA, unless they only pass their arguments on.
class Shallow : public Observer {
public:
  explicit Shallow(const Program &program) : program(program) {}

  bool skips(const Call &call, const State &) override {
    return isUserCode(*call.callee) && call.callee->kind != ir::Function::Kind::Lambda &&
           call.callee->blocks.size() > 1 && (program.info(call.calleeId).summary & IsTracked);
  }

private:
  const Program &program;
};

bool omitsStream(const Program &program, const ir::Function &function) {
  bool omits = false;
  forEachInstruction(function, [&](const ir::Instruction &call) {
    if (call.opcode != ir::Opcode::Call && call.opcode != ir::Opcode::Launch)
      return;
    const ir::FunctionId callee = directCallee(call);
    if (const ir::Argument *stream =
            program.interface().streamArgument(function.callSites[call.index], call.opcode))
      omits |= stream->isDefault;
    else if (const auto *model = callee == ir::None ? nullptr : program.info(callee).model)
      omits |= model->has(EffectKind::Enqueue) || model->has(EffectKind::Copy) ||
               model->has(EffectKind::Fill);
  });
  return omits;
}

} // namespace

void watchGivenStreams(Stage &stage, Context &context) {
  if (!stage.program.interface().isApplication())
    context.add<GivenStreams>(stage.givenStream);
}

void runOmitters(Stage &stage) {
  const Program &program = stage.program;
  const Interface &interface = program.interface();
  Shallow shallow(program);
  std::map<ir::Location, unsigned> instances;
  for (auto [id, function] : llvm::enumerate(program.module.functions)) {
    if (!(interface.isExported(id) || stage.givenStream.contains(id)) || !interface.hasStream(id) ||
        !omitsStream(program, function) || ++instances[function.location] > MostInstances ||
        (stage.replay && !stage.replay->roots.contains(id)))
      continue;
    Harness harness(stage, shallow);
    harness.context.add<Contract>();
    harness.show(OmittedStreams);
    harness.call(id);
  }
}

} // namespace streamtidy::engine
