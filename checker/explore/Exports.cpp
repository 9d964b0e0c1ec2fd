// The contract harness, for functions that the module itself also calls, and the captures that a
// caller may be making.

#include "analysis/Interface.h"
#include "cuda/capture/Captures.h"
#include "cuda/contract/Contract.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "explore/Harnesses.h"

namespace streamtidy::engine {
namespace {

using EffectKind = models::Effect::Kind;

/// The instances of one template mostly go the same way.
constexpr unsigned MostInstances = 2;
constexpr int64_t GlobalMode = 0;
constexpr int64_t RelaxedMode = 2;

/// Finds the functions whose work may leave their caller's stream.
class Strays {
public:
  explicit Strays(const Program &program) : program(program), interface(program.interface()) {}

  bool mayStray(ir::FunctionId id) {
    if (const auto [known, isNew] = answers.try_emplace(id, false); !isNew)
      return known->second;
    const ir::Function &function = program.function(id);
    bool may = !function.deadCalls.empty() ||
               (function.hasThis && !interface.streamFields(function.parameters[0].type).empty());
    forEachInstruction(function,
                       [&](const ir::Instruction &call) { may = may || mayStray(function, call); });
    return answers[id] = may;
  }

private:
  bool mayStray(const ir::Function &function, const ir::Instruction &call) {
    if (call.opcode != ir::Opcode::Call && call.opcode != ir::Opcode::Launch)
      return false;
    const ir::CallSite &site = function.callSites[call.index];
    const ir::Argument *stream = interface.streamArgument(site, call.opcode);
    const ir::FunctionId callee = directCallee(call);
    if (stream && stream->isDefault)
      return true;
    if (callee == ir::None || call.opcode == ir::Opcode::Launch)
      return false;
    if (const models::FunctionModel *model = program.info(callee).model)
      return model->has(EffectKind::Wait) || model->has(EffectKind::Create) ||
             (!stream && (model->has(EffectKind::Enqueue) || model->has(EffectKind::Copy) ||
                          model->has(EffectKind::Fill)));
    // A callee with a contract of its own answers for itself.
    return !(stream && interface.isExported(callee)) && mayStray(callee);
  }

  const Program &program;
  const Interface &interface;
  llvm::DenseMap<ir::FunctionId, bool> answers;
};

/// Begins a capture as the harness enters its function.
class Capturer : public Domain {
public:
  Capturer(Context &context, bool isCallers) : Domain(context), isCallers(isCallers) {}

  void enter(State &state, const Call &call, FrameId frame) override {
    if (frame != 0)
      return;
    const Value handle =
        isCallers
            ? Operands(context, state, call).value({.kind = models::Expression::Kind::AnyStream})
            : values.object(Space::Unknown);
    // Only what fails for every kind of stream is held against the function.
    const Value stream = Streams(context, state).timeline(handle);
    editStreamTraits(context, stream).blocking = Blocking::No;
    Captures(context, state)
        .assume({{frame, &call.callee->blocks.front().instructions.front()}, stream},
                values.constant(isCallers ? GlobalMode : RelaxedMode));
  }

private:
  bool isCallers;
};

void runDuringCapture(Stage &stage, ir::FunctionId id, bool isCallers, std::string assumption) {
  if (stage.replay && !stage.replay->roots.contains(id))
    return;
  Harness harness(stage);
  harness.context.add<Capturer>(isCallers);
  harness.show(CaptureRules | GraphMemory);
  harness.assume(id, std::move(assumption));
  harness.call(id);
}

bool capturesCallback(const Program &program, const ir::Function &function) {
  bool begins = false;
  if (llvm::any_of(function.parameters, [&](const ir::Parameter &parameter) {
        return program.interface().record(parameter.type).name == "std::function";
      }))
    forEachInstruction(function, [&](const ir::Instruction &call) {
      const ir::FunctionId callee = directCallee(call);
      const auto *model = callee == ir::None ? nullptr : program.info(callee).model;
      begins |= model && model->has(EffectKind::BeginCapture);
    });
  return begins;
}

bool takesStream(const Program &program, const ir::Function &function) {
  return llvm::count_if(function.parameters, [&](const ir::Parameter &parameter) {
           return program.interface().isStreamOrWrapper(parameter.type);
         }) == 1;
}

} // namespace

void runExports(Stage &stage, const std::set<ir::FunctionId> &judged, Profiles &profiles) {
  const Program &program = stage.program;
  const Interface &interface = program.interface();
  Strays strays(program);
  std::map<ir::Location, unsigned> instances;
  for (auto [id, function] : llvm::enumerate(program.module.functions)) {
    if (!interface.isExported(id) || judged.contains(id))
      continue;
    const FunctionInfo &info = program.info(id);
    // The callers of an inline function are all in view wherever it is used.
    const bool isEntry = info.hasCaller && (info.summary & IsTracked) && function.isExternal &&
                         !function.isInline && !interface.isApplication();
    const bool hasContract = interface.hasStream(id) && (function.isVirtual || strays.mayStray(id));
    // Other callers pass other callbacks.
    const bool captures = !interface.isApplication() && capturesCallback(program, function);
    if (!isEntry && !hasContract && !captures && !interface.promisesToBlock(id))
      continue;
    if (++instances[function.location] > MostInstances) {
      program.concede("only the first instances of a template are judged against a caller", id);
      continue;
    }
    if (stage.replay && !stage.replay->roots.contains(id))
      continue;
    Harness harness(stage);
    harness.context.add<Contract>();
    watchGivenStreams(stage, harness.context);
    if (isEntry)
      harness.context.add<Profiler>(profiles[id]);
    harness.show(isEntry ? AllTopics & ~Leaks
                         : Contracts | OmittedStreams | (captures ? CaptureRules : 0));
    harness.call(id);
  }
}

void runDuringCaptures(Stage &stage, const Profiles &profiles) {
  const Program &program = stage.program;
  const auto isTableEntry = [&](ir::FunctionId id) {
    return program.info(id).isAddressTaken && !program.info(id).hasCaller;
  };
  std::map<ir::FileId, ir::FunctionId> testers;
  std::optional<ir::FunctionId> capturingEntry;
  // From the call graph, since such an entry is often too long to run as far as its capture.
  FunctionSet capturing;
  for (const ir::FunctionId id : llvm::seq<ir::FunctionId>(program.module.functions.size()))
    if (program.info(id).model && program.info(id).model->has(EffectKind::BeginCapture))
      capturing.insert(id);
  capturing = program.callGraph.withCallers(std::move(capturing));
  for (const auto &[id, profile] : profiles) {
    if (profile.testsCapture && takesStream(program, program.function(id)))
      testers.try_emplace(program.function(id).location.file, id);
    if (capturing.contains(id) && isTableEntry(id))
      capturingEntry = id;
  }
  for (const auto &[id, profile] : profiles) {
    const ir::Function &function = program.function(id);
    if (const auto tester = testers.find(function.location.file);
        tester != testers.end() && takesStream(program, function) && !program.info(id).hasCaller &&
        !profile.beginsCapture && !profile.endsCapture)
      runDuringCapture(stage, id, true,
                       "when the caller is capturing its stream, which '" +
                           program.function(tester->second).name + "' expects");
    // A backend's table is called from as many threads as its user has.
    if (capturingEntry && isTableEntry(id) && profile.waitsForDevice && !capturing.contains(id) &&
        !profile.locks && !profiles.at(*capturingEntry).locks &&
        !program.interface().isApplication())
      runDuringCapture(stage, id, false,
                       "when another thread is in the capture that '" +
                           program.function(*capturingEntry).name + "' makes");
  }
}

} // namespace streamtidy::engine
